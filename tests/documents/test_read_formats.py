"""Text, PDF, Word, RTF and HTML: the words come out with the meaning that they had."""

import pytest
from made_files import SCAN, one, paragraph, pdf, read, refusal, run, typed, word

import medlens
from medlens.documents.notices import STRUCK

NOTE = "Temp 38.5 °C, didn’t eat.\nGive 50 µg.\n"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_text_however_it_was_saved(encoding, end):
    assert one(NOTE.replace("\n", end).encode(encoding), "note.txt").text == NOTE


@pytest.mark.parametrize("text", ["38°C", "{no} fever", "[10:32] ok", "<5 mg", "\x1b[31mred", "ä"])
def test_short_text_is_not_taken_for_something_else(text):
    assert one(text.encode()).text == text


def test_a_character_that_cannot_be_decoded_is_named():
    document = one("päänsärky ".encode() * 40 + b"\xff!")
    assert "could not be decoded" in document.unread[0]


def test_pdf_phrases_match_across_lines():
    text = one(pdf(typed("Found atrial", "fibrillation and no pneumo-", "thorax today."))).text
    assert text == "Found atrial\nfibrillation and no pneumo-\nthorax today."
    found = [term.text for term in medlens.explain(text).terms]
    assert {"atrial\nfibrillation", "pneumo-\nthorax"} <= set(found)


@pytest.mark.parametrize("raised", ["/F 8 Tf 4 Ts", "/F 12 Tf 5 Ts", "/F 6 Tf 7 Ts"])
def test_pdf_superscript(raised):
    page = f"BT /F 12 Tf 72 700 Td (WBC 5 x 10) Tj {raised} (9) Tj /F 12 Tf 0 Ts (/L) Tj ET"
    assert one(pdf(page)).text == "WBC 5 x 10⁹/L"


def test_pdf_text_after_a_subscript_is_not_raised():
    page = "BT /F 12 Tf 72 700 Td (FEV) Tj /F 8 Tf -3 Ts (1) Tj /F 12 Tf 0 Ts (/FVC 70) Tj ET"
    assert one(pdf(page)).text == "FEV1/FVC 70"


def test_pdf_struck_text_goes_and_underlined_text_stays():
    page = typed("warfarin aspirin")
    struck = one(pdf(page + " 72 703.2 43 0.6 re f"))
    assert (struck.text, struck.unread) == ("[struck out] aspirin", (STRUCK,))
    assert one(pdf(page + " 72 698.4 43 0.6 re f")).text == "warfarin aspirin"
    mark = "<< /Subtype /StrikeOut /QuadPoints [72 710 115 710 72 697 115 697] >>"
    assert one(pdf(page, annotations=mark)).text == "[struck out] aspirin"


def test_pdf_form_fields_and_comments():
    field = "<< /Subtype /Widget /FT /Tx /T (Allergies) /V (penicillin) /Rect [0 0 90 20] >>"
    comment = "<< /Subtype /FreeText /Contents (stop aspirin) /Rect [0 30 90 50] >>"
    text = one(pdf(typed("Form"), annotations=field + comment)).text
    assert text == "Form\nAllergies: penicillin\nComment: stop aspirin"


@pytest.mark.parametrize("scanned", [SCAN, f"{SCAN} {typed('FAX 2 of 3')}"])
def test_a_scanned_page_is_named(scanned):
    document = one(pdf(typed("first"), scanned, "", typed("last")))
    assert document.text.startswith("first") and document.text.endswith("last")
    (unread,) = document.unread
    assert "page 2, a scan" in unread


def test_encrypted_pdf():
    lock = f"/Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}>"
    assert "encrypted" in refusal(pdf(typed("x"), trailer=f"/Encrypt << {lock} >> /ID [<01> <01>]"))


def test_word_tracked_changes():
    deleted = "<w:del><w:r><w:delText>tomorrow</w:delText></w:r></w:del>"
    moved = f"<w:moveFrom>{run('Rest. ')}</w:moveFrom>"
    body = paragraph(moved, run("is "), f"<w:ins>{run('not ')}</w:ins>", run("to restart"), deleted)
    document = one(word(body))
    assert (document.text, document.unread) == ("is not to restart[struck out]", (STRUCK,))


