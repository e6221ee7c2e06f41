import json
import os
import pty
import subprocess
import sys

import pytest

import medlens
from medlens.cli import main


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        out, error = capsys.readouterr()
        return error if status else out

    return run


def test_demo_shows_both_jobs_and_names_the_server(run):
    out = run("demo")
    assert "[fever | problem | denied: “no”]" in out and "dyspnea: shortness of breath" in out
    assert out.rstrip().endswith("medlens serve --open")


def test_json_is_one_object_a_document(run, tmp_path):
    for name, text in (("a.txt", "no fever"), ("b.txt", "🤒 cough")):
        (tmp_path / name).write_text(text, "utf-8")
    first, second = map(
        json.loads, run("highlight", *sorted(tmp_path.iterdir()), "--format", "json").splitlines()
    )
    assert first["spans"][0]["cue"] == {"start": 0, "end": 2, "text": "no"}
    assert (second["text"], second["spans"][0]["start"]) == ("🤒 cough", 2)


def test_colour_is_used_on_a_terminal_and_is_never_the_only_sign():
    reader, writer = pty.openpty()
    command = [sys.executable, "-m", "medlens", "highlight", "--text", "no fever"]
    subprocess.run(command, stdout=writer, check=True, env=os.environ | {"NO_COLOR": ""})
    out = os.read(reader, 4096).decode()
    assert "\x1b[" in out and "denied: “no”" in out


@pytest.mark.parametrize("job", ["highlight", "explain"])
def test_the_users_text_stays_text(run, job):
    text = "<script>alert(1)</script> dyspnea \x1b[2J\x9b\u202e"
    assert not {"\x1b", "\x9b", "\u202e"} & set(run(job, "--text", text))
    page = run(job, "--text", text, "--format", "html")
    assert "<script" not in page and "&lt;" in page and "http" not in page.replace("http-equiv", "")


def test_an_unknown_hard_word(run):
    assert "↳ florbitis: ask your care team" in run("explain", "--text", "has florbitis")


def test_another_language_is_said_to_be_so(run):
    text = (
        "Tengo dolor de cabeza desde hace tres días y fiebre alta por la noche, "
        "no puedo dormir bien y me duele"
    )
    assert "not English (es)" in run("highlight", "--text", text)
    assert "language (es)" in run("explain", "--text", text)


@pytest.mark.parametrize("view", ["terminal", "html"])
def test_findings_stand_above_the_chat(run, tmp_path, view):
    (tmp_path / "chat.txt").write_text("Doctor: Hello. Any fever?\nPatient: no\n")
    out = run("highlight", tmp_path / "chat.txt", "--format", view)
    assert out.index("Denied") < out.index("fever") < out.index("Hello.")


def test_a_glance_is_the_summary_and_takes_a_clinics_phrases(run, tmp_path):
    said = "I have eczema. My PICC line is due"
    assert run("glance", "--text", said).startswith(medlens.highlight_conversation(said).summary)
    (tmp_path / "alerts.txt").write_text("picc line\n")
    out = run("glance", "--text", said, "--alerts", tmp_path / "alerts.txt")
    assert out.startswith('Read first: "My PICC line is due"')


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["highlight", "missing.txt"], "missing.txt"),
        (["highlight", "--text", "x", "--threshold", "7"], "from 0 to 1"),
        (["highlight", "--text", "x", "--model", "nowhere"], "nowhere"),
        (["explain", "--text", "x", "--language", "xx"], "xx"),
        (["explain", "--format", "pdf"], "invalid choice"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(run, arguments, cause):
    (line,) = run(*arguments, status=2).splitlines()
    assert cause in line
