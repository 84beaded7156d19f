# A harder bank, split once: half to train on, a quarter to choose on and a quarter to report.
# WordLab does not download it: see docs/bertoeic.md.
defaults:
  - paper
  - _self_

bank: second
split: seeded
held_out_share: 0.25
with_paper: true
skip_bad_rows: true  # 15 rows have two blanks, or a key that is no option
