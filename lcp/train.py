"""Train and test JUST-BLUE, a stack or one member: `python -m lcp.train --help`.

`build_job` turns the config into a job. The paper's recipe is `EnsembleJob.run`, in recipe.py. Its members
are trained in members/transformer.py, and the loss is in module.py.
"""

from __future__ import annotations

import copy
from itertools import product
from typing import TYPE_CHECKING, Any

import hydra
from omegaconf import DictConfig, OmegaConf, open_dict

from wordlab.errors import WordLabError
from wordlab.launch.config import build, typed
from wordlab.launch.config_keys import COMMON_KEYS, Keys, refuse_unknown_keys
from wordlab.launch.experiment import run_experiment
from wordlab.launch.parts import data_of, parts_of

if TYPE_CHECKING:
    from lcp.datamodule import RatedWords
    from lcp.members.base import Member
    from wordlab.runs.job import Job
    from wordlab.training.settings import Parts


def build_job(config: DictConfig) -> Job:
    from lcp.blend import member_names, settle_weights
    from lcp.module import ComplexityModule
    from lcp.recipe import EnsembleJob, MemberJob

    refuse_unknown_keys(config, _keys())
    data, parts = data_of(config), parts_of(config, ComplexityModule)
    if config.init_from:
        return _build_from_saved(config, data, parts)
    if config.get("member"):
        return MemberJob(_build_member(config.member, config), data, config.seed, parts)
    if config.get("stack"):
        return _build_stack(config, data, parts)

    weights: Any = OmegaConf.to_container(config.ensemble, resolve=True)
    groups = settle_weights(weights)
    if strays := sorted(set(map(str, config.members)) ^ set(member_names(weights))):
        raise WordLabError(
            f"{strays[0]} needs both a kind and a weight, as in "
            f"+member@members.{strays[0]}=svm +ensemble.{strays[0]}.{strays[0]}=1."
        )
    members = {
        name: MemberJob(_build_member(config.members[name], config), data, config.seed, parts)
        for name in member_names(groups)
    }
    return EnsembleJob(members, groups, config.seed, parts)


def _keys() -> Keys:
    from lcp.members.transformer import Recipe
    from wordlab.models.backbone import Backbone

    return {
        **COMMON_KEYS,
        **dict.fromkeys(["data", "member", "ensemble", "token_weight", "norms", "table4", "init_from"]),
        "continued": Recipe,
        "members": {"*": {}},  # a member's keys come with its _target_
        "stack": {**dict.fromkeys(["folds", "coverage", "test"]), "members": {"*": {}}},
        "train": Recipe,
        "backbones": {"bert": Backbone, "roberta": Backbone},
        "backbone": Backbone,
    }


def _build_from_saved(config: DictConfig, data: RatedWords, parts: Parts) -> Job:
    from lcp.evaluation import EvaluationJob
    from lcp.members.continued import ContinuedMember
    from lcp.members.transformer import FineTuned, Recipe
    from lcp.recipe import MemberJob
    from lcp.saved import StoredModel
    from wordlab.models.saving import SavedModel

    start = StoredModel.find(str(config.init_from))
    given = {name: value for name, value in config.train.items() if value is not None}
    if given.get("epochs") == 0:
        return EvaluationJob(start, data, config.seed, parts)
    tuned = [name for name, kind in start.member_classes.items() if issubclass(kind, FineTuned)]
    if len(start.member_folders) > 1 or not tuned:
        one = (
            f"Name one, as in init_from={start.member_folders[tuned[0]]}, or" if tuned else "It has none, so"
        )
        raise WordLabError(
            f"Only a single fine-tuned member can be trained further. {one} just score it: train.epochs=0."
        )
    if fixed := sorted({"max_length", "dropout", "start_at_mean"} & given.keys()):
        raise WordLabError(f"With init_from, the saved model decides train.{fixed[0]}. Leave it out.")
    saved = SavedModel(start.member_folders[tuned[0]])
    given |= {name: saved.description["settings"][name] for name in ("max_length", "dropout")}
    recipe: Any = OmegaConf.merge(config.continued, given)
    return MemberJob(ContinuedMember(saved, typed(Recipe, recipe)), data, config.seed, parts)


def _build_stack(config: DictConfig, data: RatedWords, parts: Parts) -> Job:
    from lcp.stack.folds import Folds
    from lcp.stack.job import StackJob

    stack = config.stack
    nodes = {str(name): node for name, node in (stack.members or {}).items() if node}
    if not all(isinstance(node, DictConfig) for node in nodes.values()):
        raise WordLabError("Add a member by its kind, as in +member@stack.members.trees=trees.")
    members = {name: _build_member(node, config) for name, node in nodes.items()}
    folds = Folds(data, stack.folds, config.data.split_seed)
    return StackJob(members, folds, stack.coverage, stack.test, config.seed, parts)


def _build_member(node: DictConfig, config: DictConfig) -> Member:
    """The top-level `backbone` and `train` overrule those of any member or view that has such a setting."""
    from lcp.members.base import Member
    from lcp.members.transformer import Recipe

    node = copy.deepcopy(node)
    with open_dict(node):
        for part, key in product([node, *_views_of(node)], ("backbone", "train")):
            given = {name: value for name, value in config[key].items() if value is not None}
            if given and key in part:
                part[key] = OmegaConf.merge(OmegaConf.to_container(part[key], resolve=True), given)
    recipe = {"train": typed(Recipe, node.train)} if "train" in node else {}
    try:
        member = build(node, _partial_=True)(**recipe)
    except TypeError as error:
        raise WordLabError(f"The settings do not fit {node.get('_target_', 'a member')}: {error}.") from error
    if not isinstance(member, Member):
        raise WordLabError(f"{node._target_} must be a subclass of lcp.members.base.Member.")
    return member


def _views_of(node: DictConfig) -> list[DictConfig]:
    views = node.views.values() if isinstance(node.get("views"), DictConfig) else ()
    return [view for view in views if isinstance(view, DictConfig)]


@hydra.main(config_path="pkg://wordlab_conf.lcp", config_name="config", version_base="1.3")
def main(config: DictConfig) -> float | None:
    return run_experiment(config)  # which calls `build_job`, as the config says


if __name__ == "__main__":
    main()
