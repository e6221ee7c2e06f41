"""HL7 v2, e-mail, exported tables, and which version of a note counts."""

import io
import pickle
from email.message import EmailMessage

import openpyxl
import pytest
from made_files import (
    as_json,
    attachment,
    b64,
    bundle,
    cda,
    one,
    pdf,
    read,
    reference,
    refusal,
    section,
    typed,
    zipped,
)

import medlens


def hl7(*segments, kind="ORU^R01", charset=""):
    header = f"MSH|^~\\&|||||20240301||{kind}|m1|P|2.5||||||{charset}"
    return "\r".join([header, "PID|1||7||Example^Test||19700102", *segments, ""])


def obx(kind, value, status="F", name="Report", rest="||"):
    return f"OBX|1|{kind}|1^{name}||{value}|{rest}|||{status}"


def test_an_hl7_report():
    text = obx("FT", r"There is no\.br\mass~U\T\E 10^9 \X41\ C:\new"), obx("TX", "Cancer", "W")
    note = one(hl7("OBR|1||9|1^Chest film", *text).encode())
    assert note.text == "There is no\nmass\nU&E 10^9 A C:\\new\n\n[struck out]"
    assert (note.title, note.patient) == ("Chest film", "Test Example, born 1970-01-02")


def test_hl7_results_are_a_table():
    results = obx("NM", "5.9", "C", "Potassium", "mmol/L|3.5-5.1|H"), obx("SN", "<^2", name="CRP")
    assert one(hl7(*results).encode()).text.split("\n")[1:] == [
        "Potassium | 5.9 | mmol/L | 3.5-5.1 | H | corrected",
        "CRP | <2 | | | |",
    ]


def test_hl7_charset_framing_and_embedded_files():
    message = hl7(obx("TX", "50 μg"), charset="8859/7").encode("iso-8859-7")
    assert one(b"\x0b" + message + b"\x1c\r").text == "50 μg"
    assert (
        one(hl7(obx("ED", f"^application^pdf^Base64^{b64(pdf(typed('ok')))}")).encode()).text
        == "ok"
    )


def test_hl7_replacements_and_patients():
    def note(text, number, parent="", kind="MDM^T02"):
        return hl7(f"TXA|1|||||||||||{number}|{parent}", obx("TX", text), kind=kind)

    other = hl7(obx("TX", "mine"), "PID|2||8", obx("TX", "theirs"))
    documents, _ = read((note("old", 1) + note("new", 2, 1, "MDM^T10") + other).encode())
    assert [each.status for each in documents] == ["superseded", None, None, None]
    assert (documents[3].text, documents[3].patient) == ("theirs", "8")


def test_an_e_mail_with_two_forms_and_an_attachment():
    mail = EmailMessage()
    mail["Subject"] = "Päivitys"
    mail.set_content("I don’t have a fever", cte="quoted-printable")
    mail.add_alternative("<p>I don’t have a <b>fever</b>", "html")
    mail.add_attachment(pdf(typed("Take 5 mg")), "application", "pdf", filename="Jane Roe.pdf")
    note = one(mail.as_bytes())
    assert (note.title, note.unread) == ("Päivitys", ())
    assert note.text == "Subject: Päivitys\n\nI don’t have a fever\n\nTake 5 mg"


def test_a_message_stored_one_line_a_row():
    rows = ["MESSAGE_ID\tLINE\tMSG_TXT", "1\t2\tchest pain", "1\t1\tI have no"]
    rows += ["2\t1\t{\\rtf1 pää {\\str", "2\t2\tike b}}", "3\t2\tthe end"]
    (first, second, third), _ = read("\n".join(rows).encode(), "a.tsv")
    assert (first.text, second.text) == ("I have no\nchest pain", "pää [struck out]")
    assert "missing" in third.unread[0]


