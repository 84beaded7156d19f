"""A stage's loggers, which write in RUN/LOGGER/STAGE."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yaml
from pytorch_lightning.loggers import Logger, WandbLogger
from pytorch_lightning.utilities import rank_zero_only

from wordlab.core import ranks
from wordlab.errors import WordLabError
from wordlab.runs.context import RunContext
from wordlab.training.optimization import call_with


@contextmanager
def stage_loggers(context: RunContext, stage: str) -> Iterator[list[Logger]]:
    # Lightning sets this only once a Trainer runs.
    rank_zero_only.rank = ranks.rank()  # type: ignore[attr-defined]
    factories = {} if context.is_debugging else context.parts.loggers
    loggers = [_build(kind, factory, context, stage) for kind, factory in factories.items()]
    try:
        for logger in loggers:
            logger.log_hyperparams(yaml.safe_load(context.config) or {})
        yield loggers
    finally:
        for logger in loggers:
            if isinstance(logger, WandbLogger) and ranks.rank() == 0:
                logger.experiment.finish()  # or the next stage would go on in the same W&B run


def _build(kind: str, factory: Any, context: RunContext, stage: str) -> Logger:
    folder = (context.folder.path / kind / stage).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    record = context.folder.record()
    attempt = hashlib.sha256(f"{record['created']} {context.name} {stage}".encode()).hexdigest()[:16]
    marks = {"{folder}": str(folder), "{run}": context.name, "{stage}": stage, "{id}": attempt}
    filled = {name: _filled(value, marks) for name, value in factory.keywords.items()}
    try:
        return call_with(factory, required=filled, save_dir=str(folder))
    except ModuleNotFoundError as error:
        raise WordLabError(
            f"The logger {kind} needs a package: pip install 'wordlab[{kind}]'. {error}"
        ) from error


def _filled(value: Any, marks: dict[str, str]) -> Any:
    for mark, text in marks.items() if isinstance(value, str) else ():
        value = value.replace(mark, text)
    return value
