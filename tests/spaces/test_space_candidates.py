import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from space_samples import english_space, write_space

from medlens import Entry, Explainer, MedlensError
from medlens.cli import main
from medlens.papers.lay_words.rules import TUNED, Frequency
from medlens.papers.lay_words.space import Space

GLOSSARY = [Entry(("dyspnea",), ("short of breath", "walking"))]
NOTE = "Some dyspnea when walking."


@pytest.fixture
def space(tmp_path):
    return english_space(tmp_path / "space")


def unit(vector):
    return np.array(vector) / np.linalg.norm(vector)


def points(word, candidate, similarity=None, frequency=(0, 0)):
    return TUNED.score(word, candidate, similarity, Frequency(*frequency))


def test_the_query_adds_the_context_and_the_document(tmp_path):
    counts = dict(zip("abcdef", [9, 99, 999, 9, 99, 999], strict=True))
    words = {word: (np.eye(6)[n], counts[word], 0) for n, word in enumerate(counts)}
    space = Space(write_space(tmp_path / "space", words))
    text = ["a", "b", "c", "unknown", "d", "e", "f", "f"]
    document = unit([3, 2, 1, 3, 2, 2 * 1])  # log10 of 10,000 documents over those with the word
    context = unit([0, 0.25, 0.5, 0, 1, 0.5 + 0.25])
    wanted = unit(np.eye(6)[3] + 0.3 * context + 0.3 * document)
    assert space.query(text, range(4, 5), space.vector(text)) == pytest.approx(wanted, abs=1e-6)
    assert space.query(text, range(3, 5), space.vector(text)) is None


def test_thirty_neighbours_come_from_each_corpus(tmp_path):
    words = {f"clinical{n}": ([100, n], 10, 0) for n in range(50)}
    words |= {f"general{n}": ([1, n], 0, 10) for n in range(50)}
    found = Space(write_space(tmp_path / "space", words)).neighbours(unit([1, 0]), ["clinical0"])
    assert set(found) == {f"clinical{n + 1}" for n in range(30)} | {
        f"general{n}" for n in range(30)
    }


def test_similarity_rule():
    assert points("a", "b", 0.7).similarity == 105 + TUNED.close_reward
    assert points("a", "b", 0.6).similarity == 90
    assert points("a", "b", 0.5).similarity == 75 - TUNED.far_penalty
    assert points("a", "b").similarity == 0


def test_length_rule():
    shorter, same, longer = (points("edema", each).length for each in ("bump", "lumps", "swelling"))
    assert shorter < 0 < same < longer


def test_character_rule():
    assert points("hb", "blood count").characters == TUNED.letters_reward
    assert points("hb", "हीमोग्लोबिन").characters == TUNED.letters_reward
    assert points("hb", "9.3").characters == -TUNED.other_characters_penalty
    assert points("b12", "k2").characters == 0
    assert points("b12", "vitamin").characters == (
        TUNED.letters_reward - TUNED.other_characters_penalty
    )


def test_frequency_rule():
    assert (
        points("a", "b", None, (TUNED.common_in_clinical, TUNED.common_in_general)).frequency == 0
    )
    assert points("a", "b", None, (1e4, 0)).frequency == TUNED.clinical_reward
    assert points("a", "b", None, (0, 1e4)).frequency == TUNED.general_reward


def test_abbreviation_rule():
    candidates = ("krt", "urea", "kalium", "kroppa", "kreatiniini")
    short, *others = (points("krea", each).abbreviation for each in candidates)
    assert short == -TUNED.short_penalty
    assert others == [letters * TUNED.matched_letter_reward for letters in range(4)]
    assert points("hypertension", "hypotension").abbreviation == 0


def test_difficulty():
    assert TUNED.is_difficult("dyspnea", Frequency(0, 0))
    assert TUNED.is_difficult("hb", Frequency(1e6, 1e3))
    assert not TUNED.is_difficult("pain", Frequency(1e3, 1e3))
    assert not TUNED.is_difficult("152/98", Frequency(0, 0))


