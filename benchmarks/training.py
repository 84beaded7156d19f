"""Training, through `python -m toeic.train` and `python -m lcp.train`, with the default settings."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import AutoTokenizer

from benchmarks import peers
from benchmarks.bench import RELEASE, Bench, Comparison, Figure, Result
from lcp.item import Item
from lcp.reading import read_items
from toeic.augment import Corpus, MixedStrategy, generate
from toeic.question import Question
from wordlab.io.datasets import data_file
from wordlab.io.output import write_rows
from wordlab.models.backbone import Backbone
from wordlab.runs.folder import RunFolder, find_runs
from wordlab.training.sampler import shuffled_batches

_TURNS = 4
_CORPUS = Corpus(["data:corpus/common_voice.txt"])


def toeic_rows(bench: Bench) -> Iterator[Result]:
    batch_size, steps, _ = _sizes(bench)
    real, augmented = _questions(bench)
    ours = partial(_train_toeic, bench)

    def peer(questions: Sequence[Question], tuned: bool) -> float:
        timed, warming = ((100, 40) if tuned else (20, 3)) if bench.on_gpu else (steps - 1 if tuned else 2, 1)
        return peers.multiple_choice_rate(
            bench, _batches(questions, batch_size)[: warming + timed], warming, tuned
        )

    pair, whole = ours("pair", "pair", real)
    tuned = peer(real, tuned=True)
    yield Comparison(
        "training, `head=pair`", "plain", "questions", pair, peer(real, False), 3 if bench.on_gpu else 5
    )
    yield Comparison("the same", "tuned", "questions", pair, tuned, 2 if bench.on_gpu else 1.5)
    yield whole
    yield _share_of_matrix_rate(bench, real[:1000], pair)
    yield Comparison("training, `head=mask`", "tuned", "questions", ours("mask", "mask", real)[0], tuned, 2.5)
    rates = ours("augmented", "mask", augmented)[0], peer(augmented, tuned=True)
    yield Comparison("the same, on augmented questions", "tuned", "questions", *rates, 4)


def just_blue_rows(bench: Bench) -> Iterator[Result]:
    items = _complex_items(6400 if bench.on_gpu else 192)
    ours, members = _train_just_blue(bench, "just_blue", items)
    theirs = 0.0
    for labels in members:
        backbone = bench.pair_of_backbones[labels["batch_size"] == 8]  # the paper's RoBERTa has batches of 8
        warm, timed = (5, 40) if bench.on_gpu else (1, 32 // labels["batch_size"])
        batches = _batches(items, labels["batch_size"])[: warm + timed]
        theirs += 1 / peers.regression_rate(bench, backbone, labels["input"], batches, warm)
    yield Comparison("training JUST-BLUE's four members", "a plain loop", "rows", ours, 1 / theirs, 5)


def release_rows(bench: Bench) -> Iterator[Result]:
    """Training beside the last release. The two take turns, and each has its best, since processes vary."""
    real, augmented = _questions(bench)
    items = _complex_items(6400 if bench.on_gpu else 96)
    works: dict[str, Callable[[Bench, str], tuple[float, Any]]] = {
        "training, `head=pair`": partial(_train_toeic, head="pair", questions=real),
        "training, `head=mask`, on augmented questions": partial(
            _train_toeic, head="mask", questions=augmented
        ),
        "training JUST-BLUE's four members": partial(_train_just_blue, items=items),
    }
    for number, (work, train) in enumerate(works.items()):
        sides: list[tuple[Bench, list[float]]] = [(bench, []), (bench.at_commit(RELEASE), [])]
        for turn in range(_TURNS):
            for side, rates in sides[:: (-1) ** turn]:
                rates.append(train(side, f"release{number}-{turn}")[0])
        (_, ours), (_, theirs) = sides
        yield Comparison(work, RELEASE, "examples", max(ours), max(theirs), 0.95)
        turns = (", ".join(f"{rate:.3g}" for rate in rates) for rates in (ours, theirs))
        yield Figure(f"{work}: each turn", " against ".join(turns))


def _sizes(bench: Bench) -> tuple[int, int, int]:
    """The batch, the steps and those that warm up. A GPU's stage is long enough to be compiled."""
    return (64, 1000, 200) if bench.on_gpu else (16, 9, 1)


