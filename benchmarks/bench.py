"""What all rows share: the models, the sizes, the clock and the form of a result."""

import functools
import io
import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from toeic.datamodule import ToeicDataModule
from toeic.question import Question
from wordlab.io.output import write_rows
from wordlab.models.hardware import best_device, has_native_bf16

RELEASE = "928b40b"


@dataclass(frozen=True)
class Comparison:
    work: str
    peer: str
    unit: str  # per second
    ours: float
    theirs: float
    target: float


@dataclass(frozen=True)
class Figure:
    what: str
    value: str


Result = Comparison | Figure


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


@dataclass(frozen=True)
class Bench:
    roberta: str  # for the TOEIC rows
    pair_of_backbones: tuple[str, str]  # JUST-BLUE's BERT and RoBERTa
    scratch: Path
    code: Path | None = None  # a folder with other code than the installed one, for the commands

    device = best_device()
    on_gpu = device.type == "cuda"
    bf16 = has_native_bf16(device)

    @functools.cached_property
    def questions(self) -> list[Question]:
        return list(ToeicDataModule().splits.train)

    def at_commit(self, commit: str) -> "Bench":
        """The same bench, whose commands run an earlier commit of this checkout."""
        code, checkout = self.scratch / commit / "code", Path(__file__).parents[1]
        if not code.exists():
            archive = subprocess.check_output(["git", "archive", commit], cwd=checkout)
            with tarfile.open(fileobj=io.BytesIO(archive)) as files:
                files.extractall(code, filter="data")
            (code / "conf").rename(code / "wordlab_conf")  # as it is installed
        return replace(self, scratch=code.parent, code=code)

    def write_questions(self, name: str, questions: Iterable[Question]) -> Path:
        rows = ({"question": one.text, "options": one.options, "answer": one.key} for one in questions)
        write_rows(self.scratch / name, rows, ["question", "options", "answer"])
        return self.scratch / name

    def autocast(self, enabled: bool = True) -> torch.autocast:
        """bf16 where it is native. Elsewhere it would only slow a peer down."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled and self.bf16)

    def seconds(self, action: Callable[[], Any]) -> float:
        torch.get_device_module(self.device).synchronize()
        started = time.perf_counter()
        action()
        torch.get_device_module(self.device).synchronize()
        return time.perf_counter() - started

    def python(self, *arguments: object, cache: str = "cache") -> Usage:
        """Run Python in a new process, as a user's command would."""
        environment = os.environ | {"WORDLAB_CACHE": str(self.scratch / cache)}
        command = [sys.executable, str(Path(__file__).with_name("measured.py")), *map(str, arguments)]
        done = subprocess.run(
            command, env=environment, cwd=self.code, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr[-3000:]}")
        return Usage(*map(float, done.stdout.split()))

    def tool(self, name: str, *arguments: object, cache: str = "cache") -> Usage:
        return self.python(
            "-c", f"from {name}.cli import main; raise SystemExit(main())", *arguments, cache=cache
        )

    def matrix_rate(self) -> float:
        """FLOP/s of a large product, in the precision that WordLab trains in."""
        size, repeats = (8192, 20) if self.on_gpu else (2048, 5)
        matrix = torch.randn(size, size, device=self.device, dtype=torch.bfloat16 if self.bf16 else None)
        fastest = min(self.seconds(lambda: [matrix @ matrix for _ in range(repeats)]) for _ in range(3))
        return 2 * size**3 * repeats / fastest
