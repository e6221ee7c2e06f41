"""A real Dask scheduler and two worker processes, on loopback."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import dask
import psutil
import pytest
from distributed import Client, LocalCluster, Security

from medlens import MedlensError
from medlens.batch import jobs
from medlens.batch.executors import checked_address
from medlens.cli import main

BATCH = [sys.executable, "-m", "medlens", "batch", "highlight", "in.jsonl", "out.jsonl"]
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with dask.config.set({"temporary-directory": str(tmp_path)}):
        yield


def serial_output(size):
    lines = (json.dumps({"id": n, "text": f"no fever, cough for {n} days"}) for n in range(size))
    Path("in.jsonl").write_text("\n".join(lines))
    assert main(["batch", "highlight", "in.jsonl", "serial.jsonl", "--workers", "1"]) == 0
    return Path("serial.jsonl").read_bytes()


def test_the_output_equals_the_serial_one_though_a_worker_is_killed():
    expected = serial_output(20_000)
    with LocalCluster(n_workers=2, **LOOPBACK) as cluster, Client(cluster) as client:
        address, victim = client.run(os.getpid).popitem()
        run = subprocess.Popen([*BATCH, "--scheduler", cluster.scheduler_address])
        partial = Path("out.jsonl.partial")
        while (
            not (partial.exists() and partial.stat().st_size > 50_000)
            or not (client.processing()[address])
        ):
            assert run.poll() is None
            time.sleep(0.01)
        os.kill(victim, signal.SIGKILL)
        assert run.wait() == 0
        loads = client.run(lambda: jobs._highlighter.cache_info().misses)
    assert Path("out.jsonl").read_bytes() == expected
    assert address not in loads and max(loads.values()) == 1


def test_a_lost_scheduler_ends_the_run_in_one_line():
    Path("in.jsonl").write_text('{"text": "no fever"}\n' * 200_000)
    dask_command = [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", "s"]
    with ExitStack() as stack:

        def start(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.kill)
            return process

        def wait_until_over(size, path):
            while not (path.exists() and path.stat().st_size > size):
                assert scheduler.poll() is None
                time.sleep(0.05)

        scheduler = start(*dask_command, "scheduler", "--port", "0", *local)
        wait_until_over(0, Path("s"))
        start(*dask_command, "worker", "--no-nanny", "--nthreads", "1", *local)
        address = json.loads(Path("s").read_text())["address"]
        run = start(*BATCH, "--scheduler", address, stderr=subprocess.PIPE, text=True)
        wait_until_over(50_000, Path("out.jsonl.partial"))
        scheduler.kill()
        said = run.communicate(timeout=100)[1]
    assert said == "medlens: lost the workers; run the same command again to resume\n"
    assert run.returncode == 2 and not Path("out.jsonl").exists()


def make_certificate():
    make = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=test -keyout key.pem -out cert.pem"
    subprocess.run(make.split(), check=True, capture_output=True)


def test_with_the_documented_options_no_http_port_is_open_to_other_machines():
    make_certificate()
    page = (Path(__file__).parents[2] / "docs" / "batch.md").read_text().splitlines()
    tls = "--tls-ca-file cert.pem --tls-cert cert.pem --tls-key key.pem"
    with ExitStack() as stack:

        def start(role, changes):
            (line,) = [each for each in page if each.startswith(f"dask {role} ")]
            for old, new in (changes | {"$TLS": tls}).items():
                line = line.replace(old, new)
            # --host keeps the TLS ports to loopback here. It does not move an HTTP port.
            command = [sys.executable, "-m", *shlex.split(line), "--host", "127.0.0.1"]
            process = stack.enter_context(subprocess.Popen(command))
            stack.callback(process.terminate)
            return process

        scheduler = start("scheduler", {":8787": ":0 --port 0 --scheduler-file s"})
        while not (Path("s").exists() and Path("s").stat().st_size):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(Path("s").read_text())["address"]
        worker = start("worker", {"tls://HOST:8786": address, "--nworkers 8": "--nworkers 1"})
        files = {"tls_client_cert": "cert.pem", "tls_client_key": "key.pem"}
        with Client(address, security=Security(tls_ca_file="cert.pem", **files)) as client:
            client.wait_for_workers(1, timeout=100)
        processes = [psutil.Process(each.pid) for each in (scheduler, worker)]
        processes += processes[1].children(recursive=True)
        sockets = [each for process in processes for each in process.net_connections()]
        hosts = [each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN]
    assert len(hosts) >= 5  # two of the scheduler's, two of the worker's, and the nanny's
    assert set(hosts) == {"127.0.0.1"}


def test_over_tls(capsys):
    make_certificate()
    files = {
        f"tls_{role}_{part}": f"{part}.pem"
        for role in ("client", "scheduler", "worker")
        for part in ("cert", "key")
    }
    security = Security(require_encryption=True, tls_ca_file="cert.pem", **files)
    expected = serial_output(3)
    with LocalCluster(n_workers=1, security=security, protocol="tls://", **LOOPBACK) as cluster:
        command = ["batch", "highlight", "in.jsonl", "out.jsonl"]
        command += ["--scheduler", cluster.scheduler_address]
        assert main(command) == 2
        assert "needs --tls-ca-file" in capsys.readouterr().err
        command += ["--tls-ca-file", "cert.pem", "--tls-cert", "cert.pem", "--tls-key", "key.pem"]
        assert main(command) == 0
    assert Path("out.jsonl").read_bytes() == expected


def test_a_scheduler_that_is_not_there(capsys):
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}):
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert main(["batch", "explain", "in.txt", "out.jsonl", "--scheduler", address]) == 2
    assert "cannot connect" in capsys.readouterr().err


# `checked_address` only reads the string: nothing below opens a connection.
@pytest.mark.parametrize("address", ["tcp://hub.invalid:1", "hub.invalid:1", "127.0.0.1.invalid:1"])
def test_another_host_needs_tls_or_an_opt_out(address):
    with pytest.raises(MedlensError, match="--allow-unencrypted"):
        checked_address(address, has_tls_files=False, allow_unencrypted=False)
    assert checked_address(address, False, allow_unencrypted=True).startswith("tcp://")


@pytest.mark.parametrize(
    "address", ["tcp://localhost:1", "tcp://127.0.0.1:1", "tcp://[::1]:1", "tls://hub.invalid:1"]
)
def test_this_host_and_tls_need_no_opt_out(address):
    assert checked_address(address, False, False) == address


@pytest.mark.parametrize("address", ["", "localhost", "ws://localhost:1", "tcp://localhost:x"])
def test_what_is_not_an_address(address):
    with pytest.raises(MedlensError, match="not a scheduler's address"):
        checked_address(address, False, False)
