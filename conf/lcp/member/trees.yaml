# Gradient-boosted trees on lexical features.
_target_: lcp.members.trees.TreesMember
trees: 300  # how many
depth: 5  # of each tree
learning_rate: 0.03  # of the boosting
norms: ${norms}
