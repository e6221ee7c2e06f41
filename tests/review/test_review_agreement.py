import json

import openpyxl
import pytest
from review_parts import answer, highlight, settle, workspace_of
from sklearn.metrics import cohen_kappa_score

import medlens
from medlens import Document, MedlensError, Message
from medlens.cli import main
from medlens.documents.labels import FORMATS, read_labels
from medlens.review import agreement, export, rulings
from medlens.review.learning import learn
from medlens.review.records import Conflict, Kind
from medlens.review.rulings import Decision
from medlens.text.labels import from_inline, to_inline

NOTE = "Had syncope and dyspnea with zorbitis and edema"


def agreed(workspace, tmp_path):
    path = tmp_path / f"{len(list(tmp_path.iterdir()))}.jsonl"
    export.highlights(workspace, path)
    return [to_inline(text) for text in read_labels(path)]


def test_alpha_is_over_the_patients_words_in_documents_that_two_have_finished(tmp_path):
    chat = Document(
        "chat", messages=(Message("patient", "a bad cough now"), Message("doctor", "I see"))
    )
    workspace = workspace_of(tmp_path, chat, "only one has this rash")
    highlight(workspace, "A", 1, "Patient: a [bad cough|problem] now")
    highlight(workspace, "B", 1, "Patient: a bad [cough|problem] now")
    highlight(workspace, "A", 2, "only one has this [rash|problem]")
    report = agreement.report(workspace)["highlights"]
    # Of eight labels three are highlights, and one word in four is in dispute.
    by_hand = 1 - (2 / 8) / (2 * 3 * 5 / (8 * 7))
    assert report["alpha"]["highlighted"]["value"] == pytest.approx(by_hand, abs=1e-3)
    assert (report["documents"], report["alpha"]["highlighted"]["units"]) == (1, 4)


def test_kappa_and_table_1_use_the_papers_four_classes(tmp_path, capsys):
    workspace = workspace_of(tmp_path, NOTE)
    answer(workspace, "A", 1, {"syncope": 0, "dyspnea": 0, "zorbitis": "sore zorb", "edema": 0})
    answer(workspace, "B", 1, {"syncope": 1, "dyspnea": 0, "zorbitis": Kind.UNKNOWN})
    answer(workspace, "C", 1, {"syncope": 1}, finish=False)
    assert main(["review", "agreement", str(workspace.folder), "--format", "json"]) == 0
    report = json.loads(capsys.readouterr().out)["lay_words"]
    (pair,) = report["pairs"]
    expected = cohen_kappa_score([4, 1, 4, 1, 4, 3, 4, 1], [4, 2, 4, 1, 4, 4, 4, 4])
    assert (
        pair["kappa"]["low"] < pair["kappa"]["value"] == round(expected, 3) < pair["kappa"]["high"]
    )
    assert [(row["count"], row["paper"]) for row in report["classes"]] == [
        (4, 0.3464),
        (1, 0.2087),
        (1, 0.4449),
    ]
    main(["review", "agreement", str(workspace.folder)])
    assert f"Cohen's kappa, A and B: {expected:.3f} (95% interval" in capsys.readouterr().out


def test_a_document_in_dispute_counts_once_it_is_settled_or_most_agree(tmp_path):
    workspace = workspace_of(tmp_path, "no fever for a day")
    denied = "no [fever|problem|absent] for [a day|time]"
    highlight(workspace, "A", 1, denied)
    highlight(workspace, "B", 1, "no [fever|problem] for [a day|time]")
    with pytest.raises(MedlensError, match="nothing to export"):
        agreed(workspace, tmp_path)
    highlight(workspace, "C", 1, denied)
    assert agreed(workspace, tmp_path) == [denied]
    settle(workspace, "no highlight")
    assert agreed(workspace, tmp_path) == ["no fever for [a day|time]"]


def test_a_settlement_lapses_when_the_answers_change(tmp_path):
    workspace = workspace_of(tmp_path, "a bad cough")
    highlight(workspace, "A", 1, "a [bad cough|problem]")
    highlight(workspace, "B", 1, "a bad [cough|problem]")
    (seen,) = agreement.report(workspace)["highlights"]["disagreements"]
    with pytest.raises(MedlensError, match="from 1 to 3"):
        rulings.settle(workspace, [Decision(seen["name"], 0)])
    rulings.settle(workspace, [Decision(seen["name"], 1)])
    highlight(workspace, "B", 1, "a [bad|severity] [cough|problem]")
    (now,) = agreement.report(workspace)["highlights"]["disagreements"]
    assert now["standing"] == "disputed"
    with pytest.raises(Conflict):
        rulings.settle(workspace, [Decision(seen["name"], 1)])


