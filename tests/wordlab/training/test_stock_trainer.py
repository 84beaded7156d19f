"""The modules and data modules under a Trainer that knows nothing of WordLab."""

import json
import pickle
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import partial

import pytest
import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import EarlyStopping, LearningRateMonitor, ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger
from scipy.stats import pearsonr, spearmanr
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader

import lcp
import toeic
from tests.toeic_runs import run, sample_questions
from toeic.datamodule import SAMPLE_FILE
from wordlab.errors import WordLabError
from wordlab.models.backbone import Backbone
from wordlab.models.scoring import score

QUIET = {"accelerator": "cpu", "enable_progress_bar": False, "enable_model_summary": False}
bare = partial(Trainer, **QUIET, logger=False, enable_checkpointing=False, max_epochs=1)
questions = partial(toeic.ToeicDataModule, bank="sample", batch_size=64)
words = partial(lcp.ComplexityDataModule, source="sample", batch_size=64)


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Seen(Callback):
    def __init__(self):
        self.batches, self.rates, self.modes = [], [], set()

    def on_train_batch_start(self, trainer, module, batch, batch_idx):
        self.batches.append(batch.indices.tolist())
        self.rates.append(trainer.optimizers[0].param_groups[0]["lr"])
        self.modes |= {part.training for part in module.modules()}


def test_importing_the_packages_loads_no_torch():
    subprocess.run(
        [sys.executable, "-c", "import sys, lcp, toeic; assert 'torch' not in sys.modules"], check=True
    )


def test_stock_callbacks_and_a_logger_get_what_they_look_for(tiny_backbone):
    logger, best = CSVLogger("logs"), ModelCheckpoint(monitor="val/pearson", mode="max")
    callbacks = [
        best,
        EarlyStopping("val/pearson", mode="max", min_delta=9, patience=1),
        LearningRateMonitor(),
    ]
    trainer = Trainer(**QUIET, max_epochs=9, logger=logger, callbacks=callbacks, log_every_n_steps=1)
    module, data = lcp.ComplexityModule(tiny_backbone(), "sentence", 1e-2, max_length=12), words()
    trainer.fit(module, data)
    assert trainer.current_epoch == 2
    with open(f"{logger.log_dir}/metrics.csv") as logged:  # noqa: PTH123
        assert {"train/loss", "val/loss", "val/pearson", "lr-AdamW/weights"} <= {
            *next(logged).strip().split(",")
        }

    loaded = lcp.ComplexityModule.load_from_checkpoint(best.best_model_path, weights_only=True)
    assert (loaded.model.input, loaded.model.max_length, loaded.learning_rate) == ("sentence", 12, 1e-2)
    (tested,) = bare().test(loaded, data, verbose=False)
    predictions = torch.cat(bare().predict(loaded, data))
    labels = [item.complexity for item in data.splits.tests["test"]]
    assert tested["test/pearson"] == pytest.approx(pearsonr(predictions, labels)[0], abs=1e-3)
    assert tested["test/spearman"] == pytest.approx(spearmanr(predictions, labels)[0], abs=1e-2)


def test_repeated_inputs_each_count_and_constant_predictions_do_not_stop_a_monitor(tiny_backbone, tmp_path):
    rows = [("cat", 0.1), ("cat", 0.3), ("ontology", 0.9)]
    (file := tmp_path / "rated.tsv").write_text(
        "token\tcomplexity\n" + "".join(f"{a}\t{b}\n" for a, b in rows)
    )
    module = lcp.ComplexityModule(tiny_backbone())
    torch.nn.init.zeros_(module.model.output.weight)
    data = lcp.ComplexityDataModule(train=words().files.train, validation=file)
    (validated,) = bare().validate(module, data, verbose=False)
    assert validated["val/mae"] == pytest.approx(1.3 / 3) and validated["val/pearson"] == 0
    with pytest.raises(WordLabError, match="no test part"):
        bare().test(module, data)


@pytest.mark.parametrize("algorithm", ["norm", "value"])
def test_clipping_and_accumulation_give_what_a_subclass_with_a_plain_optimiser_does(
    without_dropout, algorithm
):
    class Plain(toeic.ToeicModule):
        def configure_optimizers(self):
            return torch.optim.AdamW(self.parameters(), lr=1e-3, weight_decay=0, eps=1e-2)

    def fitted(kind, batch_size, **options):
        torch.manual_seed(0)
        constant = partial(torch.optim.lr_scheduler.ConstantLR, factor=1)
        module = kind(without_dropout, "filled", 1e-3, 0, optimizer=adamw, scheduler=constant)
        data = questions(batch_size=batch_size, held_out_share=0.25)
        bare(gradient_clip_algorithm=algorithm, **options).fit(module, data)
        return module.state_dict()

    adamw = partial(torch.optim.AdamW, eps=1e-2)  # with a tiny eps, Adam would undo the clipping
    plain = fitted(Plain, 60, gradient_clip_val=1e-4)
    ours = fitted(toeic.ToeicModule, 30, gradient_clip_val=1e-4, accumulate_grad_batches=2)
    torch.testing.assert_close(ours, plain, atol=2e-7, rtol=0)
    with pytest.raises(AssertionError):
        torch.testing.assert_close(fitted(toeic.ToeicModule, 60), plain, atol=2e-6, rtol=0)


