"""One stage of a run: a stock Trainer fits the task's module, from its start or from its last checkpoint."""

import logging
import math
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import (
    LearningRateMonitor,
    ModelCheckpoint,
    ProgressBar,
    StochasticWeightAveraging,
    WeightAveraging,
)
from pytorch_lightning.plugins.environments import LightningEnvironment, TorchElasticEnvironment
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities import disable_possible_user_warnings
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from wordlab.core import ranks
from wordlab.core.atomic import remove
from wordlab.errors import WordLabError
from wordlab.models.hardware import keep_freed_memory
from wordlab.runs.context import RunContext
from wordlab.runs.loggers import stage_loggers
from wordlab.runs.migration import upgrade_checkpoint
from wordlab.training.callbacks.best import BestWeights
from wordlab.training.callbacks.progress import RequireFiniteLoss
from wordlab.training.callbacks.resuming import AtomicCheckpointIO, Resuming
from wordlab.training.callbacks.steps import CompileLayers, ExtraValidations, SeedEachStep
from wordlab.training.datamodule import TaskDataModule
from wordlab.training.module import TaskModule
from wordlab.training.optimization import call_with
from wordlab.training.settings import Stage

_AVERAGING = (StochasticWeightAveraging, WeightAveraging)


def fit_stage(
    name: str,
    stage: Stage,
    module: TaskModule[Any],
    data: TaskDataModule[Any],
    context: RunContext,
    validates: bool = True,
) -> dict[str, Any]:
    """Fit, leave the chosen weights in the module, and test it. Returns a summary."""
    runtime, examples = context.runtime, len(data.splits.train)
    data.batch_size, data.given_seed = stage.batch_size, context.seed
    data.passes, data.num_workers = runtime.accumulate, runtime.workers
    if runtime.gradient_checkpointing:
        module.model.encoder.recompute_activations()
    if runtime.device.type == "cpu":
        keep_freed_memory()

    checkpoint = context.folder.checkpoints / f"{name}.ckpt"
    ranks.on_first(lambda: upgrade_checkpoint(checkpoint, stage, examples, type(data).__qualname__))
    if not (resumes := ranks.on_first(checkpoint.exists)):
        for kind in context.parts.loggers:  # what an attempt that saved nothing has logged
            ranks.on_first(partial(remove, context.folder.path / kind / name))
    saves = context.parts.trainer_arguments.get("enable_checkpointing", True) and not context.is_debugging
    resuming, best = Resuming(checkpoint if saves else None, runtime.checkpoint_minutes), BestWeights(stage)
    callbacks = [resuming, SeedEachStep(context.seed), ExtraValidations(stage.validate_every)]
    callbacks += [RequireFiniteLoss(), best]
    if runtime.compile is not False:
        callbacks.append(CompileLayers(always=bool(runtime.compile)))
    defaults = {
        "max_epochs": stage.epochs,
        "gradient_clip_val": stage.max_grad_norm or None,
        "limit_val_batches": None if validates else 0,
        "log_every_n_steps": min(runtime.log_every, math.ceil(examples / stage.batch_size)),
    }

    with stage_loggers(context, name) as loggers, _plain_errors(), resuming.listening():
        trainer = _trainer(name, context, callbacks, defaults | {"logger": loggers})
        if stage.keep == "best" and any(isinstance(one, _AVERAGING) for one in trainer.callbacks):  # type: ignore[attr-defined]
            raise WordLabError(
                "Averaged weights would be replaced by the best single step's. Keep the last ones: "
                "+augmented.keep=last +finetune.keep=last for TOEIC, or train.keep=last for LCP."
            )
        # A model that is of use as it comes competes for best, so that training cannot make it worse.
        if module.starts_trained and not resumes and trainer.limit_val_batches:
            trainer.validate(module, data, verbose=False)
        # A callback's state may be any object, and the file is the run's own.
        trainer.fit(module, data, ckpt_path=checkpoint if resumes else None, weights_only=False)
        steps, planned = trainer.global_step, trainer.estimated_stepping_batches
        chosen_step = best.restore(module, steps)
        if data.splits.tests:
            trainer.test(module, data, verbose=False)
    # A run's results are of whole splits, whatever limit the Trainer had.
    whole = {split: len(records) for split, records in data.splits.tests.items() if not context.is_debugging}
    module.outputs = {split: own for split, own in module.outputs.items() if len(own) == whole.get(split)}
    data.trainer = None  # or the data, which runs share, would keep the model alive
    module.float().to(runtime.device)
    return {
        "examples": examples,
        "steps": steps,
        "chosen_step": chosen_step,
        "stopped_early": steps < planned,
        "left_plateau": best.history.left_plateau or not best.history.validations,
        "validations": best.history.validations,
    }


def _trainer(name: str, context: RunContext, callbacks: list[Callback], defaults: dict[str, Any]) -> Trainer:
    runtime, parts, given = context.runtime, context.parts, context.parts.trainer_arguments
    folder = context.folder.path / "callbacks"
    per_node = int(os.environ["LOCAL_WORLD_SIZE"]) if ranks.count() > 1 else 1
    arguments = {
        **defaults,
        "accelerator": runtime.device.type,
        "devices": per_node,
        "num_nodes": ranks.count() // per_node,
        "precision": runtime.lightning_precision,
        "default_root_dir": folder / name,
        "num_sanity_val_steps": 0,
        "use_distributed_sampler": False,
        "enable_model_summary": False,
        "enable_autolog_hparams": False,  # the loggers get the whole config instead
        **given,
    }
    if arguments.get("strategy", "auto") in ("auto", "ddp"):
        arguments["strategy"] = DDPStrategy(gradient_as_bucket_view=True) if ranks.count() > 1 else "auto"

    chosen = [
        call_with(make, stage=name, dirpath=folder / key / name) for key, make in parts.callbacks.items()
    ]
    if not arguments["logger"]:
        chosen = [callback for callback in chosen if not isinstance(callback, LearningRateMonitor)]
    if not given.get("enable_progress_bar", True):
        chosen = [callback for callback in chosen if not isinstance(callback, ProgressBar)]
    callbacks = [*callbacks, *chosen, *(given.get("callbacks") or ())]
    # Naming the environment keeps Lightning from handling Slurm's requeueing and checkpoints itself.
    environment = TorchElasticEnvironment() if ranks.count() > 1 else LightningEnvironment()
    arguments |= {
        "callbacks": callbacks,
        "plugins": [environment, AtomicCheckpointIO(), *(given.get("plugins") or ())],
        "accumulate_grad_batches": runtime.accumulate * given.get("accumulate_grad_batches", 1),
        "enable_checkpointing": any(isinstance(callback, ModelCheckpoint) for callback in callbacks),
    }
    arguments.setdefault("enable_progress_bar", any(isinstance(one, ProgressBar) for one in callbacks))
    try:
        return (parts.trainer or Trainer)(**arguments)
    except (TypeError, ValueError) as error:
        raise MisconfigurationException(error) from error


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Lightning's refusals become WordLab's, and its advice on what the config decides is left out."""
    for library in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(library).setLevel(logging.WARNING)
    disable_possible_user_warnings()
    warnings.filterwarnings("ignore", module="pytorch_lightning.utilities._pytree")
    try:
        yield
    except MisconfigurationException as error:
        raise WordLabError(f"Lightning cannot train so: {error}") from error