def test_phrases_labelled_one_way_here_and_another_there_are_listed(tmp_path):
    labelled = [
        "[rash|problem] came [last week|time]",
        "Last week I had no [rash|problem|absent]",
        "at last. Week two of the [itchy rash|problem]",
        "my [back|anatomy] since [last week|time]",
        "it is [back|severity]",
    ]
    workspace = workspace_of(tmp_path, *(from_inline(line).text for line in labelled))
    for number, line in enumerate(labelled, 1):
        highlight(workspace, "A", number, line)
    listed = agreement.report(workspace)["highlights"]["inconsistent"]
    assert {
        it["phrase"]: {way["category"]: way["documents"] for way in it["ways"]} for it in listed
    } == {
        "last week": {"time": [1, 4], None: [2]},
        "back": {"anatomy": [4], "severity": [5]},
    }


@pytest.mark.parametrize("format", FORMATS)
def test_highlights_are_exported_in_every_label_format(tmp_path, format):
    workspace = workspace_of(tmp_path, "😀 no fever")
    highlight(workspace, "A", 1, "😀 no [fever|problem|absent]")
    highlight(workspace, "B", 1, "😀 no fever")
    export.highlights(workspace, tmp_path / "out", format, reviewer="a")
    assert [to_inline(it) for it in read_labels(tmp_path / "out")] == [
        "😀 no [fever|problem|absent]"
    ]


def test_the_export_is_the_note_with_the_choices_in_it(tmp_path):
    workspace = workspace_of(tmp_path, NOTE)
    given = {"syncope": "a blackout", "zorbitis": Kind.UNKNOWN, "edema": Kind.ORIGINAL}
    answer(workspace, "A", 1, given)
    export.notes(workspace, path := tmp_path / "notes.jsonl")
    reviewed = "Had syncope [a blackout] and dyspnea with zorbitis [unknown word]"
    reviewed += " and edema [original word]"
    assert json.loads(path.read_bytes())["reviewed"] == reviewed
    assert path.stat().st_mode & 0o077 == 0
    assert main(["evaluate", str(path)]) == 0
    with pytest.raises(MedlensError, match="exists already"):
        export.notes(workspace, path)
    export.notes(workspace, path := tmp_path / "notes.txt")
    assert path.read_text().splitlines()[1] == reviewed


@pytest.mark.parametrize("write", [export.notes, export.highlights])
def test_an_export_is_not_given_the_name_of_another_format(tmp_path, write):
    workspace = workspace_of(tmp_path, NOTE)
    answer(workspace, "A", 1, {"syncope": 0})
    highlight(workspace, "A", 1, "Had [syncope|problem]")
    with pytest.raises(MedlensError, match="`export answers` writes a workbook"):
        write(workspace, tmp_path / "x.XLSX")
    assert not (tmp_path / "x.XLSX").exists()


def test_the_glossary_export_holds_only_what_was_chosen(tmp_path):
    workspace = workspace_of(tmp_path, NOTE)
    answer(workspace, "A", 1, {"syncope": "passing out"})
    settle(workspace, "passing out")
    learn(workspace)
    export.glossary(workspace, path := tmp_path / "glossary.xlsx", "en")
    assert [entry.wordings for entry in medlens.read_glossary(path)] == [("passing out",)]


def test_text_in_a_spreadsheet_stays_text(tmp_path):
    typed = ["=SUM(1,2) a", "+1 day", "-2 days", "@home", "{=A1}", "1-2", "<r><t>a</t></r>"]
    words = [f"zorb{letter}itis" for letter in "abcdefg"]
    workspace = workspace_of(tmp_path, Document("=A1+A2 " + " ".join(words), source="=B1.txt"))
    answer(workspace, "=C1", 1, dict(zip(words, typed, strict=True)))
    highlight(workspace, "=C1", 1, "[=A1+A2|dose]")
    for wording in typed:
        settle(workspace, wording)
    learn(workspace)

    export.answers(workspace, path := tmp_path / "answers.xlsx")
    cells = [cell for sheet in openpyxl.load_workbook(path) for row in sheet for cell in row]
    texts = {cell.value for cell in cells if cell.data_type == "s"}
    assert texts >= {*typed, "=A1+A2", "=B1.txt", "=C1"}
    assert {cell.data_type for cell in cells} == {"s", "n"}
    export.glossary(workspace, path := tmp_path / "glossary.xlsx", "en")
    assert [entry.wordings[0] for entry in medlens.read_glossary(path)] == typed
    with pytest.raises(MedlensError, match=r"must end in \.xlsx"):
        export.answers(workspace, tmp_path / "answers.csv")
