import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest


class App:
    """A Hydra app, run as a user would from a folder of the test's own."""

    def __init__(self, folder, *program):
        self.folder, self.program, self.started = folder, [sys.executable, *program], []
        unset = ("WORDLAB_STARTED", "OMP_NUM_THREADS")
        self.env = {name: value for name, value in os.environ.items() if name not in unset}
        self.env["CUDA_VISIBLE_DEVICES"] = ""

    def start(self, *arguments, **env):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen([*self.program, *arguments], cwd=self.folder, env=self.env | env, **pipes)
        self.started.append(process)
        return process

    def finish(self, process, status=0):
        out, err = process.communicate(timeout=300)
        assert process.returncode == status, out + err
        return subprocess.CompletedProcess(process.args, status, out, err)

    def run(self, *arguments, status=0, **env):
        return self.finish(self.start(*arguments, **env), status)

    def events(self):
        """What each toy job noted as it began."""
        file = self.folder / "events.jsonl"
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []

    def files(self, pattern):
        return sorted(self.folder.glob(f"runs/{pattern}"))

    def log(self, number):
        return self.files(f"hydra/*/{number}/job.log")[-1].read_text()

    def wait_until(self, condition):
        deadline = time.monotonic() + 150
        awaited = self.started[-1] if self.started and self.started[-1].returncode is None else None
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            if awaited and awaited.poll() is not None and not condition():
                pytest.fail("".join(awaited.communicate()))
            time.sleep(0.05)

    def close(self):
        for process in self.started:
            if process.poll() is None:
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
                process.kill()
                process.communicate()


@pytest.fixture
def toy(tmp_path):
    app = App(tmp_path, str(Path(__file__).with_name("toy.py")))
    yield app
    app.close()


@pytest.fixture
def toeic_train(tmp_path):
    app = App(tmp_path, "-m", "toeic.train")
    app.env["OMP_NUM_THREADS"] = "1"
    yield app
    app.close()
