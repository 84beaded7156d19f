import pytest
from omegaconf import OmegaConf

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def optuna():
    pytest.importorskip("hydra_plugins.hydra_optuna_sweeper")


def test_a_search_maximises_and_survives_a_failed_trial(toy):
    # Past ten finished trials the sampler fits its model, which must work with today's numpy.
    settings = ["direction=maximize", "max_failure_rate=1.0", "n_trials=18", "sampler.seed=1"]
    settings.append("storage=sqlite:///study.db")
    search = ["-m", "hydra/sweeper=optuna", "x=choice(1,2,13)", "+unused=interval(0.1,1)"]
    result = toy.run(*search, *(f"hydra.sweeper.{setting}" for setting in settings), status=1)
    best = OmegaConf.load(toy.files("hydra/*/optimization_results.yaml")[0])
    assert (best.best_params.x, best.best_value) == (2, -1)
    assert result.stdout.count("Runs: ") == 1 and "Runs: 2 complete, 1 failed." in result.stdout
    assert len(toy.events()) == 3


def test_a_search_whose_trials_all_fail_still_ends_in_the_table(toy):
    search = ["-m", "hydra/sweeper=optuna", "x=choice(13)", "hydra.sweeper.n_trials=1"]
    assert "#0 failed: RuntimeError: CUDA out of memory" in toy.run(*search, status=1).stdout