def test_word_formatting_that_carries_meaning():
    styles = '<w:style w:styleId="Old"><w:rPr><w:dstrike/></w:rPr></w:style>'
    styles += '<w:style w:styleId="Older"><w:basedOn w:val="Old"/></w:style>'
    body = paragraph(
        run("10"),
        run("9", '<w:vertAlign w:val="superscript"/>'),
        run(" warfarin", "<w:strike/>"),
        run(" heparin", '<w:rStyle w:val="Older"/>'),
        run(" 50 ", '<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange><w:strike w:val="0"/>'),
        run("m", '<w:rFonts w:ascii="Symbol"/>'),
        run("g "),
        '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>',
    )
    assert one(word(body, styles=styles)).text == "10⁹ [struck out] 50 μg ≥"


def test_word_tables_and_text_boxes():
    def row(*cells, properties=""):
        inside = "".join(f"<w:tc>{paragraph(run(cell))}</w:tc>" for cell in cells)
        return f"<w:tr>{properties}{inside}</w:tr>"

    gone = row("heparin", "", "", properties="<w:trPr><w:del/></w:trPr>")
    table = f"<w:tbl>{row('Drug', 'Stop', 'Go')}{gone}{row('aspirin', '', 'yes')}</w:tbl>"
    box = paragraph(run("Boxed"))
    twice = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    text = "Drug | Stop | Go\n[struck out] | |\naspirin | | yes\nBoxed"
    assert one(word(table + twice)).text == text


@pytest.mark.parametrize(
    ("rtf", "text"),
    [
        (r"10{\super 9}/L and m\super 2\nosupersub  more", "10⁹/L and m² more"),
        (
            r"take {\strike warfarin }aspirin\deleted  now\plain .",
            "take [struck out] aspirin [struck out].",
        ),
        (r"is {\revised not }to", "is not to"),
        (r"38\'b0C \u8805? 5\par it\rquote s \u-10179?\u-8694?", "38°C ≥ 5\nit’s 😊"),
        (r"50 {\f1 m}g", "50 μg"),
        (r"\trowd a\cell\cell b\cell\row c", "a | | b\nc"),
        (r"{\header DRAFT}a{\footnote b}{\*\generator x;}", "DRAFT\n\na (b)"),
        (r'{\field{\*\fldinst{HYPERLINK "x"}}{\fldrslt{see}}} {this}', "see this"),
        (r"{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt box}}{\shprslt box}}", "box"),
        (r"a{\pict\bin3 }}}}b", "a [unread] b"),
    ],
)
def test_rtf(rtf, text):
    fonts = r"{\fonttbl{\f0\fswiss\fcharset0 Arial;}{\f1\froman\fcharset2 Symbol;}}"
    assert one(rf"{{\rtf1\ansi\ansicpg1252{fonts}{rtf}}}".encode()).text == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>9</sup>/L, 2<sup>nd</sup>, x<sup>a</sup>, O<sub>2</sub>", "10⁹/L, 2nd, x^a, O2"),
        (
            "is <ins>not</ins> to <del>stop</del> <s>end</s> restart",
            "is not to [struck out] restart",
        ),
        ('<style>.c1{text-decoration:line-through}</style><b class="c1">a</b> b', "[struck out] b"),
        (
            '<span style="text-decoration: line-through">a</span> b<script>c</script>',
            "[struck out] b",
        ),
        ("<h1>A</h1>no<br>fever\n  now<ul><li>x<li><p>y</ul>", "A\n\nno\nfever now\n• x\n• y"),
        ("<table><tr><td><td>b<tr><td colspan=2>c<td>d</table>", "| b |\nc | | d"),
        ("<pre>a\nb</pre>&lt;5 &micro;g<!-- c --> d</body></html> e", "a\nb\n\n<5 µg d e"),
        ("<head><title/><script/></head><p>a<sup/>1<s/> <![CDATA[b]]></p>", "a1 b"),
        ("<input type=checkbox>fever <input type=checkbox checked>cough", "☐ fever ☒ cough"),
    ],
)
def test_html(html, text):
    assert one(html.encode(), "note.html").text == text


def test_a_picture_is_named():
    assert one(b"<html><p>See:<img src='scan.png'>").unread == ("a picture",)


def test_content_counts_for_more_than_the_name():
    documents, problems = read(pdf(typed("hello")), "download.txt")
    assert ([document.text for document in documents], problems) == (["hello"], [])
