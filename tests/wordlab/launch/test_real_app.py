import pytest

pytestmark = pytest.mark.slow


def test_a_stopped_job_of_two_ranks_saves(toeic_train, tiny_backbone):
    app = toeic_train
    job = ["experiment=sample", f"backbone.name={tiny_backbone()}", "augment=none", "trainer.devices=2"]
    sweep = app.start("-m", *job, "finetune.epochs=1000", "augment.size=10,20")
    app.wait_until(lambda: app.files("toeic/*/checkpoints/finetune.ckpt"))
    checkpoint = app.files("toeic/*/checkpoints/finetune.ckpt")[0]
    checkpoint.unlink()  # the first validation's; the next is some way off
    sweep.terminate()
    table = app.finish(sweep, 143).stdout
    assert "#0 interrupted: Stopped before its end." in table and "same as #0" in table
    assert checkpoint.exists() and "Traceback" not in app.log(0)


def test_the_optuna_experiment_plans_its_first_trials(toeic_train, tiny_backbone):
    pytest.importorskip("hydra_plugins.hydra_optuna_sweeper")
    search = ["experiment=optuna", "data=sample", "augment=none", f"backbone.name={tiny_backbone()}"]
    result = toeic_train.run(*search, "dry_run=true")
    assert result.stdout.count("finetune.learning_rate=") == 2 and "Runs to do: 2" in result.stdout
    assert "['maximize']" in result.stdout and not toeic_train.files("toeic")
