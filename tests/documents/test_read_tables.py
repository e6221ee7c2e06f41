"""Tables of texts, conversations and glossaries."""

import io
import json
from importlib.resources import files

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from made_files import as_json, excel, one, read, refusal
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

import medlens
from medlens import Entry, MedlensError

CHAT = (("doctor", "Any fever?"), ("patient", "no"))


def texts(data, name, **options):
    documents, problems = read(data, name, **options)
    assert not problems
    return [document.text for document in documents]


@pytest.mark.parametrize(
    "saved",
    [
        'id,text\n007,"38°C, no rash"\n8,ok\n',
        "\ufeffID;Text\r\n007;38°C, no rash\r\n;\r\n\r\n8;ok",
        "sep=;\nNotes;\nExported:;today\n\nId ; MESSAGE \n007;38°C, no rash\n8;ok\n",
        "id\ttext\t\n007\t38°C, no rash\t\nid\ttext\t\n8\tok\n",
        'id, text\n007, "38°C, no rash"\n8, ok',
        'Notes\nid,text\r007,"38°C, no rash"\r8,ok\r',
    ],
)
def test_a_table_as_spreadsheets_save_it(saved):
    documents, problems = read(saved.encode(), "a.csv")
    assert not problems
    assert [(each.id, each.text) for each in documents] == [("007", "38°C, no rash"), ("8", "ok")]


def test_one_column_keeps_its_commas():
    assert texts(b"text\nno fever, but a cough\nnote\n", "a.csv") == [
        "no fever, but a cough",
        "note",
    ]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_an_accent_late_in_a_big_table(encoding):
    table = "id,text\n" + f"1,{'plain ' * 50}\n" * 2000 + "2,50 µg\n"
    assert texts(table.encode(encoding), "a.csv")[-1] == "50 µg"


def test_a_big_table_is_read_lazily():
    file = io.BytesIO(b"id,text\n" + "1,päänsärky\n".encode() * 200_000)
    documents = medlens.read(file, name="a.csv")
    assert next(documents).text == "päänsärky"
    assert file.tell() < 100_000


def test_an_unclear_column_lists_the_columns():
    table = b"case;complaint;reply\n1;cough;rest\n"
    assert refusal(table, "a.csv").endswith("--column: case, complaint, reply")
    assert "--column: note, message" in refusal(b"note,message\na,b\n", "a.csv")
    assert "has no column 'x'" in refusal(table, "a.csv", column="x")
    assert one(table, column="Complaint").columns == {"case": "1", "reply": "rest"}
    assert refusal(as_json({"a": "x"}, {"a": "y"})).endswith("--column: a")
    assert "--column: kind, said" in refusal(b"kind,said\ntext,a\nimage,b\ntext,c", "a.csv")
    assert "cough" not in refusal(b"1,I have had a cough all week\n", "a.csv")


def test_bad_rows_are_placed_and_the_rest_are_read():
    table = b'id,text\n1,a,b\n2,"open\n3,c\n4\n5,"two\nlines"\n6,\n'
    documents, problems = read(table, "a.csv")
    assert [each.text for each in documents] == ["c", "two\nlines", ""]
    assert [each.split(":")[0] for each in problems] == [f"a.csv, line {n}" for n in (2, 3, 5)]


def test_a_tsv_needs_no_quoting():
    assert texts(b'id\ttext\n1\t"bad" pain\n2\tok\n', "a.tsv") == ['"bad" pain', "ok"]


def test_a_row_s_status():
    documents, (problem,) = read(b"text,status\na,Superseded\nb,entered-in-error\nc,open", "a.csv")
    assert [each.status for each in documents] == ["superseded", None]
    assert "line 3" in problem


def test_excel_sheets():
    book = excel(
        About=[["Made up"]],
        March=[["Messages"], [], ["ID", "Text"], [1, "cough"], [], [2, 38.5]],
        April=[["text"], ["rash"]],
    )
    documents, (problem,) = read(book, "a.xlsx")
    assert [each.text for each in documents] == ["cough", "38.5", "rash"]
    assert (documents[0].source, documents[0].columns) == ("a.xlsx, sheet March, row 4", {"ID": 1})
    assert "sheet About: skipped" in problem


def test_excel_formatting_that_carries_meaning():
    book = openpyxl.Workbook()
    raised, struck = InlineFont(vertAlign="superscript"), InlineFont(strike=True)
    rich = CellRichText("10", TextBlock(raised, "9"), TextBlock(struck, " old"))
    for row in (["id", "text"], [1, rich], [2, "warfarin"]):
        book.active.append(row)
    book.active["B3"].font = Font(strike=True)
    book.save(file := io.BytesIO())
    documents, _ = read(file.getvalue())
    assert [(each.text, len(each.unread)) for each in documents] == [
        ("10⁹ [struck out]", 1),
        ("[struck out]", 1),
    ]


def test_parquet():
    pq.write_table(pa.table({"n": [1, 2], "Text": ["cough", None]}), file := io.BytesIO())
    (document,), (problem,) = read(file.getvalue())
    assert (document.text, document.columns) == ("cough", {"n": 1})
    assert problem == "row 2: its Text is missing"


