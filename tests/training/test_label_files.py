import json
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medlens import Category, MedlensError, Status
from medlens.cli import main
from medlens.documents.labels import FORMATS, read_labels, read_texts, write_labels
from medlens.text.labels import Label, Labelled, from_inline, label, to_inline

LETTERS = st.characters(categories=["L", "N", "P", "S"], exclude_characters="\ufffd")
WORDS = st.text(LETTERS | st.sampled_from('[]{}|\\n"😀'), min_size=1, max_size=6)
GAPS = st.sampled_from([" ", "  ", "\n", "\r\n", "\t", "\u2028", "\xa0"])
KINDS = st.tuples(st.sampled_from([None, *Category]), st.sampled_from([None, *Status])).filter(
    lambda kind: kind != (None, Status.PRESENT)
)


@st.composite
def labelled(draw):
    text, spans, cues = "I feel ", [], []
    for kind in draw(st.lists(KINDS | st.sampled_from(["cue", "plain"]), max_size=6)):
        start = len(text)
        text += draw(GAPS).join(draw(st.lists(WORDS, min_size=1, max_size=3)))
        if kind == "cue":
            cues.append((start, len(text)))
        elif kind != "plain":
            spans.append(label(start, len(text), *kind))
        text += draw(GAPS)
    conversation = draw(st.sampled_from([None, "a", "b/ä 1"]))
    category = draw(st.sampled_from([None, "skin", "cold or flu"]))
    return Labelled(text, tuple(spans), tuple(cues), conversation, category)


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=30, deadline=None)
@given(texts=st.lists(labelled(), min_size=1, max_size=4))
def test_what_is_written_is_read_back(tmp_path_factory, form, texts):
    path = tmp_path_factory.mktemp("labels") / "out"
    write_labels(texts, path, form)
    if form == "inline":
        texts = [replace(text, conversation=None) for text in texts]
    if not any(text.cues for text in texts):
        texts = [replace(text, cues=None) for text in texts]
    assert read_labels(path) == texts
    assert not path.stat().st_mode & 0o077


def saved(tmp_path, content, name="labels.jsonl"):
    text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
    (tmp_path / name).write_bytes(text.encode())
    return tmp_path / name


def inline(path, **options):
    return [to_inline(text) for text in read_labels(path, **options)]


def test_doccano_counts_an_emoji_twice(tmp_path):
    entity = {"id": 1, "label": "problem", "start_offset": 3, "end_offset": 8}
    rows = [
        {"id": 1, "text": "🤧 cough", "label": [[3, 8, "Problem"]]},
        {"id": 2, "text": "🤧 cough", "entities": [entity], "relations": []},
    ]
    assert inline(saved(tmp_path, rows)) == ["🤧 [cough|problem]"] * 2
    write_labels([from_inline("🤧 [cough]")], tmp_path / "out", "doccano")
    assert json.loads((tmp_path / "out").read_bytes())["label"] == [[3, 8, "highlight"]]