def _questions(bench: Bench) -> tuple[list[Question], list[Question]]:
    batch_size, steps, _ = _sizes(bench)
    real = random.Random(0).choices(bench.questions, k=batch_size * steps)
    return real, list(generate(_CORPUS, MixedStrategy(), len(real), seed=0))


def _train_toeic(bench: Bench, name: str, head: str, questions: Sequence[Question]) -> tuple[float, Figure]:
    batch_size, steps, warm = _sizes(bench)
    usage = bench.python(
        *("-m", "toeic.train", f"head={head}", "augment=none", f"backbone.name={bench.roberta}"),
        f"data.train={bench.write_questions(f'{name}.jsonl', questions)}",
        f"data.validation={bench.write_questions('validation.jsonl', bench.questions[:8])}",
        *("data.drop_repeats=false", "finetune.epochs=1", f"finetune.batch_size={batch_size}"),
        *_logging(bench, name),
    )
    (run,) = find_runs(bench.scratch / name)
    whole = Figure(f"the whole command, {steps:,} steps: {name}", f"{usage.seconds:.0f} s")
    return batch_size * _steps_per_second(run, warm), whole


def _train_just_blue(bench: Bench, name: str, items: Sequence[Item]) -> tuple[float, list[dict[str, Any]]]:
    """Rows a second through all four members, and each one's labels."""
    run = train_ensemble(bench, name, items)
    members = [RunFolder(run.path.parent / need) for need in run.record()["needs"]]
    labels = [member.record()["labels"] for member in members]
    steps = [_steps_per_second(member, warm=20 if bench.on_gpu else 1) for member in members]
    return 1 / sum(1 / (own["batch_size"] * rate) for own, rate in zip(labels, steps, strict=True)), labels


def train_ensemble(bench: Bench, name: str, items: Sequence[Item] = ()) -> RunFolder:
    files = {
        "train": items or _complex_items(8),
        "validation": _complex_items(8, "trial/lcp_single_trial.tsv"),
    }
    for split, rows in files.items():
        write_rows(
            bench.scratch / f"{split}.tsv", map(asdict, rows), ["id", "sentence", "token", "complexity"]
        )
    bert, roberta = bench.pair_of_backbones
    bench.python(
        *("-m", "lcp.train", "experiment=just_blue", "train.epochs=1", "train.held_out=0"),
        *(f"backbones.bert.name={bert}", f"backbones.roberta.name={roberta}"),
        *(f"data.{split}={bench.scratch / split}.tsv" for split in files),
        *_logging(bench, name),
    )
    return next(run for run in find_runs(bench.scratch / name) if run.record()["needs"])


def _logging(bench: Bench, name: str) -> list[str]:
    return [f"output_dir={bench.scratch / name}", *([] if bench.on_gpu else ["trainer.log_every=1"])]


def _steps_per_second(run: RunFolder, warm: int) -> float:
    """By the clock times of the run's own curve, from the end of step `warm`."""
    (stage,) = (folder for folder in Path(run.tensorboard).iterdir() if folder.is_dir())
    first, *_, last = (
        point
        for point in EventAccumulator(str(stage)).Reload().Scalars("train/loss")
        if point.step + 1 >= warm
    )
    return (last.step - first.step) / (last.wall_time - first.wall_time)


def _batches(records: Sequence[Any], batch_size: int) -> list[list[Any]]:
    """The very batches that WordLab takes."""
    batches = shuffled_batches(len(records), batch_size, seed=0, epoch=0)
    return [[records[index] for index in batch] for batch in batches]


def _complex_items(count: int, file: str = "train/lcp_single_train.tsv") -> list[Item]:
    return random.Random(0).sample(read_items(data_file(f"complex/{file}")).records, count)


def _share_of_matrix_rate(bench: Bench, questions: Sequence[Question], rate: float) -> Figure:
    """A token costs 6 FLOP for each of a layer's 12 width² weights, but skips 9 width² in the last."""
    config = Backbone(bench.roberta).config
    pairs = [(question.text, f" {option}") for question in questions for option in question.options]
    tokens = sum(map(len, AutoTokenizer.from_pretrained(bench.roberta)(pairs).input_ids)) / len(questions)
    useful = 6 * (12 * config.num_hidden_layers - 9) * config.hidden_size**2 * tokens * rate
    limit = bench.matrix_rate()
    return Figure(
        "`head=pair`'s share of the matrix rate", f"{useful / limit:.0%} of {limit / 1e9:,.0f} GFLOP/s"
    )
