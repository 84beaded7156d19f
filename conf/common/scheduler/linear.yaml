# A linear warm-up, then a linear decay to zero. Each stage gives its scheduler the numbers of steps.
_target_: wordlab.training.optimization.linear_schedule
