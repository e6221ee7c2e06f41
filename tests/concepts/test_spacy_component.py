import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin

import medlens


@pytest.fixture(scope="module")
def nlp():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    EntryPoint("medlens", project["entry-points"]["spacy_factories"]["medlens"], "").load()
    pipeline = spacy.blank("en")
    pipeline.add_pipe("medlens")
    return pipeline


def test_it_gives_highlights_findings_and_alerts(nlp):
    text = "I have had crushing chest pain for an hour, but no fever."
    doc = nlp(text)
    assert [(span.text, span.label_) for span in doc.spans["medlens"]] == [
        (span.text, span.category) for span in medlens.highlight(text).spans
    ]
    findings = doc.spans["medlens_findings"]
    statuses = {
        s.kb_id_: r["status"] for s, r in zip(findings, findings.attrs["results"], strict=True)
    }
    assert statuses == {"fever": "absent", "chest pain": "present"}
    assert [span.label_ for span in doc.spans["medlens_alerts"]] == ["heart"]


def test_a_span_inside_a_token_takes_the_token_and_keeps_its_offsets(nlp):
    doc = nlp(Doc(nlp.vocab, words=["I", "have", "fever+headache"]))
    group = doc.spans["medlens"]
    assert {span.text for span in group} == {"fever+headache"}
    assert [doc.text[r["start"] : r["end"]] for r in group.attrs["results"]] == [
        span.text for span in medlens.highlight(doc.text).spans
    ]


def test_docs_and_the_pipeline_can_be_saved(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    docs = list(spacy.load(tmp_path).pipe(["", "I have a headache"]))
    empty, doc = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(nlp.vocab)
    assert not empty.spans["medlens"]
    assert doc.spans["medlens_findings"].attrs["results"][0]["concept"]["icd10"] == "R51.9"
