"""What a file's layout says is kept: in the text, and as offsets into it."""

import pickle

import pytest
from made_files import b64, cda, one, paragraph, run, section, word, word_parts, zipped

import medlens
from medlens.text import marks


def html(text):
    return one(text.encode(), "note.html")


def rtf(text):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2 Wingdings;}{\f2\ftech Symbol;}}"
    return one(rf"{{\rtf1\ansi\deff0{fonts}{text}}}".encode())


def sliced(document, stretches):
    return [document.text[each.start : each.end] for each in stretches]


def test_offsets_slice_to_their_text_in_a_document_of_several_parts():
    narrative = """<list listType="ordered"><item>rest<list><item>☒ naps</item></list></item>
    <item><content revised="delete">warfarin 3 mg</content></item></list>
    <table><tr><th>Status</th><th>Drug</th><th>Dose</th></tr>
    <tr><td rowspan="2">Stopped</td><td colspan="2">a|b</td></tr><tr><td/><td>5<br/>mg</td></tr>
    </table>"""
    inner = f"<component><section><title>Now</title><text>{narrative}</text></section></component>"
    note = pickle.loads(pickle.dumps(one(cda(section("Well.", inner)))))
    structure = note.structure
    assert sliced(note, structure.headings) == ["Plan", "Now"]
    assert [each.level for each in (*structure.headings, *structure.items)] == [1, 2, 1, 2, 1]
    assert sliced(note, structure.items) == ["1. rest", "• ☒ naps", "2. [struck out]"]
    assert sliced(note, structure.boxes) == ["☒"]
    assert [each.words for each in structure.struck] == ["warfarin 3 mg"]
    assert note.unread[0].code == "struck"
    (table,) = structure.tables
    assert [marks.cells(line) for line in sliced(note, [table])[0].split("\n")[1:]] == [
        ["Stopped", "a¦b", ""],
        ["Stopped", "", "5; mg"],
    ]
    assert sliced(note, table.cells[3:]) == ["Stopped", "a¦b", "", "5; mg"]
    assert [cell[2:6] for cell in table.cells[3:5]] == [(1, 0, 2, 1), (1, 1, 1, 2)]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<ol type=a start=3><li>x<li value=9>y</ol>", "c. x\ni. y"),
        ("Pain: <select><option>Yes<option selected>No</select>", "Pain: No"),
        (
            "<style>.off td{text-decoration:line-through}</style><table><tr class=off><td>a<td>b",
            "[struck out] | [struck out]",
        ),
        ("<style>.a{display:none}#b.a{display:block}</style><p class=a>x<p class=a id=b>y", "y"),
        ("<style>@media print{p{display:none}}</style><p>x<p hidden>y", "x"),
        ("<style>.t:before{content:'☒ '}</style><p class=t>x", "☒ x"),
        ("50 <font face=Symbol>m</font>g", "50 μg"),
        ("10<span style='font-size:7pt;position:relative;top:-4pt'>9</span>", "10⁹"),
        ("is no<del>w</del>t well", "is not well"),
        ("<table><tr><td>menu<td><table><tr><td>a<td>b</table></table>", "menu\na | b"),
    ],
)
def test_html(page, text):
    assert html(page).text == text


def test_a_logo_raises_no_warning():
    assert html("<img src=logo.png><img src=a.png height=40>x").unread == ()
    assert html("x<img src=a.png>").text == "x [unread]"


def field(instruction, data=""):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'
        f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
        f'<w:r><w:fldChar w:fldCharType="separate"/></w:r>{run("stored")}'
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


CHOICES = '<w:result w:val="1"/><w:listEntry w:val="Yes"/><w:listEntry w:val="No"/>'


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (field(r'SYMBOL 109 \f "Symbol"'), "μ"),
        (field("PAGE"), "stored"),
        (field("FORMDROPDOWN", f"<w:ddList>{CHOICES}</w:ddList>"), "No"),
        (field("FORMCHECKBOX", "<w:checkBox><w:checked/></w:checkBox>"), "☒"),
        (run("þo", '<w:rFonts w:ascii="Wingdings"/>'), "☒☐"),
        (run("10") + run("9", '<w:position w:val="8"/>'), "10⁹"),
        (f"{run('a')}<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('e.g.')}</w:sdt>", "a"),
        (
            f"{run('No ')}<w:txbxContent>{paragraph(run('Rash'))}</w:txbxContent>{run('flu')}",
            "No flu\n\nRash",
        ),
        (f'{run("a")}<w:r><w:footnoteReference w:id="2"/></w:r>{run(" b")}', "a (Stop) b"),
    ],
)
def test_word(runs, text):
    notes = f'<w:footnote w:id="2">{paragraph(run("Stop"))}</w:footnote>'
    assert one(word(paragraph(runs), footnotes=notes)).text == text


