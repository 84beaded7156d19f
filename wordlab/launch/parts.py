"""From the groups `module`, `optimizer`, `scheduler`, `trainer`, `callbacks` and `logger` to factories."""

import dataclasses
import inspect
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from omegaconf import DictConfig, OmegaConf

from wordlab.core.identity import Identity
from wordlab.errors import WordLabError
from wordlab.launch.config import build, target_of
from wordlab.launch.gpus import visible_gpus
from wordlab.training.settings import Parts, Runtime

_RUNTIME_KEYS = [field.name for field in dataclasses.fields(Runtime)]
_DEFAULTS = {
    "optimizer": {"_target_": "torch.optim.AdamW"},
    "scheduler": {"_target_": "wordlab.training.optimization.linear_schedule"},
    "trainer": {"_target_": "pytorch_lightning.Trainer"},
}
# These only watch or place the work. Any other Trainer argument or callback may change the result.
_HARMLESS_ARGUMENTS = {
    *("strategy", "num_nodes", "benchmark", "deterministic", "inference_mode", "use_distributed_sampler"),
    *(
        "logger",
        "log_every_n_steps",
        "default_root_dir",
        "profiler",
        "detect_anomaly",
        "num_sanity_val_steps",
    ),
    *("enable_checkpointing", "enable_progress_bar", "enable_model_summary", "enable_autolog_hparams"),
}
_HARMLESS_CALLBACKS = {
    *("StageProgress", "TQDMProgressBar", "RichProgressBar", "ModelSummary", "RichModelSummary"),
    *("LearningRateMonitor", "DeviceStatsMonitor"),
}
# Lightning counts these in passes, so with them `accumulate` has a say in the result.
_COUNTED_IN_PASSES = {"limit_train_batches", "overfit_batches", "val_check_interval"}
_SET_BY_STAGES = {
    "batch_size": "finetune.batch_size or augmented.batch_size for TOEIC, and train.batch_size for LCP",
    "num_workers": "trainer.workers",
    "seed": "seed, or data.split_seed",
}


def runtime_of(config: DictConfig) -> Runtime:
    values = {key: value for key, value in _plain(config.trainer).items() if key in _RUNTIME_KEYS}
    if values.get("accelerator") == "cuda":
        values["accelerator"] = "gpu"
    if values.get("devices") in ("auto", -1):
        values["devices"] = 1 if values.get("accelerator") == "cpu" else len(visible_gpus()) or 1
    values["precision"] = str(values.get("precision", "auto"))
    return Runtime(**values)


def data_of(config: DictConfig) -> Any:
    for key, setting in _SET_BY_STAGES.items():
        if key in config.data:
            raise WordLabError(f"Each stage sets its data's {key}. In place of data.{key}, set {setting}.")
    return build(config.data)


def parts_of(config: DictConfig, task_module: type) -> Parts:
    nodes = {key: _plain(config.get(key)) for key in ("module", "optimizer", "scheduler", "trainer")}
    trainer = {key: value for key, value in nodes["trainer"].items() if key not in _RUNTIME_KEYS}
    if not trainer.get("fast_dev_run", True):
        del trainer["fast_dev_run"]
    callbacks, loggers = (_named(config, group) for group in ("callbacks", "logger"))
    _refuse_conflicts(nodes, task_module)
    factories = {key: _factory(key, node) for key, node in (nodes | {"trainer": trainer}).items()}
    named: dict[str, Any] = {
        "callbacks": {name: _factory(f"callbacks.{name}", node) for name, node in callbacks.items()},
        "loggers": {name: _factory(f"logger.{name}", node) for name, node in loggers.items()},
    }
    kind = _checked_module(factories["module"], task_module)

    deciding = {key: value for key, value in trainer.items() if key not in _HARMLESS_ARGUMENTS}
    if _COUNTED_IN_PASSES & deciding.keys() and config.trainer.accumulate > 1:
        deciding["accumulate"] = config.trainer.accumulate
    chosen = {"optimizer": nodes["optimizer"], "scheduler": nodes["scheduler"], "trainer": deciding}
    chosen = {key: node for key, node in chosen.items() if node != _DEFAULTS[key]}
    if acting := {name: node for name, node in callbacks.items() if not _only_watches(node["_target_"])}:
        chosen["callbacks"] = acting
    settings: dict[str, Any] = {
        key: Identity(_described(node), *_targets(node)) for key, node in chosen.items()
    }
    if kind is not task_module or factories["module"].keywords:
        settings["module"] = factories["module"]
    return Parts(**factories, **named, settings=settings)


def _checked_module(factory: Any, task_module: Any) -> type:
    kind = factory.func
    if task_module not in getattr(kind, "__mro__", ()):
        raise WordLabError(f"module._target_ must be a subclass of {task_module.__name__}.")
    kind.require_savable()
    own = [base for base in kind.__mro__ if base not in task_module.__mro__]
    known = {name for base in own for name in inspect.signature(base).parameters}
    for name in factory.keywords.keys() - known:
        nearest = "".join(f" Did you mean module.{one}?" for one in get_close_matches(name, known, n=1))
        raise WordLabError(f"There is no setting called module.{name}.{nearest}")
    return kind


def _refuse_conflicts(nodes: dict[str, dict[str, Any]], task_module: type) -> None:
    if taken := sorted(nodes["module"].keys() & inspect.signature(task_module).parameters.keys()):
        raise WordLabError(f"module.{taken[0]} is set by other keys of the config. `--help` lists them.")
    for key, setting in {"lr": "learning_rate", "weight_decay": "weight_decay"}.items():
        if key in nodes["optimizer"]:
            raise WordLabError(
                f"Each stage gives the optimiser its {key}. In place of optimizer.{key}, set "
                f"finetune.{setting} or augmented.{setting} for TOEIC, and train.{setting} for LCP."
            )
    if any(
        word in str(nodes["trainer"].get("strategy")) for word in ("ddp_spawn", "ddp_fork", "ddp_notebook")
    ):
        raise WordLabError(
            "WordLab starts the ranks itself. Set trainer.devices, and leave the strategy ddp."
        )


def _named(config: DictConfig, group: str) -> dict[str, Any]:
    """`GROUP.NAME=null` leaves one out."""
    if "_target_" in (nodes := _plain(config.get(group))):
        raise WordLabError(f"Each of {group} has a name, as in +{group}.mine._target_={nodes['_target_']}.")
    is_off = group == "logger" and config.trainer.get("logger") is False
    return {name: node for name, node in nodes.items() if node and not is_off}


def _plain(node: DictConfig | None) -> dict[str, Any]:
    values: Any = OmegaConf.to_container(node, resolve=True, throw_on_missing=True) if node else {}
    return {key: value for key, value in values.items() if key != "_partial_"}


def _factory(key: str, node: Any) -> Any:
    if not isinstance(node, dict) or "_target_" not in node:
        raise WordLabError(f"{key} needs a _target_, which names its class.")
    return build(node, _partial_=True)


def _only_watches(target: str) -> bool:
    return (
        target.startswith(("pytorch_lightning.", "wordlab.")) and target.split(".")[-1] in _HARMLESS_CALLBACKS
    )


def _described(node: Any) -> Any:
    """As written: a library's defaults need not be JSON, and a file that a callback names may be output."""
    if isinstance(node, list):
        return list(map(_described, node))
    if not isinstance(node, dict):
        return node
    return {"class" if key == "_target_" else key: _described(value) for key, value in node.items()}


def _targets(node: Any) -> Iterator[Any]:
    if isinstance(node, dict) and "_target_" in node:
        yield target_of(node["_target_"])
    for inner in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _targets(inner)