def test_a_table_s_faults_lose_no_words_and_show_none():
    for table in (b"1,Jane Roe,HIV\n2,Al Doe,flu\n", b"patient,Jane Roe,HIV\npatient,Al,flu\n"):
        assert not {"Jane", "HIV"} & set(refusal(table, "a.csv").replace(",", " ").split())
    assert "run on" in refusal(b"id,text,clinic\n1,no fever, but chest pain\n", "a.csv")
    documents, _ = read(b'id\ttext\n1\t"sharp\n2\tcough\n3\t2"\n', "a.tsv")
    assert [each.text for each in documents] == ['"sharp', "cough", '2"']


def test_hidden_rows_are_skipped_and_reported():
    book = openpyxl.Workbook()
    for text in ("text", "old", "new"):
        book.active.append([text])
    book.active.row_dimensions[2].hidden = True
    book.save(file := io.BytesIO())
    (document,), (problem,) = read(file.getvalue())
    assert document.text == "new" and "1 hidden rows" in problem


def test_a_section_of_coded_entries():
    entries = """<entry><observation negationInd="true"><value displayName="Fever"/></observation>
    </entry><entry><observation><code displayName="Sodium"/><value value="139" unit="mmol/L"/>
    </observation></entry><entry><observation><value code="123"/></observation></entry>"""
    note = one(cda(section("", entries)))
    assert note.text == "Plan\n• No Fever\n• Sodium: 139 mmol/L"
    assert note.unread[0].code == "coded"


@pytest.mark.parametrize("added", ["There is no mass on the left.", "mass on the left."])
def test_an_addendum_that_differs_by_a_word_is_kept(added):
    entry = f'<entry><act><text representation="B64">{b64(added)}</text></act></entry>'
    assert one(cda(section("There is a mass on the left.", entry))).text.endswith(f"\n{added}")


@pytest.mark.parametrize(("root", "status"), [("1.2", "superseded"), ("9.9", None)])
def test_a_replacement_matches_on_the_root_too(root, status):
    link = f'<parentDocument><id root="{root}" extension="7"/></parentDocument>'
    link = f'<relatedDocument typeCode="RPLC">{link}</relatedDocument>'
    files = {"a.ccd": cda(section("old")), "b.ccd": cda(section("new"), number="8", header=link)}
    assert [each.status for each in read(zipped(files))[0]] == [status, None]


def test_a_later_resource_supersedes_an_earlier_in_any_container():
    link = {"code": "replaces", "target": {"reference": "DocumentReference/d1"}}
    old, new = reference(attachment("old")), reference(attachment("new"), id="2", relatesTo=[link])
    files = zipped({"a.json": as_json(old), "b.json": as_json(new)})
    for data in (as_json(bundle(old, new)), as_json(old, new), files):
        assert [each.status for each in read(data)[0]] == ["superseded", None]


def test_a_note_that_was_withdrawn_takes_its_old_versions_and_its_binary():
    old = reference({"url": "Binary/b"}, meta={"versionId": "9"})
    new = old | {"meta": {"versionId": "10"}, "status": "entered-in-error"}
    documents, problems = read(
        as_json({"resourceType": "Binary", "id": "b"} | attachment("x"), old, new)
    )
    assert not documents and all("entered in error" in each for each in problems)


@pytest.mark.parametrize(
    ("resource", "status"),
    [
        (reference(attachment("x"), docStatus={"coding": [{"code": "amended"}]}), "amended"),
        (reference(attachment("x"), docStatus="deprecated"), "withdrawn"),
        ({"resourceType": "Binary", "content": b64("x")}, None),
        (
            {
                "resourceType": "Communication",
                "payload": [{"contentCodeableConcept": {"text": "x"}}],
            },
            None,
        ),
    ],
)
def test_other_versions_of_fhir(resource, status):
    note = one(as_json(resource))
    assert (note.text, note.status) == ("x", status)


@pytest.mark.parametrize(
    ("data", "code"),
    [(b"", "empty"), (b" \n", "no-text"), (b"%PDF-1.4", "damaged"), (b"\x1f\x8b", "unsupported")],
)
def test_a_problem_has_a_code(data, code):
    with pytest.raises(medlens.MedlensError) as raised:
        list(medlens.read(data))
    assert pickle.loads(pickle.dumps(raised.value)).code == code
