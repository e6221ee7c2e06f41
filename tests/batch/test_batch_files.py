"""From files to one file, on this machine."""

import datetime
import json
import os
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count, islice
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import medlens
from medlens import batch
from medlens.cli import main
from medlens.render.json import as_dict, dumps

TEXT = "no fever but a bad headache for {} days, s/p CABG"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, rows):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def archive(size):
    write("in.jsonl", ({"id": n, "text": TEXT.format(n)} for n in range(size)))


def rows(name):
    return [json.loads(line) for line in Path(name).read_bytes().splitlines()]


def serially(*arguments):
    return main(["batch", *arguments, "--workers", "1"])


def without_nulls(value):
    if isinstance(value, dict):
        return {name: without_nulls(part) for name, part in value.items() if part is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def test_processes_give_the_serial_output_in_order():
    archive(1700)
    assert serially("highlight", "in.jsonl", "one.jsonl") == 0
    assert main(["batch", "highlight", "in.jsonl", "two.jsonl", "--workers", "2"]) == 0
    assert Path("one.jsonl").read_bytes() == Path("two.jsonl").read_bytes()
    assert [row["id"] for row in rows("two.jsonl")] == list(range(1700))
    alone = json.loads(dumps(as_dict(medlens.highlight(TEXT.format(1600)))))
    assert alone.items() <= rows("two.jsonl")[1600].items()
    assert stat.S_IMODE(Path("two.jsonl").stat().st_mode) == 0o600
    assert sorted(map(str, Path().iterdir())) == ["in.jsonl", "one.jsonl", "two.jsonl"]


@pytest.mark.parametrize("job", ["highlight", "explain"])
def test_parquet_holds_all_that_json_lines_does(job):
    turns = [("patient", "my son has had a bad cough for 2 days"), ("doctor", "Any fever?")]
    messages = [{"role": role, "text": text} for role, text in [*turns, ("patient", "no")]]
    write("in.jsonl", [{"id": 1, "text": TEXT + " and CA"}, {"id": 2, "messages": messages}])
    assert serially(job, "in.jsonl", "out.jsonl") == serially(job, "in.jsonl", "out.parquet") == 0
    stored = pq.read_table("out.parquet").to_pylist()
    assert without_nulls(stored) == without_nulls(rows("out.jsonl"))


def test_each_message_keeps_its_own_columns():
    Path("in.csv").write_text("chat,n,role,text\na,1,doctor,Any fever?\na,2,patient,no\n")
    assert serially("highlight", "in.csv", "out.jsonl") == 0
    (chat,) = rows("out.jsonl")
    assert (chat["chat"], [each["columns"]["n"] for each in chat["messages"]]) == ("a", ["1", "2"])


def test_the_user_s_columns_are_kept():
    own = {"id": [2**60 + 1], "day": [datetime.date(2024, 3, 1)], "tags": [["a"]]}
    pq.write_table(pa.table(own | {"language": ["xx"], "said": ["dyspnea"]}), "in.parquet")
    assert serially("explain", "in.parquet", "out.parquet", "--column", "said") == 0
    kept = own | {"input_language": ["xx"], "language": ["en"], "text": ["dyspnea"]}
    assert kept.items() <= pq.read_table("out.parquet").to_pydict().items()


def test_columns_that_change_far_into_the_input():
    last = {"id": "x", "score": 0.5, "big": 0.5, "late": True, "empty": {}, "text": "a \ud83d"}
    write("in.jsonl", [{"id": 1, "score": 1, "big": 2**60 + 1, "text": "a"}] * 500 + [last])
    assert serially("highlight", "in.jsonl", "out.parquet") == 0
    table = pq.read_table("out.parquet", columns=list(last)).to_pylist()
    assert list(table[0].values()) == ["1", 1.0, str(2**60 + 1), None, None, "a"]
    assert list(table[-1].values()) == ["x", 0.5, "0.5", True, "{}", "a \ufffd"]


def test_options_reach_the_workers():
    write("in.jsonl", [{"text": "has dyspnea"}] * 600)
    Path("terms.csv").write_text("dyspnea,puffed out\n")
    main(["batch", "explain", "in.jsonl", "a.jsonl", "--glossary", "terms.csv", "--workers", "2"])
    assert rows("a.jsonl")[-1]["terms"][0]["suggestions"][0]["text"] == "puffed out"


@pytest.mark.parametrize(
    ("source", "expected"),
    [("notes", ["a", "c", "b"]), ("notes/**/*.jsonl", ["a", "c", "b"]), ("notes/?.*", ["a", "b"])],
)
def test_folders_and_globs(source, expected):
    for name in ("z", "a", "more/c", ".hidden"):
        write(f"notes/{name}.jsonl", [{"text": name[-1].replace("z", "b")}])
    assert serially("highlight", source, "out.jsonl") == 0
    assert [row["text"] for row in rows("out.jsonl")] == expected


def test_a_bad_row_is_placed_and_fails_the_status_alone(capsys):
    Path("in.jsonl").write_text('{"text": "a"}\n{"text": private\n{"text": "c"}\n')
    assert serially("highlight", "in.jsonl", "out.jsonl") == 2
    assert [row["text"] for row in rows("out.jsonl")] == ["a", "c"]
    said = capsys.readouterr().err
    assert "in.jsonl, line 2" in said and "2 written, 1 failed" in said and "private" not in said


class Brittle(batch.Explain):
    def __call__(self, documents):
        if any(document.text == TEXT.format(1) for document in documents):
            raise RuntimeError(TEXT)
        return super().__call__(documents)


def test_a_document_that_breaks_the_job_costs_only_itself():
    archive(3)
    problems = []
    summary = batch.run(Brittle(), "in.jsonl", "out.jsonl", on_problem=problems.append)
    assert (summary.written, summary.failed) == (2, 1)
    assert list(map(str, problems)) == ["in.jsonl, line 2: failed: RuntimeError"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["in.jsonl", "in.jsonl"], "one of the inputs"),
        (["in.jsonl", "link.jsonl"], "one of the inputs"),
        ([".", "other.jsonl"], "one of the inputs"),
        (["in.jsonl", "other.jsonl"], "not a batch's output"),
        (["in.jsonl", "out.csv"], ".jsonl or .parquet"),
        (["none/*.txt", "out.jsonl"], "no such file"),
        (["in.jsonl", "out.jsonl", "--column", "x"], "nothing was written"),
        (["in.jsonl", "out.jsonl", "--threshold", "7"], "from 0 to 1"),
        (["in.jsonl", "out.jsonl", "--model", "none"], "not a medlens model"),
    ],
)
def test_a_mistake_changes_no_file(arguments, cause, capsys):
    archive(2)
    write("other.jsonl", [{"text": "mine"}])
    Path("link.jsonl").symlink_to("in.jsonl")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert serially("highlight", *arguments) == 2
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("output", ["out.jsonl", "out.parquet"])
def test_an_earlier_output_is_replaced(output):
    archive(1)
    assert serially("highlight", "in.jsonl", output) == serially("explain", "in.jsonl", output) == 0
    assert b"terms" in Path(output).read_bytes()


