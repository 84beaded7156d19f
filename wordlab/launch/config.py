"""From Hydra's config to plain typed objects. Below train.py and the launchers, nothing knows Hydra."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from hydra.core.hydra_config import HydraConfig
from hydra.errors import InstantiationException
from hydra.utils import get_object, instantiate
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from wordlab.errors import WordLabError

Settings = TypeVar("Settings")

# A sweep's jobs get a finished config and no --config-dir, so they inherit the folder.
_CONFIG_DIR = "WORDLAB_CONFIG_DIR"


def build(node: DictConfig | dict[str, Any], **arguments: Any) -> Any:
    """The object that a node's `_target_` names, given plain lists and dicts."""
    _find_users_modules()
    return instantiate(node, **arguments, _convert_="all")


def target_of(name: str) -> Any:
    _find_users_modules()
    try:
        return get_object(name)
    except (ImportError, ValueError) as error:
        raise WordLabError(f"Cannot import the _target_ {name}: {' '.join(str(error).split())}") from error


def typed(kind: type[Settings], node: DictConfig) -> Settings:
    """A dataclass from a node, with each value checked against its field's type."""
    schema = OmegaConf.structured(kind)
    OmegaConf.set_readonly(schema, False)
    values = OmegaConf.to_container(node, resolve=True, throw_on_missing=True)
    return OmegaConf.to_object(OmegaConf.merge(schema, values))  # type: ignore[return-value]


@contextmanager
def config_errors() -> Iterator[None]:
    """Turn what is wrong with a config into a message with no traceback."""
    try:
        yield
    except InstantiationException as error:
        if isinstance(error.__cause__, WordLabError):
            raise error.__cause__ from None
        raise WordLabError(" ".join(str(error).split())) from error
    except OmegaConfBaseException as error:
        raise WordLabError(f"{error.full_key}: {str(error).splitlines()[0]}") from error


def _find_users_modules() -> None:
    """Let a `_target_` name a module in the --config-dir folder. It comes last, so it hides no library."""
    for source in HydraConfig.get().runtime.config_sources if HydraConfig.initialized() else ():
        if source.provider == "command-line":
            os.environ[_CONFIG_DIR] = source.path
    if (folder := os.environ.get(_CONFIG_DIR)) and folder not in sys.path:
        sys.path.append(folder)