@pytest.mark.parametrize("indent", [None, 2])
def test_a_conversation_as_json(indent):
    messages = [
        {"role": "system", "content": "Be kind"},
        {"role": "assistant", "content": [{"type": "text", "text": "Any fever?"}]},
        {"role": "User", "text": "no"},
    ]
    value = {"id": 4, "category": "skin", "messages": messages}
    chat = one(json.dumps(value, indent=indent).encode())
    assert (chat.messages, chat.text) == (CHAT, "Doctor: Any fever?\nPatient: no")
    assert (chat.id, chat.columns["category"]) == ("4", "skin")
    assert chat.unread[0].startswith("message 1")
    assert one(json.dumps(messages[1:], indent=indent).encode()).messages == CHAT


def test_an_unknown_role_is_not_guessed():
    problem = refusal(as_json({"messages": [{"role": "Sam", "text": "no"}]}))
    assert "role of message 1" in problem and "Sam" not in problem


@pytest.mark.parametrize(
    "transcript",
    [
        "Doctor: Any fever?\nPatient: no",
        "DOCTOR: Any fever?\r\n\r\npatient:no\r\n",
        "[10:31] Dr. Example: Any fever?\n[10:32] Patient: no",
    ],
)
def test_transcripts(transcript):
    assert one(transcript.encode()).messages == CHAT


def test_a_transcript_s_title_and_wrapped_lines():
    chat = one(b"Visit 2\nPatient: cough\nand rash\nDoctor: Any fever?\nPatient: no")
    assert chat.title == "Visit 2"
    assert chat.messages == (("patient", "Visit 2"), ("patient", "cough\nand rash"), *CHAT)


def test_a_note_s_heading_is_not_a_conversation():
    assert not one(b"Patient: Test Example\nDoctor: Dr Example\nAdmitted with dyspnea.").messages


def test_one_message_a_row_even_interleaved():
    table = b"""chat_id,n,speaker,message,topic
a,1,doctor,Any fever?,flu
b,2,patient,rash,skin
a,3,patient,no,flu
"""
    (first, second), _ = read(table, "a.csv")
    assert (first.id, first.messages, second.messages) == ("a", CHAT, (("patient", "rash"),))
    assert first.columns == {"chat_id": "a", "topic": "flu"}
    assert [columns["n"] for columns in first.message_columns] == ["1", "3"]


@pytest.mark.parametrize(
    "table",
    [
        "conversation,patient,role,text\n1,A,doctor,Any fever?\n1,B,patient,yes",
        "patient_id,role,text\nA,doctor,Any fever?\nB,patient,yes",
        "who,role,text\nA,doctor,Any fever?\nB,patient,yes",
        "conversation,role,text\n,doctor,Any fever?\n,patient,yes",
    ],
)
def test_rows_are_never_joined_across_patients(table):
    assert texts(table.encode(), "a.csv") == ["Doctor: Any fever?", "Patient: yes"]


def test_a_long_log_of_conversations_is_streamed():
    rows = "".join(f"{n // 2},{','.join(CHAT[n % 2])} é\n" for n in range(100_000))
    file = io.BytesIO(f"conversation,role,text\n{rows}".encode())
    chats = medlens.read(file, name="a.csv")
    assert len(next(chats).messages) == 2
    assert file.tell() < len(rows) / 3


def glossary(folder, data, name="terms.csv"):
    (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return medlens.read_glossary(folder / name)


@pytest.mark.parametrize(
    "saved",
    [
        "term,wording\nSOB; dyspnea,breathless; winded\n",
        '\ufeffOur terms;\n\nWording;TERM\r\n"breathless; winded";"SOB; dyspnea"\r\n;\r\n',
        "SOB; dyspnea,breathless; winded",
        "SOB; dyspnea\tbreathless; winded",
        "term | level | wording | definition\n# a comment\nSOB; dyspnea | 3 | breathless; winded",
        "term,wording,level,format\nSOB; dyspnea,breathless; winded,3.0,1",
        excel(Terms=[["Our terms"], ["Term", "Wording"], ["SOB; dyspnea", "breathless; winded"]]),
    ],
)
def test_a_glossary_as_people_save_it(tmp_path, saved):
    assert glossary(tmp_path, saved) == [Entry(("SOB", "dyspnea"), ("breathless", "winded"))]


@pytest.mark.parametrize("heading", ["Full form", "sense", "expansion"])
def test_a_glossary_s_optional_columns(tmp_path, heading):
    table = f"term,{heading},wording,definition,level\nCA,cancer,growth,A lump.,2\nlead,,-,,1"
    assert glossary(tmp_path, table) == [
        Entry(("CA",), ("growth",), "cancer", "A lump.", 2),
        Entry(("lead",), (), level=1),
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("term,wording\na,b\n\nc,\n", r"terms\.csv, line 4: has no wording"),
        ("term,wording,level\na,b,9", "line 2: its level"),
        ("term,wording\na,b, not c", "line 2: has more cells"),
        ("term,wording,format\na,b,2", "upgrade medlens"),
        ("term,meaning\na,b", "no column named wording"),
        ("a,b,c\nd,e,f", "needs a header"),
        (b"%PDF-1.4", "not a table"),
    ],
)
def test_a_bad_glossary(tmp_path, table, message):
    with pytest.raises(MedlensError, match=message):
        glossary(tmp_path, table)


def test_a_shipped_glossary_reads_as_a_clinic_s():
    path = files("medlens.explaining") / "data" / "en" / "drugs.txt"
    rows = [line for line in path.read_text("utf-8").splitlines()[1:] if line.strip()]
    assert len(medlens.read_glossary(path)) == len(rows)
