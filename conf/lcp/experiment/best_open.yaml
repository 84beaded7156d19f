# @package _global_
# The best stack with openly licensed data only.
# python -m lcp.train experiment=best_open
defaults:
  - best
  - _self_

norms: false