def test_word_lists_count_and_restart():
    def level(depth, kind, pattern):
        formats = f'<w:numFmt w:val="{kind}"/><w:lvlText w:val="{pattern}"/>'
        return f'<w:lvl w:ilvl="{depth}">{formats}</w:lvl>'

    def item(depth):
        numbered = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>'
        return paragraph(f"<w:pPr>{numbered}</w:pPr>", run("x"))

    levels = level(0, "upperRoman", "%1.") + level(1, "lowerLetter", "%1(%2)")
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    document = one(word("".join(map(item, [0, 1, 1, 0, 1])), numbering=numbering))
    assert [it.marker for it in document.structure.items] == ["I.", "I(a)", "I(b)", "II.", "II(a)"]


@pytest.mark.parametrize(("switch", "text"), [("", "x"), ("<w:titlePg/>", "DRAFT\n\nx")])
def test_a_word_header_is_read_only_if_it_is_shown(switch, text):
    setup = f'<w:sectPr><w:headerReference w:type="first" w:id="h"/>{switch}</w:sectPr>'
    parts = word_parts(paragraph(run("x")) + setup, header1=paragraph(run("DRAFT")))
    parts["word/_rels/document.xml.rels"] = '<all><link Id="h" Target="header1.xml"/></all>'
    assert one(zipped(parts)).text == text


def test_word_merged_and_missing_cells():
    def cell(text, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(run(text))}</w:tc>"

    rows = [
        cell("Stopped", '<w:vMerge w:val="restart"/>') + cell("a"),
        cell("", "<w:vMerge/>") + cell("b"),
        '<w:trPr><w:gridBefore w:val="1"/></w:trPr>' + cell("c"),
    ]
    table = "".join(f"<w:tr>{row}</w:tr>" for row in rows)
    assert one(word(f"<w:tbl>{table}</w:tbl>")).text == "Stopped | a\nStopped | b\n| c"


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (r'50 {\field{\*\fldinst SYMBOL 109 \\f "Symbol"}{\fldrslt\f2 m}}g {\f2 l}', "50 μg λ"),
        (r"{\f1\'fe} a {\f1 o} b", "☒ a ☐ b"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}}a", "☒ a"),
        (r"{\field{\*\fldinst{\*\formfield{\fftype2\ffres1{\*\ffl Yes}{\*\ffl No}}}}}", "No"),
        (r"{\listtext 2.\tab}a\par{\listtext\f2\'b7\tab}b", "2. a\n• b"),
        (r"{\headerf hidden}a", "a"),
        (
            r"\trowd\clvmgf\cellx900\cellx1800 a\cell b\par c\cell\row"
            r"\trowd\clvmrg\cellx900\cellx1800\cell d\cell\row"
            r"\trowd\trleft900\cellx1800 e\cell\row",
            "a | b; c\na | d\n| e",
        ),
    ],
)
def test_rtf(written, text):
    assert rtf(written).text == text


def test_a_declared_charset_is_used():
    assert one('<meta charset="iso-8859-7">50 μg'.encode("iso-8859-7"), "a.html").text == "50 μg"
    data = b64("½ µg".encode("cp850"))
    body = f'<nonXMLBody><text charset="IBM850" representation="B64">{data}</text></nonXMLBody>'
    assert one(cda(body)).text == "½ µg"


def test_a_doubtful_number_is_unsure():
    text = "Take 12.5[?] mg or 5 mg"
    assert marks.is_unsure(text, 5, 7) and marks.is_unsure(text, 0, 15)
    assert not marks.is_unsure(text, 19, 23)


def test_a_doubtful_number_is_not_restated_in_a_meaning():
    terms = medlens.explain("Review in 2/52[?], or in 3/12. Take it q6h[?].").terms
    assert [term.text for term in terms] == ["3/12"]
