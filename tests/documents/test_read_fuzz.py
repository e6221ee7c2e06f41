"""Seeded mutations of every format. MEDLENS_FUZZ sets how many to try of each."""

import io
import os
import random
import re
import zipfile
from contextlib import suppress

import made_files as made
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import medlens
from medlens.render.json import dumps

ROUNDS = int(os.environ.get("MEDLENS_FUZZ", 150))
SECRET = "zebrafish"
PIECES = [
    *(bytes([byte]) for byte in b"\0\r\n\t\"',;|{}[]<>&\\\xff\xc3"),
    *(b"null", b"[]", b"{}", b"-1", b"9" * 30, b"\\ud800", b"\\u-5", b"\\bin9 ", b"&#0;", b"<sup>"),
]


def parquet():
    pq.write_table(pa.table({"id": [1, 2], "text": [SECRET, "b"]}), file := io.BytesIO())
    return file.getvalue()


def members(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


NARRATIVE = (
    f"<list><item>{SECRET}<sup>2</sup></item></list><table><tr><td colspan='2'>a</td></tr></table>"
)
ENTRY = f'<entry><act><text representation="B64">{made.b64("a b")}</text></act></entry>'
SYMBOL = '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>'
SEEDS = {
    "a.txt": f"Visit\n[10:31] Doctor: {SECRET}?\nPatient: no\nDoctor: ok".encode(),
    "a.csv": f'Title\nid;text;status\n1;"a;\n{SECRET}";final\n2;b;superseded\n'.encode(),
    "chat.tsv": f"chat\tpatient\trole\ttext\n1\tA\tdoctor\t{SECRET}\n1\tA\tpatient\tno\n".encode(),
    "a.jsonl": made.as_json(
        {"id": 1, "text": SECRET}, {"messages": [{"role": "user", "content": [{"text": SECRET}]}]}
    ),
    "a.json": made.as_json(
        made.bundle(
            made.reference(made.attachment(SECRET), {"url": "Binary/b"}),
            {"resourceType": "Binary", "id": "b"} | made.attachment("<p>a", "text/html"),
            {"resourceType": "Composition", "section": [{"title": "a", "text": {"div": SECRET}}]},
            {"resourceType": "Communication", "payload": [{"contentString": SECRET}]},
        )
    ),
    "a.xml": made.cda(made.section(NARRATIVE, ENTRY)),
    "a.html": f"<style>.a{{color:red}}</style><p class=a>{NARRATIVE}<del>b</del>".encode(),
    "a.rtf": rb"{\rtf1\ansicpg1252{\fonttbl{\f0\fcharset0 A;}}\u228?\'e4{\super 9}zebrafish}",
    "a.pdf": made.pdf(made.typed(SECRET, "b-", "c") + " 72 703 20 1 re f"),
    "a.docx": made.word(made.paragraph(made.run(SECRET), made.run("a", "<w:strike/>"), SYMBOL)),
    "a.xlsx": made.excel(A=[["id", "text"], [1, SECRET]]),
    "a.zip": made.zipped({"a.xml": made.cda(made.section(SECRET)), "b.txt": "b"}),
    "a.hl7": f"MSH|^~\\&|||||2024||ORU\rPID|1\rOBX|1|TX|a||{SECRET}\\.br\\b\rOBX|2|NM".encode(),
    "a.eml": f"Subject: a\nContent-Type: text/plain; charset=utf-8\n\n{SECRET}".encode(),
    "a.parquet": parquet(),
}


def mutated(data, dice):
    if data.startswith(b"PK") and dice.random() < 0.7:  # or few would get past the checksum
        parts = members(data)
        name = dice.choice(sorted(parts))
        return made.zipped(parts | {name: mutated(parts[name], dice)})
    for _ in range(dice.randint(1, 3)):
        tokens = list(re.finditer(rb'(?s)"[^"]*"|\w+|.', data))
        if not tokens:
            break
        start, end = dice.choice(tokens).span()
        piece = dice.choice([b"", dice.choice(PIECES), dice.choice(tokens)[0], dice.randbytes(1)])
        data = data[:start] + piece * dice.choice([1, 1, 1, 300]) + data[end:]
    return data


@pytest.mark.parametrize("name", SEEDS)
def test_a_mutated_file_gives_text_or_a_cause(name):
    dice = random.Random(name)
    for _ in range(ROUNDS):
        data = mutated(SEEDS[name], dice)
        documents, problems = made.read(data, name)
        assert documents or problems, data
        for document in documents:
            about = (document.id, document.title, document.patient, document.date, document.status)
            assert all(isinstance(each, str | None) for each in (document.text, *about)), data
            dumps(document.columns).encode()
        if name.endswith((".txt", ".csv", ".tsv", ".jsonl", ".html")):  # no parser was surprised
            assert "Error)" not in " ".join(problems), data
        # Only a list of columns, or a resource's id or type, may repeat a word of the file.
        told = [each for each in problems if not re.search(r"--column|/|not notes", each)]
        assert SECRET not in " ".join(told), data


def test_a_mutated_glossary_gives_entries_or_a_cause(tmp_path):
    dice, path = random.Random(0), tmp_path / "terms.csv"
    for _ in range(ROUNDS):
        path.write_bytes(mutated(b'term,wording,level,format\n"a; b",c,2,1\nd,e,,\n', dice))
        with suppress(medlens.MedlensError):
            assert all(
                each.terms and each.level in (1, 2, 3) for each in medlens.read_glossary(path)
            )
