import json
import random
import shutil
import sqlite3
import stat
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from review_parts import answer, desk_of, highlight, mark, rows_of, settle, step, workspace_of

from medlens import Document, MedlensError, Message
from medlens.cli import main
from medlens.review import Workspace, agreement, database, in_place
from medlens.review.learning import learn
from medlens.review.records import Job, Missing, State
from medlens.text.labels import label

VERSION_1 = Path(__file__).parent / "version-1"


@pytest.fixture
def review(tmp_path, capsys, monkeypatch):
    """Runs a verb on one workspace, and gives its exit status, output and complaints."""
    monkeypatch.chdir(tmp_path)

    def run(verb, *arguments):
        return main(["review", verb, "workspace", *arguments]), *capsys.readouterr()

    return run


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_adding_twice_does_not_duplicate(review, tmp_path):
    Path("note.txt").write_text("Denies dyspnea.\nNo edema.\n")
    Path("windows.txt").write_bytes(b"\xef\xbb\xbfDenies dyspnea.\r\nNo edema.")
    Path("table.csv").write_text("id,text\n1,my knee hurts\n2,no fever\n3,no fever\n")
    assert review("add", "note.txt", "table.csv")[1] == "Added 3 documents; 1 there already.\n"
    assert review("add", "windows.txt", "table.csv")[1] == "Added 0 documents; 4 there already.\n"
    assert json.loads(review("status", "--format", "json")[1])["documents"] == 3
    assert "note.txt" in review("list")[1]
    assert [path.name for path in (tmp_path / "workspace").iterdir()] == [database.NAME]


def test_adding_again_can_add_the_other_job(review):
    review("add", "--text", "no fever", "--job", "explain")
    assert "highlight: 0 of 0" in review("status")[1]
    review("add", "--text", "no fever")
    assert "highlight: 0 of 1" in review("status")[1]


def test_what_cannot_be_reviewed_is_named_and_the_rest_is_added(review):
    for name, text in {"long": "word " * 30_000, "marks": "?!", "good": "a cough"}.items():
        Path(f"{name}.txt").write_text(text)
    status, out, err = review("add", "long.txt", "absent.txt", "marks.txt", "good.txt")
    assert (status, out) == (2, "Added 1 document.\n")
    assert [line.split(":")[1] for line in err.splitlines()] == [
        " long.txt",
        " absent.txt",
        " marks.txt",
    ]


