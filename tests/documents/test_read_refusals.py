"""What cannot be read gets one clear line, and costs nothing else."""

import io
import json
import struct
import zipfile
import zlib

import pytest
from made_files import (
    SCAN,
    as_json,
    attachment,
    cda,
    excel,
    pdf,
    reference,
    refusal,
    section,
    typed,
    word,
    word_parts,
    zipped,
)

from medlens.cli import main
from medlens.documents import limits

ENTITY = '<!DOCTYPE x [<!ENTITY e "expanded">]>'
BINARY = {"resourceType": "Binary", "id": "b"} | attachment("word " * 200_000)


def with_header_field(archive, offset, layout, value):
    """The ZIP, with one field of its first member's directory entry changed."""
    data = bytearray(archive)
    struct.pack_into(layout, data, data.index(b"PK\x01\x02") + offset, value)
    return bytes(data)


def nested_zip(levels):
    return zipped({"a.zip": nested_zip(levels - 1)}) if levels else b"text"


CASES = {
    "is empty": (b"", "a.txt"),
    "has no text": (b" \n", "a.txt"),
    "is a damaged picture": (b"\x89PNG\r\n", "a.png"),
    "encrypted or old Office": (b"\xd0\xcf\x11\xe0\xa1\xb1", "a.docx"),
    "is encrypted": (with_header_field(zipped({"a": "x", "b/": ""}), 8, "<H", 1), "a.zip"),
    "is not text": (bytes(range(256)), "a.bin"),
    "unpack it first": (b"\x1f\x8b\x08", "a.csv.gz"),
    "not a .pdf file": (b"<html>Please sign in</html>", "a.pdf"),
    "damaged PDF": (pdf(typed("x"))[:60], "a.pdf"),
    "damaged or cut short": (word("")[:-30], "a.docx"),
    "is damaged or cut": (rb"{\rtf1 Do {\b not", "a.rtf"),
    "XML breaks off": (cda(section("x"))[:-30], "a.xml"),
    "not C-CDA": (b"<?xml version='1.0'?><Patient/>", "a.xml"),
    "not valid JSON, at line 2": (b'{\n"text": oops}', "a.json"),
    "does not read": (zipped({"mimetype": "x"}), "a.odt"),
    "never expanded": (ENTITY.encode() + cda(section("&e;")).partition(b"?>")[2], "a.xml"),
    "entities": (zipped(word_parts("") | {"word/document.xml": ENTITY + "<x>&e;</x>"}), "a.docx"),
    "5,000,000 characters": (b"a" * (limits.CHARACTERS + 1), "a.txt"),
    "bytes when unpacked": (with_header_field(zipped({"a": "x"}), 24, "<I", 2**31), "a.zip"),
    "200,000,000 bytes": (with_header_field(zipped({"a": "x"}), 24, "<I", 2**29), "a.zip"),
    "files within files": (nested_zip(7), "a.zip"),
    "2,000,000 elements": (b"<br>" * (limits.ELEMENTS + 1), "a.html"),
    "2,000 columns": (b"text" + b",a" * 3000 + b"\n1", "a.csv"),
    "characters in one text": (
        as_json(reference(*[{"url": "#b"}] * 5000, contained=[BINARY])),
        "a.json",
    ),
    "250 levels": (b"<div>" * 300 + b"x", "a.html"),
    "limit of 250": (b"<div>" * 9000 + b"x", "a.html"),
    "of 250 levels": (cda(section("<content>" * 9000)), "a.xml"),
    "levels of nesting": (rb"{\rtf1" + b"{" * 9000, "a.rtf"),
    "100 levels": (b"[" * 200 + b"]" * 200, "a.json"),
    "limit of 100": (b"[" * 100_000, "a.json"),
}


@pytest.mark.parametrize("cause", CASES)
def test_refusal(cause):
    data, name = CASES[cause]
    problem = refusal(data, name)
    assert problem.startswith(name) and cause in problem


def test_a_small_pdf_that_unpacks_to_too_much():
    packer = zlib.compressobj(1)
    packed = b"".join(packer.compress(bytes(1_000_000)) for _ in range(210)) + packer.flush()
    assert "when unpacked" in refusal(pdf("PAGE").replace(b"PAGE", packed))


def test_entities_in_a_workbook_are_not_expanded():

    book = zipfile.ZipFile(io.BytesIO(excel(A=[["text"], ["here"]])))
    parts = {name: book.read(name) for name in book.namelist()}
    name = next(name for name, xml in parts.items() if b">here<" in xml)
    xml = parts[name].replace(b">here<", b">&e;<")
    parts[name] = ENTITY.encode() + (xml.partition(b"?>")[2] or xml)
    assert "damaged" in refusal(zipped(parts), "a.xlsx")


def test_the_other_files_of_a_call_are_still_done(tmp_path, capsys):
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.4 cut")
    (tmp_path / "good.csv").write_text("said\ndyspnea\n")
    names = [str(tmp_path / name) for name in ("bad.pdf", "missing.txt", ".", "good.csv")]
    assert main(["explain", *names, "--column", "said", "--format", "json"]) == 2
    printed = capsys.readouterr()
    assert json.loads(printed.out)["text"] == "dyspnea"
    assert len(printed.err.splitlines()) == 3


@pytest.mark.parametrize("view", ["terminal", "json", "html"])
def test_an_unread_page_is_named_in_every_view(view, tmp_path, capsys):
    (path := tmp_path / "a.pdf").write_bytes(pdf(typed("dyspnea"), SCAN))
    assert main(["explain", str(path), "--format", view]) == 0
    printed = capsys.readouterr()
    assert "page 2, a scan" in printed.out and not printed.err
