"""Time each kind of work beside its peer, in one run, and print the tables of docs/speed.md."""

import argparse
import gc
import sys
import tempfile
from pathlib import Path

import torch
import transformers
from tabulate import tabulate

from benchmarks.bench import Bench, Comparison, Figure, Result
from benchmarks.data import data_rows
from benchmarks.random_models import random_model
from benchmarks.tools import annotate_rows, cascade_rows, command_rows, solve_rows
from benchmarks.training import just_blue_rows, release_rows, toeic_rows

ROWS = {
    "toeic": toeic_rows,
    "just_blue": just_blue_rows,
    "release": release_rows,
    "solve": solve_rows,
    "cascade": cascade_rows,
    "annotate": annotate_rows,
    "data": data_rows,
    "commands": command_rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, help="default: all")
    parser.add_argument(
        "--size", choices=["tiny", "base", "large"], help="default: large on a GPU, else base"
    )
    parser.add_argument("--random", action="store_true", help="random weights, which need no download")
    parser.add_argument(
        "--tokenizers", type=Path, help="with --random: a folder that holds bert/ and roberta/"
    )
    arguments = parser.parse_args()
    if arguments.size == "tiny" and not arguments.random:
        parser.error("--size tiny goes with --random")
    # Random weights would make every question a close call.
    rows = arguments.rows or [name for name in ROWS if not (arguments.random and name == "cascade")]
    if arguments.random and "cascade" in rows:
        parser.error("the cascade cannot be timed with --random")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    results: list[Result] = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = _bench(arguments, Path(scratch))
        for name in rows:
            for result in ROWS[name](bench):
                print(result, file=sys.stderr, flush=True)
                results.append(result)
                gc.collect()
                torch.cuda.empty_cache()
    print(_hardware(bench), *_tables(results), sep="\n\n")


def _bench(arguments: argparse.Namespace, scratch: Path) -> Bench:
    def model(kind: str, size: str) -> str:
        if arguments.random:
            return random_model(kind, size, scratch, arguments.tokenizers)
        return f"google-bert/bert-{size}-uncased" if kind == "bert" else f"FacebookAI/roberta-{size}"

    size = arguments.size or ("large" if Bench.on_gpu else "base")
    members = "tiny" if size == "tiny" else "base"
    return Bench(model("roberta", size), (model("bert", members), model("roberta", members)), scratch)


def _hardware(bench: Bench) -> str:
    processor = f"{torch.get_num_threads()} threads of {torch.cpu.get_capabilities().get('cpu_name')}"
    device = torch.cuda.get_device_name() if bench.on_gpu else processor
    versions = f"torch {torch.__version__}, transformers {transformers.__version__}"
    return f"{device}, {'bf16' if bench.bf16 else 'float32'}, {versions}, {Path(bench.roberta).name}"


def _tables(results: list[Result]) -> list[str]:
    comparisons = [
        [
            row.work,
            row.peer,
            f"{_rate(row.ours)} {row.unit}/s",
            _rate(row.theirs),
            f"{row.ours / row.theirs:.2f}×",
            f"{row.target:g}×",
        ]
        for row in results
        if isinstance(row, Comparison)
    ]
    figures = [[row.what, row.value] for row in results if isinstance(row, Figure)]
    tables = [
        (comparisons, ["work", "peer", "WordLab", "peer's", "ratio", "target"]),
        (figures, ["what", "measured"]),
    ]
    return [tabulate(rows, header, "github", disable_numparse=True) for rows, header in tables if rows]


def _rate(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


if __name__ == "__main__":
    main()
