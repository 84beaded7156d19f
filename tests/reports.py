"""Jobs from the real configs, and run folders for them with made-up results."""

import functools
import itertools
from dataclasses import asdict

import hydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import OmegaConf

import lcp.train
import toeic.train
from wordlab.core.atomic import write_json
from wordlab.core.inputs import json_hash
from wordlab.io.output import write_rows
from wordlab.runs.job import Result
from wordlab.runs.records import write_record
from wordlab.runs.request import note_request

TRAIN = {"toeic": toeic.train, "lcp": lcp.train}
# Top-level settings that the report knows nothing of, and how it shows each.
UNKNOWN = {
    "optimizer={class: SGD, momentum: 0.9}": {"optimizer": {"class": "SGD", "momentum": 0.9}},
    "callbacks={first: {class: A}}": {"callbacks": {"first": {"class": "A"}}},
    "callbacks={second: {class: A}}": {"callbacks": {"second": {"class": "A"}}},
    "novelty=3": {"novelty": 3},
}


@functools.cache
def compose(task, *overrides):
    with hydra.initialize_config_module(f"wordlab_conf.{task}", version_base="1.3"):
        return hydra.compose("config", list(overrides), return_hydra_config=True)


def job(task, *overrides):
    return TRAIN[task].build_job(compose(task, *overrides))


def grid(task, experiment):
    """The overrides of each job of an experiment."""
    params = compose(task, f"experiment={experiment}").hydra.sweeper.params or {}
    axes = OverridesParser.create().parse_overrides([f"{key}={values}" for key, values in params.items()])
    values = [
        axis.sweep_string_iterator() if axis.is_sweep_override() else [axis.get_value_element_as_str()]
        for axis in axes
    ]
    return [
        [f"experiment={experiment}", *(f"{key}={value}" for key, value in zip(params, point, strict=True))]
        for point in itertools.product(*values)
    ]


def without_downloads(patch):
    """The samples stand in for the real data's files. A job only hashes them until it runs."""
    import lcp.datamodule
    import toeic.augment.corpus
    import toeic.datamodule

    open_source = toeic.augment.corpus.open_source
    patch.setattr(toeic.datamodule, "data_file", lambda name: toeic.datamodule.SAMPLE_FILE)
    patch.setattr(lcp.datamodule, "data_file", lambda name: lcp.datamodule.SAMPLES / "complexity_test.tsv")
    patch.setattr(toeic.augment.corpus, "open_source", lambda source, column: open_source("sample", None))


def start(job, root, config=""):
    folder = job.folder(root)
    write_record(job, folder, config, job.code(), [need.folder(root) for need in job.needs()])
    return folder


def finish(job, root, stages, flags=(), test_rows=None, config=""):
    """`stages` gives each stage its metrics, or a (validation, test) pair of them."""
    folder = start(job, root, config)
    stages = {
        stage: dict(
            zip(["validation", "test"], value if isinstance(value, tuple) else [value] * 2, strict=True)
        )
        for stage, value in stages.items()
    }
    last = list(stages)[-1]
    score = stages[last]["validation"]["accuracy" if job.task == "toeic" else "pearson"]
    write_json(folder.metrics_file, asdict(Result(score, stages, {}, "", list(flags))) | {"seconds": 1})
    if test_rows:
        write_rows(folder.predictions_file(last, "test"), test_rows, list(test_rows[0]))
    return folder


@functools.cache
def command(task, *overrides):
    """Its job, its config as YAML, and its groups' options."""
    whole = compose(task, *overrides)
    config = OmegaConf.masked_copy(whole, [key for key in whole if key != "hydra"])
    choices = {key: name for key, name in whole.hydra.runtime.choices.items() if name and "/" not in key}
    return job(task, *overrides), OmegaConf.to_yaml(config, resolve=True), choices


def ask(task, root, *overrides, score=0.5, test_rows=None):
    """What a command on the samples leaves: its run, unfinished if it has no score, and its needs."""
    asked, config, choices = command(task, "experiment=sample", *overrides)
    stages, metrics = (["augmented", "finetune"], accuracy) if task == "toeic" else (["member"], pearson)
    stages += [*asked.members, *asked.groups, "ensemble"] if hasattr(asked, "groups") else []
    for need in asked.needs():
        if not need.folder(root).record_file.exists():
            finish(need, root, {stages[0]: metrics(0.01)}, config=config)
    if score is None:
        start(asked, root, config)
    elif not asked.folder(root).metrics_file.exists():
        measured = dict.fromkeys(stages, metrics(0.01)) | {stages[-1]: (metrics(score), metrics(score / 2))}
        finish(asked, root, measured, test_rows=test_rows, config=config)
    note_request(asked.folder(root), config, choices)
    return asked.folder(root)


def edit_settings(folder, change):
    """Apply `change` to a run's recorded settings, and give it the variant that they would have."""
    record = folder.record()
    change(record["settings"])
    write_json(folder.record_file, record | {"variant": json_hash(record["settings"])[:16]})
    folder.path.rename(f"{folder.path}{json_hash(record['settings'])[:4]}")


def accuracy(value):
    return {"accuracy": value, "interval": [value - 0.02, value + 0.01]}


def pearson(value):
    interval = value and [value - 0.02, value + 0.01]
    return {"pearson": value, "pearson_interval": interval, "spearman": 0.5, "mae": 0.07, "r2": 0.4}


def table(parts, name):
    return next(part for part in parts if part.name == name and hasattr(part, "records"))


def rows(parts, name, **cells):
    """The records of a table that have these cells."""
    return [row for row in table(parts, name).records() if cells.items() <= row.items()]


def train_tiny_runs(root, backbone):
    """A two-stage TOEIC run and an ensemble, really trained."""
    from wordlab.runs.runner import Runner

    shared = ["experiment=sample", f"backbone.name={backbone}"]
    own = {
        "toeic": ["augment.size=32", "finetune.epochs=1", "finetune.batch_size=64"],
        "lcp": ["train.epochs=1", "train.held_out=0.9", "train.max_length=16"],
    }
    commands = {task: command(task, *shared, *more) for task, more in own.items()}
    return {
        task: Runner(root, config=config, choices=choices).complete(one)
        for task, (one, config, choices) in commands.items()
    }
