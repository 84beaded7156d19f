# @package _global_
# Our most accurate stack, on both of CompLex's sub-tasks. It uses norms that are for non-commercial use only.
# python -m lcp.train experiment=best
defaults:
  - override /stack: best
  - _self_

norms: true
data:
  subtask: both