def test_label_studio_gives_the_annotation_that_counts(tmp_path):
    def annotation(start, end, *more, **fields):
        value = {"start": start, "end": end, "labels": ["problem"]}
        return {"result": [{"id": "r", "type": "labels", "value": value}, *more], **fields}

    denied = {"id": "r", "type": "choices", "value": {"choices": ["Absent"]}}
    tasks = [
        [annotation(0, 1), annotation(5, 10, denied), annotation(2, 4, was_cancelled=True)],
        [annotation(4, 10, ground_truth=True), annotation(0, 1)],
        [],
    ]
    tasks = [{"data": {"text": "🤧 no fever"}, "annotations": each} for each in tasks]
    path, notes = saved(tmp_path, json.dumps(tasks, indent=2), "export.json"), []
    assert inline(path, on_note=notes.append) == [
        "🤧 no [fever|problem|absent]",
        "🤧 no [fever|problem]",
    ]
    assert "left out 1 task" in notes[0]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_brat_with_events_fragments_and_other_names(tmp_path, line_end):
    saved(tmp_path, f"Ann says{line_end}no fever, left and right knee", "1.txt")
    lines = [
        "T1\tSign_symptom 12 17\tfever",
        "E1\tSign_symptom:T1",
        "A1\tNegation E1",
        "T2\tSite 19 23;34 38\tleft knee",
        "T3\tName 0 3\tAnn",
        "R1\tMODIFY Arg1:T2 Arg2:E1",
        "#1\tAnnotatorNotes T1\tchecked",
    ]
    saved(tmp_path, line_end.join(lines), "1.ann")
    notes, rename = [], {"Sign_symptom": "problem", "Name": ""}
    assert inline(tmp_path, rename=rename, on_note=notes.append) == [
        "Ann says\\nno [fever|problem|absent], [left] and right [knee]"
    ]
    assert notes[0].endswith("no category: Site")


def test_only_the_patients_messages_are_labelled_but_all_are_text(tmp_path):
    messages = [
        {"role": "doctor", "text": "Any rash?"},
        {"role": "patient", "text": "a rash", "spans": [{"start": 2, "end": 6}]},
    ]
    path = saved(tmp_path, [{"id": 7, "category": "skin", "messages": messages}])
    assert read_labels(path) == [Labelled("a rash", (Label(2, 6),), None, "7", "skin")]
    assert [(it.text, it.conversation, it.category) for it in read_texts(path)] == [
        ("Any rash?", "7", "skin"),
        ("a rash", "7", "skin"),
    ]


def test_labels_as_pandas_and_people_write_them(tmp_path):
    span = {"start": 1.0, "end": 6.0, "category": "Problem ", "status": float("nan")}
    assert inline(saved(tmp_path, [{"Text": "a rash", "spans": [span]}])) == ["a [rash|problem]"]


def test_the_lines_of_one_note_are_one_document(tmp_path):
    note = read_texts(saved(tmp_path, "[10:02] Ann came\n[10:03] Ann left\n", "note.txt"))
    chats = read_texts(saved(tmp_path, "skin\ta rash\na [cough|problem]\n", "chats.txt"))
    assert len(note) == 1
    assert [text.text for text in chats] == ["a rash", "a cough"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("I can’t [sleep]\r\n\r\nno [fever]\r\n".encode(encoding))
    assert inline(tmp_path / "a.txt") == ["I can’t [sleep]", "no [fever]"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('{"text": "secret"', "not valid JSON"),
        ('{"text": "secret"}', 'has no "spans"'),
        ('{"spans": []}', 'has no "text"'),
        ('{"text": "secret", "spans": [{"start": 2, "end": 9}]}', "not within"),
        ('{"text": "secret", "spans": [{"start": "0", "end": 2}]}', "whole numbers"),
        ('{"text": "secret", "spans": [{"start": 0, "end": 2, "text": "cr"}]}', "other words"),
        ('{"text": "secret", "spans": [{"start": 0, "end": 2, "category": "x"}]}', "category"),
        ('{"text": "secret", "spans": [3]}', "not laid out"),
        ('{"text": "secret", "label": ["skin"]}', "not laid out"),
        ('{"text": "secret", "label": [[0, 9, "time"]]}', "not within"),
        ('{"messages": [{"role": "bot", "text": "secret", "spans": []}]}', "role"),
        ('{"messages": [{"role": "patient", "text": "secret"}]}', '"spans"'),
    ],
)
def test_a_bad_row_is_named_and_not_quoted(tmp_path, row, cause):
    with pytest.raises(MedlensError, match=f"labels.jsonl, line 2: .*{cause}") as error:
        read_labels(saved(tmp_path, '{"text": "fine", "spans": []}\n' + row))
    assert "secret" not in str(error.value)


