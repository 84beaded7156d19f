# Stochastic gradient descent with momentum.
_target_: torch.optim.SGD
momentum: 0.9
