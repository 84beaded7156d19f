"""Regressions and intervals as plain arrays, which load without pickle."""
