"""Ours: an ensemble whose weights are fitted by cross-validation."""
