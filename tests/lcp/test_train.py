import functools
import subprocess
import sys
from importlib.resources import files

import pytest

from lcp.recipe import LABELS
from tests.identities import digest
from tests.lcp.lcp_runs import config_of, job_of
from wordlab.errors import WordLabError

CONF = files("wordlab_conf.lcp")


def options(group):
    return sorted(file.name.removesuffix(".yaml") for file in (CONF / group).iterdir())


@functools.cache
def grid(experiment):
    axes = config_of(f"experiment={experiment}", with_hydra=True).hydra.sweeper.params or {}
    points = [[f"{key}={value}"] for key, values in axes.items() for value in values.split(",")]
    return [job_of(f"experiment={experiment}", "data=sample", *point) for point in points or [[]]]


def trainings(jobs):
    return {digest(member.variant()) for job in jobs for member in job.needs() or [job]}


# Jobs, the members that they train, and how many of those `just_blue` or `small` already has.
EXPERIMENTS = {
    "just_blue": (1, 4, 4),
    "table1": (3, 6, 4),
    "table2": (3, 2, 2),
    "table4": (10, 22, 2),
    "table5": (3, 4, 4),
    "base_vs_large": (2, 8, 4),
}


@pytest.mark.parametrize("twin", ["", "_small"])
@pytest.mark.parametrize("name", EXPERIMENTS)
def test_an_experiments_jobs_share_their_members(name, twin):
    jobs, base = grid(name + twin), trainings(grid("small" if twin else "just_blue"))
    assert len({digest(job.variant()) for job in jobs}) == len(jobs)
    count, members, shared = EXPERIMENTS[name]
    if name + twin == "base_vs_large_small":
        members -= 2  # one tiny backbone stands in for both
    assert (len(jobs), len(trainings(jobs)), len(trainings(jobs) & base)) == (count, members, shared)


OVER_SEEDS = {"token_seeds": None, "bert_adam": "bert_token", "second_dropout": "roberta_token"}


@pytest.mark.parametrize("name", ["bert_adam", "second_dropout"])
def test_a_departure_differs_from_the_published_member_in_that_alone(name):
    published = job_of("experiment=token_seeds", "data=sample", f"member={OVER_SEEDS[name]}").variant()
    changed = {key for key, value in grid(name)[0].variant().items() if value != published.get(key)}
    assert changed == ({"optimizer", "member"} if name == "bert_adam" else {"module"})


def test_every_experiment_is_covered_and_shows_its_command():
    stacks = ["quick", "quick_open", "best", "best_open"]
    assert options("experiment") == sorted(
        ["sample", "small", *stacks, *OVER_SEEDS, *EXPERIMENTS, *(f"{name}_small" for name in EXPERIMENTS)]
    )
    for name in options("experiment"):
        assert f"experiment={name}\n" in (CONF / "experiment" / f"{name}.yaml").read_text()


@pytest.mark.parametrize(
    "choice", [f"{group}={name}" for group in ("member", "backbones") for name in options(group)]
)
def test_every_option_makes_a_job(choice):
    assert tuple(job_of("data=sample", choice).labels()) == LABELS


def test_the_default_is_the_published_recipe():
    job = job_of("data=sample")
    assert job.groups["bert"] == {"bert_token": 0.8, "bert_sentence": 0.2}
    shown = (
        "learning_rate",
        "batch_size",
        "warmup",
        "weight_decay",
        "held_out",
        "epochs",
        "max_length",
        "keep",
    )
    published = {
        "bert": ["bert-base-uncased", 2e-5, 32, 0.1, 0.01, 0.1, 3, 128, "last"],
        "roberta": ["roberta-base", 4e-5, 8, 0.06, 0, 0, 3, 128, "last"],
    }
    assert len(job.members) == 4
    for name, need in job.members.items():
        member, (kind, reads) = need.member, name.split("_")
        assert [member.backbone.label, *(getattr(member.train, key) for key in shown)] == published[kind]
        assert member.input == reads


def test_one_model_takes_a_backbone():
    assert job_of("data=sample", "member=token", "backbone=minilm").labels()["model"] == "all-MiniLM-L6-v2"
    assert job_of("data=sample", "member=sentence", "backbone.name=org/other").labels()["model"] == "other"
    quick = job_of("experiment=sample", "member=roberta_token", "backbone=bert_tiny")
    assert quick.member.train.learning_rate == 3e-4
    assert trainings([job_of("data=sample", "member=token", "backbone=roberta_base")]) < trainings(
        [job_of("data=sample")]
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train.monitor=mae", "monitor must be pearson"),
        ("train.epochs=0", "epochs must be"),
        ("train.held_out=1", "held_out must be"),
        ("train.batch_size=many", "batch_size"),
        ("members.bert_token.input=word", "token or sentence"),
        ("+member@members.extra=svm", "both a kind and a weight"),
        ("member=svm +member.kernel=linear", "no setting called member.kernel"),
        ("member=svm member.c=0", "above 0"),
        ("member=trees member.depth=2.5", "whole number from 1"),
        ("member=frozen member.layers=[0]", "whole numbers from 1"),
        ("member=frozen member.layers=4", "whole numbers from 1"),
        ("member=context member.window=-1", "window must be"),
        ("stack=empty", "no members"),
        ("stack=quick stack.folds=1", "from 2"),
        ("stack=quick stack.coverage=90", "between 0 and 1"),
        ("stack=empty +member@stack.members.ensemble=trees", "cannot name"),
    ],
)
def test_settings_that_cannot_work(words, message):
    with pytest.raises(WordLabError, match=message):
        job_of("data=sample", *words.split())


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "lcp.train", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "just_blue" in result.stdout
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "hydra" in imported and not imported & {"torch", "transformers", "sklearn"}