def test_two_runs_cannot_share_an_output(capsys):
    archive(1)
    with closing(sqlite3.connect("out.jsonl.partial")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert serially("highlight", "in.jsonl", "out.jsonl") == 2
    assert "another run" in capsys.readouterr().err


def interrupted(job):
    def stop(_):
        raise KeyboardInterrupt

    with batch.cores(1) as workers, pytest.raises(KeyboardInterrupt):
        batch.run(job, "in.jsonl", "out.jsonl", on_problem=stop, workers=workers)


@pytest.mark.parametrize(("change", "resumed"), [(None, True), ("job", False), ("input", False)])
def test_only_the_same_run_resumes(change, resumed):
    write("in.jsonl", [{"text": "a"}] * 1500 + [5, {"text": "b"}])
    interrupted(batch.Highlight(threshold=0.9 if change == "job" else None))
    assert stat.S_IMODE(Path("out.jsonl.partial").stat().st_mode) == 0o600
    if change == "input":
        write("in.jsonl", [{"text": "cc"}] * 1500 + [5, {"text": "b"}])
    with batch.cores(1) as workers:
        summary = batch.run(
            batch.Highlight(), "in.jsonl", "out.jsonl", on_problem=id, workers=workers
        )
    assert (summary.written, summary.failed, summary.resumed > 0) == (1501, 1, resumed)


# The command, held still once its first chunk is saved, so that it cannot end before it is killed.
HELD_RUN = """
import signal, sys, time
from medlens.batch.checkpoint import Checkpoint
from medlens.cli import main

def add_and_wait(checkpoint, chunk, add=Checkpoint.add):
    add(checkpoint, chunk)
    print("saved", flush=True)
    while True:
        time.sleep(0.1)

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
Checkpoint.add = add_and_wait
sys.exit(main(["batch", "highlight", "in.jsonl", "out.jsonl", "--workers", "2"]))
"""


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_leaves_no_output_or_workers_and_resumes(how, capsys):
    archive(3000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = psutil.Popen([sys.executable, "-c", HELD_RUN], **pipes, process_group=0)
    assert process.stdout.readline() == b"saved\n"
    workers = process.children()
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    said = process.communicate()[1]  # returns once the workers, too, have let go of the pipe
    assert b"Traceback" not in said and not Path("out.jsonl").exists()
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            while worker.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.01)

    assert serially("highlight", "in.jsonl", "out.jsonl") == 0
    assert "resumed" in capsys.readouterr().err
    assert [row["id"] for row in rows("out.jsonl")] == list(range(3000))
    assert not list(Path().glob("*partial*"))


def test_the_map_reads_only_a_little_ahead():
    source = count()
    with ThreadPoolExecutor(2) as pool:
        results = batch.Workers(pool, lambda: 2).map(str, source)
        assert list(islice(results, 50)) == list(map(str, range(50)))
    assert next(source) < 60


def test_a_terminal_gets_a_progress_bar(capsys, monkeypatch):
    archive(1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert serially("highlight", "in.jsonl", "out.jsonl") == 0
    assert "%|" in capsys.readouterr().err


def test_a_run_whose_input_changes_fails():
    write("in.jsonl", [{"text": "cough"}, {"text": 5}])

    def change(_problem):
        write("in.jsonl", [{"text": "another text altogether"}])

    with pytest.raises(medlens.MedlensError, match="changed during the run"):
        batch.run(batch.Highlight(), "in.jsonl", "out.jsonl", on_problem=change)
    assert not Path("out.jsonl").exists()
