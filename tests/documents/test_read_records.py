"""C-CDA, portal exports and FHIR."""

import socket
import zlib

import pytest
from made_files import (
    SCAN,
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
from medlens.documents import Skipped

RTF = r"{\rtf1 No dyspnea.}"


def body(data, attributes=""):
    return f'<nonXMLBody><text representation="B64" {attributes}>{b64(data)}</text></nonXMLBody>'


def test_cda_narrative_and_header():
    narrative = """<paragraph>Is <content revised="insert">not</content> to
        <content revised="delete">stop</content> restart. 10<sup>9</sup></paragraph>
        <list><item>rest</item></list>
        <table><tbody><tr><th>Drug</th><th>Dose</th></tr><tr><td>A</td><td>5</td></tr></tbody></table>"""
    inner = "<component><section><title>Diet</title><text>Soft</text></section></component>"
    note = one(cda(section(narrative, inner)))
    assert note.text == (
        "Plan\n\nIs not to [struck out] restart. 10⁹\n\n• rest\nDrug | Dose\nA | 5\n\nDiet\nSoft"
    )
    about = (note.id, note.title, note.patient, note.date)
    assert about == ("7", "Discharge summary", "Test Example, born 1970-01-02", "2024-03-01")


@pytest.mark.parametrize(
    "embedded",
    [
        body("No dyspnea."),
        body(RTF),
        body(pdf(typed("No dyspnea."))),
        body(zlib.compress(b"No dyspnea.", wbits=-15), 'compression="DF"'),
        "<nonXMLBody><text>No dyspnea.</text></nonXMLBody>",
    ],
)
def test_cda_embedded_bodies(embedded):
    assert one(cda(embedded)).text == "No dyspnea."


@pytest.mark.parametrize("narrative", ["No dyspnea.", "See the attached note."])
def test_an_entry_s_note_is_read_once(narrative):
    entry = f'<entry><act><text representation="B64">{b64(RTF)}</text></act></entry>'
    assert one(cda(section(narrative, entry))).text.count("No dyspnea.") == 1


def test_cda_status():
    def with_status(code):
        return cda(section("x"), header=f'<sdtc:statusCode code="{code}"/>')

    assert one(with_status("active")).status == "preliminary"
    assert one(with_status("completed")).status is None
    assert "entered in error" in refusal(with_status("nullified"))


def test_portal_export():
    replaces = '<relatedDocument typeCode="RPLC"><parentDocument><id extension="7"/>'
    replaces += "</parentDocument></relatedDocument>"
    export = {
        "INDEX.HTM": "<html>Your files</html>",
        "IHE_XDM/A/METADATA.XML": "<x/>",
        "IHE_XDM/A/STYLE.XSL": "<x/>",
        "IHE_XDM/A/DOC1.XML": cda(section("old")),
        "IHE_XDM/A/DOC2.XML": b"<ClinicalDocument>",
        "IHE_XDM/A/DOC3.XML": cda(section("new"), number="8", header=replaces),
        "IHE_XDM/B/DOC1.XML": cda(section("old"), name="Other"),
    }
    documents, (problem,) = read(zipped(export), "all.zip")
    assert [(each.text, each.status) for each in documents] == [
        ("Plan\nold", "superseded"),
        ("Plan\nnew", None),
        ("Plan\nold", None),
    ]
    assert problem.startswith("all.zip, IHE_XDM/A/DOC2.XML: is damaged")


def test_a_reference_keeps_what_it_says_of_its_note():
    resource = reference(attachment("No dyspnea."), status="superseded", docStatus="preliminary")
    note = one(as_json(resource | {"type": {"coding": [{"display": "Consult"}]}}))
    assert (note.id, note.title, note.patient) == ("d1", "Consult", "Patient/1")
    assert (note.date, note.status) == ("2024-03-01", "superseded and preliminary")


def test_one_note_in_two_formats():
    html, page = attachment("<b>No</b> dyspnea.", "text/html"), pdf(typed("No dyspnea."))
    note = one(as_json(reference(attachment(page, "application/pdf"), html)))
    assert (note.text, note.unread) == ("No dyspnea.", ())
    note = one(as_json(reference(attachment("Something else"), html)))
    assert note.text == "No dyspnea." and "words differ" in note.unread[0]


def test_attachments_of_one_format_are_all_read_or_named():
    pages = [pdf(typed("one")), pdf(SCAN), pdf(typed("three"))]
    note = one(as_json(reference(*(attachment(page, "application/pdf") for page in pages))))
    assert note.text == "one\n\nthree"
    assert note.unread[0].startswith("attachment 2:") and "a scan" in note.unread[0]


def test_nothing_is_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/note"
        assert "never fetched" in refusal(as_json(reference({"url": url})))
        dtd = f'?><!DOCTYPE ClinicalDocument SYSTEM "{url}">'.encode()
        assert one(cda(section("x")).replace(b"?>", dtd)).text == "Plan\nx"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_binary_is_read_once_under_its_reference():
    binary = {"resourceType": "Binary", "id": "b"} | attachment("No dyspnea.")
    note = one(as_json(bundle(binary, reference({"url": "Binary/b"}))))
    assert (note.text, note.patient) == ("No dyspnea.", "Patient/1")
    assert one(as_json(reference({"url": "#b"}, contained=[binary]))).text == "No dyspnea."
    assert one(as_json(binary)).text == "No dyspnea."
    wrong = reference({"url": "Binary/b"}, docStatus="entered-in-error")
    assert "entered in error" in refusal(as_json(bundle(binary, wrong)))


def test_a_note_is_read_once_but_never_across_patients():
    note = attachment("No dyspnea.")
    report = reference(resourceType="DiagnosticReport", status="final", presentedForm=[note])
    other = report | {"subject": {"reference": "Patient/2"}}
    documents, _ = read(as_json(bundle(reference(note), report, other)))
    assert [each.patient for each in documents] == ["Patient/1", "Patient/2"]


def test_reports_messages_and_compositions():
    def narrative(text):
        return {"text": {"div": f'<div xmlns="http://www.w3.org/1999/xhtml">{text}</div>'}}

    parts = [{"title": "Plan", "section": [narrative("Soft diet")]} | narrative("<p>Rest</p>")]
    payload = [{"contentString": "I fell"}, {"contentAttachment": attachment("yesterday")}]
    documents, (problem,) = read(
        as_json(
            {"resourceType": "DiagnosticReport", "conclusion": "Normal"} | narrative("Clear"),
            {"resourceType": "Patient"},
            {"resourceType": "Communication", "payload": payload},
            {"resourceType": "Composition", "status": "preliminary", "section": parts},
        ),
        "export.ndjson",
    )
    texts = [each.text for each in documents]
    assert texts == ["Clear\n\nNormal", "I fell\n\nyesterday", "Plan\n\nRest\n\nSoft diet"]
    assert problem.endswith("not notes: 1 Patient")


def test_bad_resources_do_not_stop_the_rest():
    good = reference(attachment("fine"))
    lines = as_json(good | {"content": 5}, reference({"data": "!!"}), good)
    documents, problems = read(b"{broken\n" + lines, "a.ndjson")
    assert [each.source for each in documents] == ["a.ndjson, line 4"]
    assert [problem.split(",")[1][:7] for problem in problems] == [" line 1", " line 2", " line 3"]


def test_by_default_nothing_is_lost_in_silence():
    wrong = as_json(reference(attachment("x"), status="entered-in-error"))
    with pytest.warns(UserWarning, match="entered in error"):
        assert list(medlens.read(wrong)) == []
    problems = []
    list(medlens.read(wrong, on_problem=problems.append))
    assert isinstance(problems[0], Skipped)
    with pytest.raises(medlens.MedlensError, match="line 2"):
        list(medlens.read(b'{"text": "a"}\n{"text": 5}'))
