import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import medlens
from medlens.text.tokens import normalize, tokenize

PROSE = (
    "I have never had a seizure, and I am not allergic to penicillin. The scan was negative for "
    "pneumonia and pulmonary embolism, but my daughter doesn't think that the cough has improved "
    "since we started the antibiotics last week."
)


def forms(text):
    return list(map(normalize, tokenize(text).texts))


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize("quote", ["", "> ", ">> ", "> > "])
def test_wrapping_and_quoting_change_no_token(case, quote):
    for width in range(34, 100, 3):
        for end in ("\n", "\r\n", " \n"):
            lines = textwrap.wrap(case(PROSE), width)
            assert forms(end.join(quote + line for line in lines)) == forms(PROSE), width


@pytest.mark.parametrize("case", [str, str.upper])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("nev-\ner had", "never had"),
        ("> with-\r\n>   out pain", "without pain"),
        ("ab\xad\ndomen", "abdomen"),
        ("non-\nmalignant", "non-malignant"),
        ("pain-\nfree", "pain-free"),
        ("5-\n10 mg", "5-10 mg"),
        ("I am not\nallergic", "I am not allergic"),
        ("allergic to\nPenicillin", "allergic to Penicillin"),
        ("don&#39;t, can&amp;#x27;t, won&rsquo;t", "don't, can't, won't"),
        ("no&nbsp;fever &lt;38 caf&eacute;", "no fever <38 café"),
        ("don t, isn ' t, do n't, haven\ufffdt", "don't, isn't, don't, haven't"),
    ],
)
def test_a_repair(case, typed, meant):
    assert forms(case(typed)) == forms(meant)


@pytest.mark.parametrize(
    "text",
    [
        "No fever\nCough for three days",
        "no fever since monday\nbad cough at night\nsore throat",
        "Smoker: never\nalcohol most days",
        "Fever: no\nchest pain",
        "I take vitamin A\nCough since Monday",
        "I have no\n\nchest pain",
        "> do you have a\nrash on my arm",
        "Allergic to\n- latex",
        "Fever-\nCough+",
    ],
)
def test_a_line_that_was_ended_on_purpose_stays_ended(text):
    assert "\n" in forms(text)


def test_what_only_looks_like_typography_is_kept():
    assert forms("eGFR\n> 60\n>90") == ["egfr", "\n", ">", "60", "\n", ">", "90"]
    assert forms("can T cells") == ["can", "t", "cells"]
    assert forms("D&C; R&D;") == ["d", "&", "c", ";", "r", "&", "d", ";"]


PIECES = [
    "no",
    "don",
    "t",
    "A",
    "5",
    ".",
    "-",
    "\n",
    "\r",
    ">",
    " ",
    "&#39;",
    "&lt;",
    "\xad",
    "\u2063",
]


@settings(deadline=None)
@given(
    st.lists(st.sampled_from([*PIECES, "&#10;", "&#8291;", "|", "☒", "[ ]", "Yes"])).map("".join)
)
def test_offsets_stay_in_order_within_the_input(text):
    tokens = tokenize(text)
    edges = [edge for pair in zip(tokens.starts, tokens.ends, strict=True) for edge in pair]
    assert all(tokens.texts) and [0, *edges, len(text)] == sorted([0, *edges, len(text)])
    assert all(text[span.start : span.end] == span.text for span in medlens.highlight(text).spans)


def test_both_jobs_point_into_the_untouched_input():
    (span,) = medlens.highlight("> I have nev-\n> er had a sei-\n> zure").spans
    assert (span.text, span.status, span.cue.text) == ("sei-\n> zure", "absent", "nev-\n> er")
    (term,) = medlens.explain("IT IS NON-\nMALIGNANT").terms
    assert (term.text, term.suggestions[0].text) == ("NON-\nMALIGNANT", "not cancer")
