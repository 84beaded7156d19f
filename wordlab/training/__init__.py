"""The Lightning parts that both tasks share: modules, data modules, a batch sampler and callbacks."""
