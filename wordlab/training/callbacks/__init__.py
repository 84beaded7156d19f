"""What the apps add to a stock Trainer. Each works in any Trainer, with WordLab's modules."""
