"""Composing and running `lcp.train` in this process."""

from hydra import compose, initialize_config_module

from wordlab.launch.experiment import prepare


def config_of(*overrides, with_hydra=False):
    with initialize_config_module("wordlab_conf.lcp", version_base="1.3"):
        return compose("config", [str(word) for word in overrides], return_hydra_config=with_hydra)


def job_of(*overrides):
    return prepare(config_of(*overrides))[0]


def run(output_dir, *overrides):
    config = config_of(f"output_dir={output_dir}", "trainer.accelerator=cpu", *overrides)
    job, runner = prepare(config)
    return runner.complete(job)
