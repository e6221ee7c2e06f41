import subprocess
import sys

from medlens.web.api import ROUTES


def test_schemathesis_finds_no_fault(server, tmp_path):
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    options = ["--seed=1", "--max-examples=20", "--phases=examples,coverage,fuzzing", "--no-color"]
    # A schema cannot say that an offset lies in its text, or that some bytes are a readable file.
    options += ["--checks=all", "--exclude-checks=positive_data_acceptance"]
    run = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert f"Tested: {len(ROUTES) + 2}" in run.stdout
    assert "ERROR" not in server.log