def test_only_its_owner_can_read_a_workspace_or_its_backup(review, tmp_path):
    (tmp_path / "workspace").mkdir(0o755)
    review("add", "--text", "no fever")
    assert review("backup", "copy")[0] == 0
    for folder in (tmp_path / "workspace", tmp_path / "copy"):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert stat.S_IMODE((folder / database.NAME).stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["share", "30"], "from 0 to 1"),
        (["share", "nan"], "from 0 to 1"),
        (["invite", " "], "a name must"),
        (["invite", "A", "--url", "example.org"], "--url"),
        (["revoke", "Nobody"], "no reviewer named"),
        (["delete", "1", "9" * 30], "nothing was deleted"),
        (["backup", "."], "in use"),
        (["backup", "workspace/copy"], "outside"),
        (["settle", "abc", "1"], "no disagreement"),
        (["export", "notes", "out.jsonl"], "nothing to export"),
        (["export", "glossary", "out.xlsx"], "no wording"),
        (["learn", "--model", "absent"], "not a medlens model"),
    ],
)
def test_a_mistake_is_one_line_and_changes_nothing(review, tmp_path, arguments, cause):
    review("add", "--text", "no fever")
    before = all_bytes(tmp_path)
    status, out, err = review(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert all_bytes(tmp_path) == before


def test_a_folder_that_is_not_a_workspace_is_left_alone(review, tmp_path):
    assert "is not a workspace" in review("status")[2]
    assert review("add", "absent.txt")[0] == 2
    (folder := tmp_path / "workspace").mkdir()  # which fails if it was made
    (folder / "thesis.txt").write_text("mine")
    assert "in use" in review("add", "--text", "no fever")[2]
    (folder / database.NAME).write_text("not a database at all, " * 20)
    assert "damaged" in review("status")[2]
    (folder / database.NAME).unlink()
    with closing(sqlite3.connect(folder / database.NAME)) as other:
        other.execute("CREATE TABLE mine (x)")
    assert "not the database of" in review("add", "--text", "no fever")[2]


def test_a_link_is_stored_hashed_and_ends_when_replaced_or_revoked(review, tmp_path):
    review("add", "--text", "no fever")
    workspace = Workspace(tmp_path / "workspace")
    address, first = review("invite", "Ana")[1].strip().split("#key=")
    assert address == "http://127.0.0.1:8000/review"
    assert first.encode() not in all_bytes(tmp_path)
    assert workspace.reviewer(first).name == "Ana"
    second = review("invite", "ana", "--replace")[1].strip().split("#key=")[1]
    assert (workspace.reviewer(first), workspace.reviewer(second).name) == (None, "Ana")
    review("revoke", "Ana")
    assert workspace.reviewer(second) is workspace.reviewer("") is None
    assert "Ana (revoked)" in review("status")[1]


def test_a_name_that_is_taken_is_neither_replaced_nor_demoted_unasked(review, tmp_path):
    def invited(*arguments):
        return workspace.reviewer(review("invite", *arguments)[1].strip().split("#key=")[1])

    review("add", "--text", "no fever")
    workspace = Workspace(tmp_path / "workspace")
    secret = workspace.invite("Äijä", lead=True)
    for name in ("Äijä", "äijä", "A\u0308IJA\u0308"):
        status, out, err = review("invite", name)
        assert (status, out, "Äijä is a lead here already" in err) == (2, "", True)
    assert workspace.reviewer(secret).lead
    assert invited("äijä", "--replace") == (1, "Äijä", True)
    assert invited("äijä", "--replace", "--no-lead") == (1, "Äijä", False)
    assert review("revoke", "ÄIJÄ")[0] == 0


def test_revoking_keeps_finished_work_unless_it_is_discarded(tmp_path):
    workspace = workspace_of(tmp_path, "Some dyspnea.", "Some edema.", share=0)
    answer(workspace, "A", 1, {"dyspnea": 0})
    answer(workspace, "A", 2, {"edema": 0}, finish=False)
    other = desk_of(workspace, "B")
    assert other.overview()["waiting"] == 0
    workspace.revoke("A")
    assert (other.overview()["waiting"], len(rows_of(workspace))) == (1, 1)
    workspace.revoke("A", discard=True)
    assert (other.overview()["waiting"], rows_of(workspace)) == (2, [])


def test_a_larger_share_keeps_the_documents_of_a_smaller(tmp_path):
    workspace, shared = workspace_of(tmp_path, *(f"text {n}" for n in range(100))), set()
    for share in (0, 0.1, 0.25, 0.5, 1):
        workspace.share(share)
        before, shared = shared, {row["document"] for row in workspace.listing() if row["shared"]}
        assert before <= shared
        assert abs(len(shared) - 100 * share) <= 2


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_deleting_leaves_no_byte_of_a_document_or_of_what_was_said_of_it(tmp_path, journal):
    filler = random.Random(0)
    texts = [f"zebrafever{n}x " * filler.randint(1, 900) for n in range(200)]
    texts[70] = Document(
        "quokkapox has come back again " * 1000, source="wombat.txt", patient="numbat"
    )
    workspace = workspace_of(tmp_path, *texts)
    answer(workspace, "A", 71, {"quokkapox": "first echidna"})
    answer(workspace, "A", 71, {"quokkapox": "platypus rash"})
    highlight(workspace, "A", 71, "[quokkapox|problem]")
    highlight(workspace, "B", 71, "[quokkapox|allergy]")
    settle(workspace, "platypus rash")
    settle(workspace, "[quokkapox|allergy]")
    learn(workspace)
    assert in_place(workspace.folder)[1]
    desk = desk_of(workspace, "A")

    with database.connected(workspace.folder) as other:  # another program, which stays open
        other.execute(f"PRAGMA journal_mode = {journal}").fetchall()
        other.execute("SELECT COUNT(*) FROM documents").fetchall()
        workspace.delete([71, *range(1, 201, 3)])
        # Closing a file here would drop this process's locks on it.
        left = subprocess.check_output(["cat", *workspace.folder.iterdir()])
    gone = ["quokka", "wombat", "numbat", "echidna", "platypus"]
    for word in gone + [f"zebrafever{n}x" for n in range(0, 200, 3)]:
        assert word.encode() not in left
    assert b"zebrafever1x" in left
    assert not in_place(workspace.folder)[1]
    with pytest.raises(Missing):
        desk.open(71)


def test_deleting_says_so_if_a_reader_of_a_write_ahead_log_keeps_the_text(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0)
    workspace = workspace_of(tmp_path, "one")
    with database.connected(workspace.folder) as other:
        other.executescript("PRAGMA journal_mode = WAL; BEGIN; SELECT * FROM documents")
        with pytest.raises(MedlensError, match="traces may remain"):
            workspace.delete([1])


def test_a_deleted_documents_number_is_not_used_again(tmp_path):
    workspace = workspace_of(tmp_path, "one")
    workspace.delete([1])
    workspace.add([Document("two")])
    assert [row["document"] for row in workspace.listing()] == [2]


def test_only_a_patients_messages_can_be_highlighted(tmp_path):
    messages = (Message("doctor", "Any fever?"), Message("patient", "😀 \ud83d a cough"))
    desk = desk_of(workspace_of(tmp_path, Document("chat", messages=messages)), "A", Job.HIGHLIGHT)
    desk.take(1)
    document, _ = desk.open(1)
    assert [document.text[start:end] for start, end in document.parts] == ["😀 ? a cough"]
    with pytest.raises(MedlensError, match="one message of a patient's"):
        desk.change_spans(1, step(desk, 1), [], [label(12, 17, "problem", None)])


def test_a_skipped_document_goes_to_someone_else(tmp_path):
    workspace = workspace_of(tmp_path, "one", share=0)
    first, second = desk_of(workspace, "A"), desk_of(workspace, "B")
    assert first.take(1)
    assert not second.take(1)
    mark(first, 1, State.SKIPPED)
    assert second.take(1)


@pytest.fixture
def kept(tmp_path):
    return Path(shutil.copytree(VERSION_1, tmp_path / "kept"))


def check_kept(folder):
    workspace = Workspace(folder)
    assert workspace.status()["documents"] == 2
    assert workspace.reviewer("not a secret") is None
    assert [(entry.terms, entry.wordings) for entry in in_place(folder)[1]] == [
        (("zorbitis",), ("a sore zorb",))
    ]
    report = agreement.report(workspace)
    (dispute,) = report["highlights"]["disagreements"]
    assert [it["text"] for it in dispute["options"] if it["chosen"]] == ["[fever|problem|absent]"]
    assert [row["count"] for row in report["lay_words"]["classes"]] == [1, 1, 1]


def test_a_kept_version_1_workspace_opens(kept):
    check_kept(kept)


def test_wordings_that_were_live_in_version_1_stay_so_and_are_listed(tmp_path):
    stored = Path(__file__).parents[1] / "stored" / "version-1" / "workspace"
    workspace = Workspace(shutil.copytree(stored, tmp_path / "stored"))
    for _ in ("as opened", "after learning"):
        assert [(it["approved"], it["standing"], it["live"]) for it in rows_of(workspace)] == [
            ("fainting", "inherited", True),
            ("a sore zorb", "settled", True),
        ]
        assert learn(workspace)["glossary"]["inherited"] == 1
    assert not any(row["challenged"] for row in rows_of(workspace))
    settle(workspace, "fainting")
    assert [(it["standing"], it["live"]) for it in rows_of(workspace)] == [("settled", True)] * 2


@pytest.mark.parametrize(
    ("upheld", "approved"),
    [((1, 0), "fainting"), ((1, None), "fainting"), ((0, 0), None), ((1, 1), None)],
)
def test_rulings_of_version_1_that_were_not_yet_learned_are_kept(kept, upheld, approved):
    with closing(sqlite3.connect(kept / database.NAME)) as db, db:
        marks = zip(upheld, ("fainting", "passing out"), strict=True)
        db.executemany("UPDATE choices SET upheld = ? WHERE wording = ?", marks)
    row = rows_of(Workspace(kept))[0]
    assert (row["standing"], row["approved"], row["live"]) == ("settled", approved, False)


def test_version_1_reviewers_whose_names_differ_in_case_stay_two_and_can_go_on(kept):
    with closing(sqlite3.connect(kept / database.NAME)) as db, db:
        db.executemany("UPDATE reviewers SET name = ? WHERE id = ?", [("Äijä", 1), ("äijä", 2)])
    workspace = Workspace(kept)
    answer(workspace, "äijä", 2, {"syncope": "fainting"})
    assert rows_of(workspace)[0]["options"][0]["reviewers"] == ["Äijä", "äijä"]


def test_a_later_release_upgrades_it_wholly_or_not_at_all(kept, monkeypatch):
    steps, before = database.MIGRATIONS, all_bytes(kept)
    step = "ALTER TABLE settings ADD COLUMN team TEXT"
    monkeypatch.setattr(database, "MIGRATIONS", [*steps, f"{step};\nnonsense"])
    with pytest.raises(sqlite3.OperationalError):
        Workspace(kept)
    assert all_bytes(kept) == before
    monkeypatch.setattr(database, "MIGRATIONS", [*steps, step])
    check_kept(kept)
    monkeypatch.undo()
    with pytest.raises(MedlensError, match=f"has format {len(steps) + 1}: upgrade medlens"):
        Workspace(kept)


def test_a_backup_is_a_workspace(kept, tmp_path):
    (kept / "ranker").mkdir()
    Workspace(kept).backup(tmp_path / "copy")
    shutil.rmtree(kept)
    check_kept(tmp_path / "copy")
    assert (tmp_path / "copy" / "ranker").is_dir()
