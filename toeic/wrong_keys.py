"""Some of a bank's keys are wrong. Here, a share of them were drawn at random from all the options."""

from typing import Any, TypeVar

import numpy as np

Probabilities = TypeVar("Probabilities")  # a number, a NumPy array or a torch tensor

# The shares differ because their jobs do. Training's is the setting `wrong_keys`: 0 by default, which is the
# paper's loss. Calibration fits one number to a whole split, so it can choose its share too, from these.
CALIBRATION_SHARES = np.linspace(0.002, 0.2, 34)
# The panel has only the close calls to go by, so its share is fixed. The shipped weights were fitted with it.
PANEL_SHARE = 0.04
# The audit's counts only the keys that are wrong, where a drawn key may be right by luck.
AUDIT_WRONG_SHARE = 0.05


def key_likelihood(of_key: Probabilities, options: Any, share: Any) -> Probabilities:
    """The chance of a key that the model gives the probability `of_key`, among so many `options`."""
    return (1 - share) * of_key + share / options