def test_bad_lines_of_other_formats_are_named(tmp_path):
    with pytest.raises(MedlensError, match=r"a\.txt, line 2: unmatched \["):
        read_labels(saved(tmp_path, "fine\na [rash", "a.txt"))
    with pytest.raises(MedlensError, match=r"a\.txt, line 1: only an issue category"):
        read_labels(saved(tmp_path, "a [rash]\tskin", "a.txt"))
    saved(tmp_path, "T1\tproblem 0 1\ta\nT2\tproblem 1 3\trash", "a.ann")
    with pytest.raises(MedlensError, match=r"a\.ann, line 2: .*other words"):
        read_labels(tmp_path)


def test_overlapping_spans_cannot_stand_inline(tmp_path):
    with pytest.raises(MedlensError, match="overlap"):
        write_labels([Labelled("a rash", (Label(0, 6), Label(2, 6)))], tmp_path / "a", "inline")
    assert not (tmp_path / "a").exists()


def test_convert_never_overwrites(tmp_path, capsys):
    source, out = saved(tmp_path, "{no} [rash|problem|absent]", "a.txt"), tmp_path / "brat"
    command = ["convert", str(source), "--to", "brat", "--out", str(out)]
    assert main(command) == 0
    assert (out / "1.ann").read_text().splitlines() == [
        "T1\tproblem 3 7\trash",
        "A1\tStatus T1 absent",
        "T2\tcue 0 2\tno",
    ]
    assert main(command) == 2
    assert "exists already" in capsys.readouterr().err


FEVER = {"start": 3, "end": 8, "text": "fever"}
DENIED = ["no [fever|problem|absent]"]


@pytest.mark.parametrize(
    "values",
    [
        [{"labels": ["problem"]}, {"choices": ["Negated"]}],
        [{"labels": ["absent", "problem"]}],
        [{"taxonomy": [["problem", "denied"]]}],
        [{"labels": ["Negated problem"]}],
    ],
)
def test_label_studio_s_ways_to_deny(tmp_path, values):
    results = [{"id": "r", "value": FEVER | value} for value in values]
    task = {"data": {"text": "no fever"}, "annotations": [{"result": results}]}
    assert inline(saved(tmp_path, [task])) == DENIED


def test_json_min_with_other_tag_names_and_two_annotators(tmp_path):
    first = {"id": 1, "text": "no fever", "annotation_id": 1}
    second = first | {"annotation_id": 2, "ner": [FEVER | {"labels": ["problem"]}], "is": "Negated"}
    assert inline(saved(tmp_path, [first, second])) == DENIED
    second["ner"].append({"start": 0, "end": 2, "labels": ["time"]})
    with pytest.raises(MedlensError, match="which span has which status"):
        read_labels(saved(tmp_path, [second], "two.json"))


@pytest.mark.parametrize(
    ("attribute", "status"),
    [
        ("Negation T1 true", "absent"),
        ("Polarity T1 NEG", "absent"),
        ("Negated T1 false", "present"),
    ],
)
def test_brat_attributes_with_values(tmp_path, attribute, status):
    saved(tmp_path, "no fever", "1.txt")
    saved(tmp_path, f"T1\tproblem 3 8\tfever\nA1\t{attribute}\n", "1.ann")
    assert read_labels(tmp_path)[0].spans[0].status == status


@pytest.mark.parametrize(("before", "start"), [("👩‍⚕️🤒 no ", 6), ("a\r\nb\r\nno ", 7)])
def test_doccano_s_graphemes_in_the_zip_that_it_downloads(tmp_path, before, start):
    row = {"id": 1, "text": f"{before}fever today", "label": [[start, start + 5, "problem"]]}
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
        archive.writestr("admin.jsonl", json.dumps(row))
        archive.writestr("unknown.jsonl", json.dumps({"id": 2, "text": "cough", "label": []}))
    (text,) = read_labels(path)
    assert text.text[slice(*text.spans[0][:2])] == "fever"
