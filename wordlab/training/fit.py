"""Training one stage with Lightning, from its start or from its last checkpoint."""

import logging
import os
import warnings
from collections.abc import Sequence
from typing import Any

import torch._inductor.config
from pytorch_lightning import Trainer
from pytorch_lightning.plugins.environments import LightningEnvironment, TorchElasticEnvironment
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities import disable_possible_user_warnings

from wordlab.core import ranks
from wordlab.models.hardware import keep_freed_memory
from wordlab.models.scoring import score_examples
from wordlab.models.text_model import Record
from wordlab.runs.context import RunContext
from wordlab.training.checkpoints import Checkpoints
from wordlab.training.curves import Curves
from wordlab.training.datamodule import TaskDataModule
from wordlab.training.feed import Feed
from wordlab.training.module import TaskModule
from wordlab.training.plan import BatchPlan
from wordlab.training.settings import Runtime, Stage
from wordlab.training.stopping import Stopping

_STEPS_WORTH_COMPILING = 1000


def fit_stage(
    name: str,
    stage: Stage,
    module: TaskModule[Record],
    data: TaskDataModule[Record],
    context: RunContext,
    train: Sequence[Record] | None = None,
    cache_key: Any = None,
    start_competes: bool = False,
) -> dict[str, Any]:
    """Train on `train` (by default, the data's training split) and leave the chosen weights in the model.

    With a `cache_key`, which must determine `train`, its tokens are cached. A model that is of use as it
    comes should have `start_competes`, so that training cannot make it worse. Returns a summary.
    """
    model, runtime = module.model, context.runtime
    train = data.splits.train if train is None else train
    labelled = module.labelled(train, cache_key), module.labelled(data.splits.validation)
    feed = module.feed = data.feed = Feed(
        model, *labelled, BatchPlan(len(train), stage, context.seed), runtime
    )
    checkpoints = Checkpoints(feed, context.folder.checkpoints / f"{name}.pt")
    curves = Curves(name, feed, context.folder.tensorboard / name)

    if runtime.gradient_checkpointing:
        model.encoder.recompute_activations()
    if runtime.device.type == "cpu":
        keep_freed_memory()
    if start_competes and not checkpoints.path.exists():
        module.measure(score_examples(model, feed.validation.examples, runtime.bf16))
        checkpoints.consider(module)
    _compile_if_worthwhile(feed)
    # transformers loads models in evaluation mode, and Lightning would leave dropout off.
    module.train()
    try:
        if not checkpoints.finished:
            stopping = Stopping(checkpoints)
            with stopping.listening():
                _trainer(runtime, [curves, checkpoints, stopping]).fit(module, datamodule=data)
    finally:
        curves.close()
    checkpoints.restore_best()
    model.to(runtime.device)
    progress = feed.progress
    return {
        "examples": len(train),
        "steps": progress.step,
        "chosen_step": progress.best_step if stage.keep == "best" else progress.step,
        "stopped_early": progress.step < feed.plan.steps,
        "left_plateau": progress.left_plateau,
        "validations": progress.validations,
    }


def _compile_if_worthwhile(feed: Feed) -> None:
    runtime, encoder = feed.runtime, feed.model.encoder
    # A replayed graph reuses its gradients' memory, so each backward pass must be followed by a step.
    replayable = runtime.accumulate == ranks.count() == 1 and not runtime.gradient_checkpointing
    graphs = replayable and encoder.packs and runtime.device.type == "cuda"
    if runtime.compile is None and graphs and feed.plan.steps - feed.progress.step >= _STEPS_WORTH_COMPILING:
        # Nobody asked for it, so a node with no C compiler should just train more slowly.
        torch._dynamo.config.suppress_errors = True
    elif not runtime.compile:
        return
    torch._inductor.config.triton.cudagraph_dynamic_shape_warn_limit = None
    encoder.compile_layers(graphs)


def _trainer(runtime: Runtime, callbacks: list[Any]) -> Trainer:
    for library in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(library).setLevel(logging.WARNING)
    disable_possible_user_warnings()
    warnings.filterwarnings("ignore", module="pytorch_lightning.utilities._pytree")

    per_node = int(os.environ["LOCAL_WORLD_SIZE"]) if ranks.count() > 1 else 1
    ddp = DDPStrategy(gradient_as_bucket_view=True) if ranks.count() > 1 else None
    return Trainer(
        accelerator=runtime.device.type,
        devices=per_node,
        num_nodes=ranks.count() // per_node,
        strategy=ddp or "auto",
        # Naming the environment keeps Lightning from handling Slurm's requeueing and checkpoints itself.
        plugins=[TorchElasticEnvironment() if ddp else LightningEnvironment()],
        precision="bf16-mixed" if runtime.bf16 else "32-true",
        accumulate_grad_batches=runtime.accumulate,
        callbacks=callbacks,
        max_epochs=-1,
        reload_dataloaders_every_n_epochs=1,
        use_distributed_sampler=False,
        num_sanity_val_steps=0,
        inference_mode=False,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
