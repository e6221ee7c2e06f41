"""The package as users get it: built, installed elsewhere, and kept from the network and disk."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

BOTH_JOBS = """
import os, sys

def watch(event, arguments):
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT)
    if writes or event.startswith(("socket.", "subprocess.", "tempfile.", "os.mkdir")):
        print("FORBIDDEN", event, arguments)

sys.addaudithook(watch)
import medlens

assert medlens.highlight("no fever").spans[0].status == "absent"
assert medlens.highlight("Tengo dolor de cabeza desde hace tres días. " * 3).language == "es"
assert medlens.highlight_conversation([{"role": "patient", "text": "cough"}]).findings
assert medlens.explain("PT and INR; dyspnea").terms and medlens.explain("ei pneumoniaa").terms
assert not {"torch", "onnx", "gensim", "sklearn"} & set(sys.modules)
# Native libraries go past the hook, so look at what the process holds open as well.
held = [os.path.realpath(f"/dev/fd/{name}") for name in os.listdir("/dev/fd") if int(name) > 2]
assert not [name for name in held if "socket" in name or os.path.isfile(name)], held
print(medlens.__file__)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=ROOT,
        check=True,
    )
    install = ["install", "--quiet", "--no-index", "--no-deps", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", *install, *folder.glob("*.whl")], check=True)
    return folder / "site"


def test_neither_job_opens_a_socket_or_writes_a_file(site, tmp_path):
    environment = {"PYTHONPATH": str(site), "HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-B", "-c", BOTH_JOBS],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert (done.stderr, done.stdout.strip()) == ("", str(site / "medlens/__init__.py"))
    assert list(tmp_path.iterdir()) == []


def test_the_package_is_typed_and_under_75_mb(site):
    assert (site / "medlens/py.typed").exists()
    assert sum(path.stat().st_size for path in site.rglob("*") if path.is_file()) < 75e6
