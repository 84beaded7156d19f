# Table 1's random forest, on TF-IDF of the target's letters.
_target_: lcp.members.baselines.ForestMember
features: 3000  # how many of the commonest runs of letters
trees: 100  # how many
