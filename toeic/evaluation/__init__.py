"""From options' scores to calibrated solutions, and to a run's results."""