def test_glossary_wordings_come_first_and_every_candidate_shows_its_points(space):
    shortlist = Explainer.load(space, glossary=GLOSSARY).candidates(NOTE, 7)
    assert shortlist[:4] == (5, 12, "dyspnea", True)
    first, second, *others = shortlist.candidates
    assert [each[:2] for each in (first, second, others[0])] == [
        ("short of breath", "clinic"),
        ("walking", "clinic"),
        ("zorbing", "space"),
    ]
    assert second.rules.similarity > 0 == first.rules.similarity
    assert len(others) == 8
    assert not {"dyspnea", "walking"} & {each.text for each in others}
    assert [each.score for each in others] == sorted((each.score for each in others), reverse=True)
    assert all(each.score == pytest.approx(sum(each.rules)) for each in shortlist.candidates)


def test_any_word_can_be_clicked(space):
    explainer = Explainer.load(space)
    easy = explainer.candidates(NOTE, NOTE.index("ing"))
    assert (easy.text, easy.difficult, easy.candidates[0].text) == ("walking", False, "strolling")
    assert explainer.candidates(NOTE, 0) == (0, 4, "Some", False, ())
    assert explainer.candidates(NOTE, 4) is None
    assert explainer.candidates("", 0) is None
    with pytest.raises(MedlensError, match="outside the text"):
        explainer.candidates(NOTE, 99)


def test_each_sense_of_an_undecided_abbreviation_is_a_candidate():
    senses = [Entry(("QZX",), (lay,), full) for lay, full in (("one", "qa"), ("other", "qb"))]
    candidates = Explainer(senses).candidates("QZX", 0).candidates
    assert [(each.text, each.expansion) for each in candidates] == [("one", "qa"), ("other", "qb")]


@pytest.mark.parametrize("language", ["en", "sv"])
def test_a_name_is_neither_difficult_nor_a_candidate(space, language):
    def review(**names):
        page = Explainer.load(space, **names).page("quillfeather's dyspnea", language=language)
        terms = page.difficult().terms
        return {each.text for each in (*terms, *page.shortlist(terms[-1]).candidates)}

    assert review() - review(names=["Ada Quillfeather", "Zorbing"]) == {"quillfeather's", "zorbing"}


def test_other_constants_give_other_points(space):
    suggester = Explainer.load(space).suggester
    other = replace(suggester, constants=replace(TUNED, general_reward=1000))
    assert Explainer(suggester=other).candidates("walking", 0).candidates[0].score > 1000


@pytest.mark.parametrize("view", ["terminal", "json", "html"])
def test_a_space_shows_only_with_candidates(space, capsys, view):
    def printed(*extra):
        assert main(["explain", "--text", NOTE, "--format", view, *extra]) == 0
        return capsys.readouterr().out

    assert printed("--space", str(space)) == printed()
    reviewed = printed("--space", str(space), "--candidates")
    assert "zorbing" in reviewed
    assert "abbreviation" in reviewed
    assert {"terminal": "\x1b", "json": "\x1b", "html": "<b>&"}[view] not in reviewed


def test_json_keeps_candidates_apart_from_suggestions(space, capsys):
    arguments = ["--text", "Dyspnea, walking", "--language", "sv", "--format", "json"]
    assert main(["explain", "--space", str(space), "--candidates", *arguments]) == 0
    [term] = json.loads(capsys.readouterr().out)["terms"]
    assert (term["text"], term["suggestions"], len(term["candidates"])) == ("Dyspnea", [], 10)
    assert term["candidates"][0]["rules"]["similarity"] > 100


def test_look_up_never_gives_a_spaces_word(space):
    assert Explainer.load(space).look_up(NOTE, 20) == Explainer().look_up(NOTE, 20)


@pytest.mark.parametrize("name", ["words.json", "vectors.npy", "counts.npy", "space.json"])
@pytest.mark.parametrize("content", [b"", b"[]", b'{"format": 1}', b"\x80\x04N."])
def test_a_damaged_space_is_refused(space, name, content):
    (space / name).write_bytes(content)
    with pytest.raises(MedlensError, match="damaged"):
        Explainer.load(space)


def test_a_newer_space_is_refused(space):
    (space / "space.json").write_text('{"format": 2}')
    with pytest.raises(MedlensError, match="upgrade medlens"):
        Explainer.load(space)


def test_only_a_space_needs_numpy_and_it_needs_nothing_else(space):
    script = f"""
import sys, medlens
medlens.Explainer.load().candidates("dyspnea", 0)
assert "numpy" not in sys.modules
medlens.Explainer.load({str(space)!r}).candidates("dyspnea", 0)
assert not {{"gensim", "scipy", "torch"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
