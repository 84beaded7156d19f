"""Follows docs/tutorial.md in one shell, but for the install and TensorBoard's server."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
PAGE = (CHECKOUT / "docs/tutorial.md").read_text(encoding="utf-8")
STEPS = [
    code if language == "bash" else f"python - <<'END'\n{code}END\n"
    for language, code in re.findall(r"```(bash|python)\n(.*?)```", PAGE, re.DOTALL)
    if "pip install" not in code and not code.startswith("tensorboard")
]


@pytest.mark.slow
@pytest.mark.hub
def test_the_tutorial(tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(CHECKOUT), "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        ["bash", "-eux", "-c", "".join(STEPS)], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]

    # What the page says of its steps.
    assert len(list(tmp_path.glob("runs/lcp/*/metrics.json"))) == 4
    assert len(list(tmp_path.glob("runs/toeic/*/metrics.json"))) == 2
    assert {".md", ".csv", ".tex"} <= {file.suffix for file in (tmp_path / "report").iterdir()}
    assert (tmp_path / "exported/README.md").exists()
    (predicted,) = re.findall(r"^2\tlaconic\t(\S+)$", done.stdout, re.MULTILINE)
    (exported,) = re.findall(r"^-?\d\.\d+$", done.stdout, re.MULTILINE)
    assert float(exported) == pytest.approx(float(predicted), abs=5e-3)  # the tool may use bf16
