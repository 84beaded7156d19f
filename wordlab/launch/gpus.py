"""Which GPUs a process has been given, and whether torch can use them."""

import functools
import itertools
import os
import re
import warnings

from wordlab.errors import WordLabError


def visible_gpus() -> list[str]:
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if listed is None:
        import torch

        # This asks the driver's management library, which also counts GPUs that torch cannot use.
        return [str(index) for index in range(torch.cuda.device_count())]
    # CUDA reads the list up to the first entry that is no device, such as -1.
    is_device = functools.partial(re.fullmatch, r"\d+|(GPU|MIG)-.+")
    return list(dict.fromkeys(itertools.takewhile(is_device, map(str.strip, listed.split(",")))))


def require_usable_gpus() -> None:
    """A job that fell back on the CPU would train for days in silence."""
    if not visible_gpus():
        return
    import torch

    try:
        with warnings.catch_warnings(action="ignore"):  # the error says the same
            if not torch.cuda.is_available():
                torch.cuda.init()
    except (RuntimeError, AssertionError) as error:
        raise WordLabError(
            f"This job has been given a GPU, but torch {torch.__version__} cannot use it: "
            f"{str(error).strip().rstrip('.')}. Install a torch whose CUDA version the driver supports (see "
            "nvidia-smi), or update the driver. To go on without the GPU, add trainer.accelerator=cpu."
        ) from error
