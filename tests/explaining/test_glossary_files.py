"""Rules that every line of the shipped glossaries keeps."""

import re
from collections import Counter
from pathlib import Path

import pytest

import medlens
from medlens.explaining.glossary import lines_of, tables_of
from medlens.explaining.language import languages
from medlens.explaining.senses import SenseModel

ENGLISH = languages()["en"]
# Names of body parts, illnesses and treatments that have no plainer name.
NO_PLAINER_NAME = set(Path(__file__).with_name("no_plainer_name.txt").read_text().splitlines())


def lines(code="en", table="*"):
    paths = [path for path in tables_of(languages()[code]) if path.match(f"{table}.txt")]
    return [line for path in paths for line in lines_of(path)]


AMBIGUOUS = {term for line in lines(table="senses") for term in line.entry().terms}


def wordings_by_term():
    plain = (line.entry() for line in lines() if "sense" not in line.header)
    return {term.lower(): entry.wordings for entry in plain for term in entry.terms}


def hard_words(wording):
    """The words of a wording that medlens itself would explain."""
    terms = medlens.explain(wording, language="en").terms
    keys = [ENGLISH.key(term.text) for term in terms]
    words = [word for key in keys if not has_no_plainer_name(key) for word in key.split()]
    return [word for word in words if not has_no_plainer_name(word) and is_hard(word)]


def has_no_plainer_name(key):
    return not NO_PLAINER_NAME.isdisjoint([key, *ENGLISH.base_forms(key)])


def is_hard(word):
    """An everyday word with several senses, such as "drain", is not."""
    if word in ENGLISH.everyday and not AMBIGUOUS.isdisjoint([word, *ENGLISH.base_forms(word)]):
        return False
    return bool(medlens.explain(word, language="en").terms)


@pytest.mark.parametrize(
    ("code", "table", "fewest"),
    [("en", "*", 10_000), ("en", "drugs", 1200), ("en", "abbreviations", 1200), ("fi", "*", 1000)],
)
def test_size(code, table, fewest):
    assert len(lines(code, table)) >= fewest


@pytest.mark.parametrize("code", languages())
def test_every_line_is_whole_and_its_first_wording_short(code):
    for line in lines(code):
        entry = line.entry()
        assert line.text.count("|") < len(line.header), line.text
        assert entry.terms and entry.level in (1, 2, 3), line.text
        assert entry.wordings or "sense" in line.header, line.text
        assert all(len(first.split()) <= 8 for first in entry.wordings[:1]), line.text
        assert entry.expansion or "full form" not in line.header, line.text


@pytest.mark.parametrize("code", languages())
def test_no_duplicate_key(code):
    key, plain, senses = languages()[code].key, Counter(), Counter()
    for line in lines(code):
        entry = line.entry()
        if "sense" in line.header:
            senses.update((term, entry.expansion) for term in entry.terms)
        else:
            plain.update(map(key, entry.terms))
    plain.update({key(term) for term, _ in senses})
    assert [name for name, count in (plain + senses).items() if count > 1] == []


def test_a_term_is_in_the_table_of_its_first_letter():
    for path in ENGLISH.folder.glob("terms/?.txt"):
        terms = [line.entry().terms[0] for line in lines_of(path)]
        assert [term for term in terms if ENGLISH.key(term)[0] != path.stem] == []


def test_no_hard_word_inside_a_wording():
    wordings = {wording for line in lines() for wording in line.entry().wordings}
    assert {wording: hard for wording in wordings if (hard := hard_words(wording))} == {}


def test_no_advice_or_prognosis():
    banned = re.compile(r"\b(?:you should|don't worry|nothing to worry|see a doctor|incurable)\b")
    assert [line.text for line in lines() if banned.search(line.text.lower())] == []


HIGH = r"\b(?:high|higher|too (?:much|many|fast)|overactive|extra|raised|increased|excess|fast)\b"
LOW = r"\b(?:low|too (?:little|few|slow)|underactive|reduced|decreased|slow)\b"


@pytest.mark.parametrize(
    ("prefix", "own", "opposite"),
    [("hyper", HIGH, LOW), ("hypo", LOW, HIGH), ("tachy", HIGH, LOW), ("brady", LOW, HIGH)],
)
def test_a_prefix_is_never_worded_as_its_opposite(prefix, own, opposite):
    firsts = {t: w[0] for t, w in wordings_by_term().items() if re.fullmatch(prefix + r"\w+", t)}
    assert firsts
    reversed_ = {t for t, w in firsts.items() if re.search(opposite, w) and not re.search(own, w)}
    assert reversed_ == set()


@pytest.mark.parametrize(
    ("one", "other"),
    [("hyper", "hypo"), ("ectomy", "otomy"), ("ostomy", "otomy"), ("benign", "malignant")],
)
def test_opposite_pairs_share_no_wording(one, other):
    wordings = wordings_by_term()
    pairs = [(t, t.replace(one, other)) for t in wordings if one in t]
    pairs = [(a, b) for a, b in pairs if b in wordings and "trache" not in a]  # used as synonyms
    assert pairs
    assert [(a, b) for a, b in pairs if set(wordings[a]) & set(wordings[b])] == []


def test_an_ectomy_removes():
    removes = re.compile(r"remov|\b(?:out|off|away)\b|cut|scrap|shav|trim|clear")
    ectomies = {t: w[0] for t, w in wordings_by_term().items() if re.fullmatch(r"\w+ectomy", t)}
    assert {t: w for t, w in ectomies.items() if not removes.search(w)} == {}


def test_cancer_status():
    denied = re.compile(r"\b(?:not|no|without) (?:\w+ )?cancer|non-?cancer")
    for term, (first, *_) in wordings_by_term().items():
        if term.startswith("benign") and "cancer" in first:
            assert denied.search(first), term
        if re.search(r"(?:carcinoma|sarcoma)$|^malignan(?:t|cy)$", term):
            is_denial = re.match(r"(?:no|not|negative for|.*free of|uninvolved by) ", term)
            assert re.search("cancer|no tumor", first), term
            assert bool(is_denial) == bool(re.match("no ", first) or denied.search(first)), term


def test_negative_is_not_a_verdict():
    (term,) = medlens.explain("The strep test was negative.").terms[-1:]
    assert term.text == "negative"
    assert not any("normal" in suggestion.text for suggestion in term.suggestions)


def test_the_sense_model_knows_every_sense():
    model = SenseModel(ENGLISH)
    entries = [line.entry() for line in lines(table="senses")]
    assert [entry for entry in entries if not model.weights(entry.terms[0], entry.expansion)] == []
