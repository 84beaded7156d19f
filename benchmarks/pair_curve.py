"""The pair head's training curve beside that of transformers' multiple-choice model, on the same batches."""

import argparse
from itertools import chain, count, islice
from statistics import fmean
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from tabulate import tabulate
from transformers import AutoModelForMultipleChoice, AutoTokenizer, get_constant_schedule_with_warmup

from toeic import Question, ToeicDataModule, ToeicModule
from wordlab.models.hardware import best_device, has_native_bf16, keep_freed_memory
from wordlab.training.sampler import shuffled_batches

_BATCH, _RATE, _WARMUP_STEPS, _WINDOW = 16, 2e-5, 50, 50


class _Losses(Callback):
    def __init__(self) -> None:
        self.values: list[float] = []

    def on_train_batch_end(self, trainer: Trainer, module: Any, outputs: Any, *_: Any) -> None:
        self.values.append(outputs["loss"].item())


def ours(backbone: str, steps: int, seed: int) -> list[float]:
    torch.manual_seed(seed)
    schedule = {"warmup": _WARMUP_STEPS / steps, "scheduler": get_constant_schedule_with_warmup}
    module = ToeicModule(backbone, "pair", _RATE, weight_decay=0, **schedule)  # type: ignore[arg-type]
    Trainer(
        devices=1,
        max_steps=steps,
        precision="bf16-mixed" if has_native_bf16(best_device()) else "32-true",
        gradient_clip_val=1,
        limit_val_batches=0,
        callbacks=[losses := _Losses()],
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
    ).fit(module, ToeicDataModule(batch_size=_BATCH, seed=seed))
    return losses.values


def theirs(backbone: str, steps: int, seed: int) -> list[float]:
    """A plain loop that shares nothing with WordLab but the questions and their order."""
    torch.manual_seed(seed)
    device, questions = best_device(), ToeicDataModule().splits.train
    tokenizer = AutoTokenizer.from_pretrained(backbone)
    model = AutoModelForMultipleChoice.from_pretrained(backbone, dtype=torch.float32).to(device).train()
    optimizer = torch.optim.AdamW(model.parameters(), _RATE, weight_decay=0, fused=True)
    scheduler = get_constant_schedule_with_warmup(optimizer, _WARMUP_STEPS)
    batches = chain.from_iterable(shuffled_batches(len(questions), _BATCH, seed, epoch) for epoch in count())
    losses = []
    for indices in islice(batches, steps):
        batch: list[Question] = [questions[index] for index in indices]
        pairs = [(question.text, f" {option}") for question in batch for option in question.options]
        tokens = tokenizer(pairs, padding=True, return_tensors="pt").to(device)
        inputs = {name: values.unflatten(0, (len(batch), -1)) for name, values in tokens.items()}
        with torch.autocast(device.type, torch.bfloat16, enabled=has_native_bf16(device)):
            loss = model(**inputs, labels=torch.tensor([one.answer for one in batch], device=device)).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        scheduler.step()
        optimizer.zero_grad()
        losses.append(loss.item())
    return losses


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pair_curve", description=__doc__)
    parser.add_argument("--backbone", default="FacebookAI/roberta-base")
    parser.add_argument("--steps", type=int, default=350)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    keep_freed_memory()
    curves = [train(arguments.backbone, arguments.steps, arguments.seed) for train in (ours, theirs)]
    rows = [
        [f"{start + 1} to {start + _WINDOW}", *(fmean(curve[start : start + _WINDOW]) for curve in curves)]
        for start in range(0, arguments.steps, _WINDOW)
    ]
    print(tabulate(rows, ["Steps", "WordLab's loss", "transformers' loss"], "github", floatfmt=".3f"))


if __name__ == "__main__":
    main()
