# Table 1's SVM, on TF-IDF of the target's letters.
_target_: lcp.members.baselines.SvmMember
features: 3000  # how many of the commonest runs of letters
c: 1.0  # the SVM's penalty on errors
epsilon: 0.1  # smaller errors cost nothing
gamma: 1.0  # the kernel's sharpness
