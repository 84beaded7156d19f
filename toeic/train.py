"""Train and test a TOEIC model: `python -m toeic.train backbone=roberta_base head=pair augment=mixed`.

`build_job` turns the config into a job. The paper's recipe is that job's `run`, in recipe.py, and the loss
is in module.py.
"""

from pathlib import Path

import hydra
from omegaconf import DictConfig

from wordlab.errors import WordLabError
from wordlab.launch.config import build, typed
from wordlab.launch.config_keys import COMMON_KEYS, refuse_unknown_keys
from wordlab.launch.experiment import run_experiment
from wordlab.launch.parts import data_of, parts_of
from wordlab.runs.job import Job
from wordlab.training.settings import Stage

_MODEL_KEYS = {"backbone": None, "head": None}
_KEYS = {
    **COMMON_KEYS,
    **_MODEL_KEYS,
    **dict.fromkeys(["init_from", "wrong_keys", "corpus", "data"]),
    "cascade": {"margin": None, "first": _MODEL_KEYS, "others": {"*": _MODEL_KEYS}},
    "augment": dict.fromkeys(["strategy", "size", "path"]),
    "augmented": Stage,
    "finetune": Stage,
}


def build_job(config: DictConfig) -> Job:
    # Imported here, so that --help does not wait for torch.
    from toeic.augment.origins import Generated, ReadyMade
    from toeic.cascade.job import CascadeJob
    from toeic.cascade.saved import is_cascade, read_cascade
    from toeic.module import ToeicModule
    from toeic.recipe import AugmentedStage, ToeicJob
    from wordlab.models.saving import FreshModel, ModelSource, SavedModel
    from wordlab.runs.folder import find_model

    refuse_unknown_keys(config, _KEYS)
    start: ModelSource
    if config.init_from:
        start = SavedModel(find_model(config.init_from, "toeic"))
    else:
        start = FreshModel(build(config.head), build(config.backbone))

    first, second = typed(Stage, config.augmented), typed(Stage, config.finetune)
    augment, augmented = config.augment, None
    if first.epochs and "path" in augment.keys():  # noqa: SIM118 (`in` takes ??? for absent)
        size = None if augment.size is None else _size(augment.size)
        augmented = AugmentedStage(ReadyMade(Path(augment.path).expanduser(), size), first)
    elif first.epochs and augment.strategy:
        source = Generated(build(config.corpus), build(augment.strategy), _size(augment.size))
        augmented = AugmentedStage(source, first)
    finetune, parts = second if second.epochs else None, parts_of(config, ToeicModule)
    plan = start, data_of(config), augmented, finetune, config.seed, config.wrong_keys, parts
    if isinstance(start, SavedModel) and is_cascade(start.folder):
        saved = read_cascade(start.folder)
        return CascadeJob(*plan, first=saved.first, others=saved.judges[1:], margin=saved.margin)
    if not config.cascade:
        return ToeicJob(*plan)
    if not config.cascade.first:
        raise WordLabError("A cascade needs its first model. For no cascade, set cascade=none.")
    judges = config.cascade.first, *filter(None, (config.cascade.others or {}).values())
    quick, *others = (FreshModel(build(judge.head), build(judge.backbone)) for judge in judges)
    return CascadeJob(*plan, first=quick, others=others, margin=config.cascade.margin)


def _size(value: object) -> int:
    if not isinstance(value, int | float) or value < 1 or value != int(value):
        raise WordLabError(
            f"augment.size must be a whole number from 1, not {value}. For none, set augment=none."
        )
    return int(value)


@hydra.main(config_path="pkg://wordlab_conf.toeic", config_name="config", version_base="1.3")
def main(config: DictConfig) -> float | None:
    return run_experiment(config)  # which calls `build_job`, as the config says


if __name__ == "__main__":
    main()