def test_a_subclasss_loss_sees_only_the_options_that_a_question_has(tiny_backbone):
    class Smoothed(toeic.ToeicModule):
        def loss(self, scores, answers):
            return cross_entropy(scores, answers, label_smoothing=0.3)

    asked = [
        replace(one, options=one.options[: 2 + n % 3], answer=1)
        for n, one in enumerate(sample_questions()[:7])
    ]
    module = Smoothed(tiny_backbone())
    (validated,) = bare().validate(module, DataLoader(asked, batch_size=3, collate_fn=list), verbose=False)
    rows = zip(score(module.model, asked, bf16=False), asked, strict=True)
    each = [cross_entropy(row[: len(one.options)], torch.tensor(1), label_smoothing=0.3) for row, one in rows]
    assert validated["val/loss"] == pytest.approx(sum(each).item() / 7, rel=1e-4)


def test_a_class_from_a_notebook_trains_on_generated_questions(tiny_backbone, monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "__file__", None, raising=False)
    head = type("Own", (toeic.heads.FilledHead,), {"__module__": "__main__"})
    trainer = bare()
    trainer.fit(
        toeic.ToeicModule(tiny_backbone(), head), toeic.AugmentedDataModule(questions(), "sample", size=70)
    )
    assert trainer.global_step == 2


def test_dropout_is_on_after_scoring_and_an_open_ended_fit_soon_reaches_its_rate(tiny_backbone):
    module, seen = toeic.ToeicModule(tiny_backbone(), learning_rate=1e-3), Seen()
    score(module.model, sample_questions()[:2])
    stop = EarlyStopping("val/loss", min_delta=9, patience=1)
    bare(max_epochs=None, callbacks=[seen, stop]).fit(module, questions())
    assert seen.modes == {True} and seen.rates[1:] == pytest.approx([1e-3] * 9, rel=0.01)


@pytest.mark.parametrize("step", [2, 5, 7])  # an epoch has five
@pytest.mark.parametrize("workers", [0, 1])
def test_a_stock_checkpoint_resumes_at_its_batch(tiny_backbone, step, workers):
    def batches(*callbacks, **options):
        trainer = bare(
            max_epochs=2, callbacks=[seen := Seen(), *callbacks], enable_checkpointing=bool(callbacks)
        )
        trainer.fit(toeic.ToeicModule(tiny_backbone()), questions(num_workers=workers), **options)
        return seen.batches

    whole = batches(ModelCheckpoint("saved", "{step}", every_n_train_steps=1, save_top_k=-1))
    assert whole[:5] != whole[5:]
    assert batches(ckpt_path=f"saved/step={step}.ckpt") == whole[step:]


def test_a_loader_taken_after_one_modules_fit_serves_another(tiny_backbone):
    data, (token, sentence) = (
        words(),
        (lcp.ComplexityModule(tiny_backbone(), one) for one in ("token", "sentence")),
    )
    torch.nn.init.constant_(sentence.model.output.bias, 0.5)
    expected = bare().predict(sentence, data)
    bare(max_steps=1).fit(token, data)
    torch.testing.assert_close(bare().predict(sentence, data.test_dataloader()), expected)


def test_a_used_data_module_comes_back_from_a_checkpoint_and_from_a_pickle(tiny_backbone):
    data = toeic.ToeicDataModule(SAMPLE_FILE, split_seed=3, batch_size=7)
    (trainer := bare(max_steps=1)).fit(toeic.ToeicModule(tiny_backbone()), data)
    trainer.save_checkpoint("one.ckpt")
    loaded = toeic.ToeicDataModule.load_from_checkpoint("one.ckpt", weights_only=True)
    for copy in (loaded, pickle.loads(pickle.dumps(data))):
        assert (copy.splits, copy.batch_size) == (data.splits, 7)


def test_a_seed_that_is_set_after_the_data_was_built_counts(monkeypatch):
    generated = toeic.AugmentedDataModule(questions(), "sample", size=9)
    monkeypatch.setenv("PL_GLOBAL_SEED", "42")
    assert generated.seed == generated.real.seed == 42


@dataclass(frozen=True)
class Renamed(Backbone):
    suffix: str = ""


