# The members that cross-validate best together.
defaults:
  - empty
  - /member@members.trees: trees
  - /member@members.gaussian: gaussian