def test_a_checkpoint_brings_back_any_backbone_and_head_without_pickled_objects(tiny_backbone):
    module = toeic.ToeicModule(
        Renamed(str(tiny_backbone()), suffix="x"), partial(toeic.heads.MaskHead, length_bonus=7)
    )
    (trainer := bare(max_steps=1)).fit(module, questions())
    trainer.save_checkpoint("one.ckpt")
    loaded = toeic.ToeicModule.load_from_checkpoint("one.ckpt", weights_only=True)
    assert loaded.hparams["backbone"]["suffix"] == "x" and loaded.model.length_bonus == 7
    assert loaded.model.trained_on == module.model.trained_on != set()


def test_saved_models_answer_as_their_modules_do(tiny_backbone, tmp_path):
    module, asked = toeic.ToeicModule(tiny_backbone(), "pair"), sample_questions()[:3]
    module.save_model("solver")
    expected = bare().predict(module, DataLoader(asked, batch_size=3, collate_fn=list))[0][:, :4]
    solved = torch.tensor([one.probabilities for one in toeic.Solver.load("solver").solve(asked)])
    torch.testing.assert_close(solved, expected, atol=5e-3, rtol=0)
    with pytest.raises(WordLabError, match="already exists"):
        module.save_model("solver")

    pair = [lcp.ComplexityModule(tiny_backbone(), input) for input in ("token", "sentence")]
    for member, start in zip(pair, (0.2, 0.7), strict=True):
        torch.nn.init.constant_(member.model.output.bias, start)
    for name, model in {"member": pair[0], "ensemble": lcp.JustBlue([pair], 0.6)}.items():
        model.save_model(name)
        predicted = lcp.Predictor.load(name).predict(words().splits.tests["test"])
        assert predicted == pytest.approx(torch.cat(bare().predict(model, words())).tolist(), abs=5e-3)
    with pytest.raises(WordLabError, match="Each pair must be"):
        lcp.JustBlue([pair[::-1]])


def test_a_runs_model_is_not_tested_on_what_it_was_trained_on(tiny_backbone, tmp_path):
    folder = run(tiny_backbone(), tmp_path, "augment=none")
    module = toeic.ToeicModule(init_from=folder.path)
    (tested,) = bare().test(module, questions(held_out_share=0.25), verbose=False)
    assert tested["test/accuracy"] == pytest.approx(
        folder.metrics()["stages"]["finetune"]["test"]["accuracy"]
    )
    with pytest.raises(WordLabError, match="was trained on"):
        bare().test(module, toeic.ToeicDataModule(path=SAMPLE_FILE))
    leaky = [f"init_from={folder.path}", f"data.test={SAMPLE_FILE}", "data.drop_repeats=false"]
    allowed = run(tiny_backbone(), tmp_path, *leaky, "augment=none", "finetune.epochs=0")
    assert "was trained on 180 of the examples" in allowed.metrics()["flags"][-1]


ON_RANKS = """
import json, sys, torch, lcp, toeic
from pytorch_lightning import Trainer, seed_everything

backbone, devices = sys.argv[1], int(sys.argv[2])
def trainer():
    options = {"strategy": "ddp" if devices > 1 else "auto", "gradient_clip_val": 1}
    return Trainer(accelerator="cpu", devices=devices, max_epochs=1, logger=False, **options)

seed_everything(0)
# 89 questions in each held-out part, and a last batch of one.
questions = toeic.ToeicDataModule(bank="sample", held_out_share=0.247, batch_size=88)
words = lcp.ComplexityDataModule(source="sample", batch_size=99)
solver = toeic.ToeicModule(backbone, "filled", 1e-3)
pair = [lcp.ComplexityModule(backbone, input, 1e-2, dropout=0) for input in ("token", "sentence")]
trainer().fit(solver, toeic.AugmentedDataModule(questions, ["sample"], size=89))
for member in pair:
    trainer().fit(member, words)
results = {}
for name, module, data in [("toeic", solver, questions), ("lcp", lcp.JustBlue([pair]), words)]:
    own = trainer()
    results[name] = own.validate(module, data)[0] | own.test(module, data)[0]
    results[f"{name} predictions"] = torch.cat(own.predict(module, data)).flatten().tolist()
json.dump(results, open(f"{devices}-{own.global_rank}.json", "w"))
"""


@pytest.mark.slow
def test_ddp_gives_the_results_of_one_device(without_dropout, tmp_path):
    (tmp_path / "script.py").write_text(ON_RANKS)
    for devices in "12":
        subprocess.run([sys.executable, "script.py", without_dropout, devices], check=True, timeout=400)
    alone, *ranks = (json.loads((tmp_path / f"{name}.json").read_text()) for name in ("1-0", "2-0", "2-1"))
    assert len(alone["toeic predictions"]) == 5 * 89 and alone["lcp"]["test/pearson"] != 0
    for own in ranks:
        assert own == {name: pytest.approx(values, abs=2e-3) for name, values in alone.items()}
