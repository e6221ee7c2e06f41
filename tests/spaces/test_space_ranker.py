import json
import random

import numpy as np
import pytest
from space_samples import english_space

from medlens import Entry, Explainer, MedlensError
from medlens.cli import main
from medlens.papers.lay_words.ranker import Ranker
from medlens.papers.lay_words.rules import Candidate, Rules
from medlens.training.ranker import first_is_chosen, train_ranker

TASTE = (1, -2, 0, 3, 1)  # reviewers who like short, common words


def choices(count, seed):
    chance = random.Random(seed)
    for _ in range(count):
        points = [Rules(*(chance.uniform(-20, 20) for _ in TASTE)) for _ in range(10)]
        shown = [Candidate(f"w{n}", "space", sum(each), each) for n, each in enumerate(points)]
        odds = [np.exp(np.dot(TASTE, each) / 20) for each in points]
        yield shown, chance.choices(shown, odds)[0].text


def test_it_finds_the_reviewers_weights_and_beats_the_rules_on_new_terms():
    ranker, new = train_ranker(choices(1000, seed=1)), list(choices(300, seed=2))
    assert ranker.weights[:5] == pytest.approx(TASTE, abs=0.25)
    assert first_is_chosen(new, ranker) > first_is_chosen(new) + 0.2


def test_choices_of_the_glossarys_first_wording_are_not_put_down_to_the_rules():
    glossary = Candidate("high blood pressure", "glossary", 0, Rules(40, 10, 10, 0, 0), place=0)
    neighbour = Candidate("hypotension", "space", 0, Rules(120, 0, 10, 0, 0))
    ranker = train_ranker([([glossary, neighbour], glossary.text)] * 50)
    assert ranker.weights[0] > 0


def test_it_can_prefer_a_glossarys_second_wording():
    entries = [Entry(("dyspnea",), ("breathless", "winded"))]
    shown = Explainer(entries).candidates("dyspnea", 0).candidates
    made = [(shown, "winded")] * 30
    assert (first_is_chosen(made), first_is_chosen(made, train_ranker(made))) == (0, 1)


def test_typed_wordings_and_lone_candidates_teach_nothing():
    made = list(choices(9, seed=0))
    shown = made[0][0]
    with pytest.raises(MedlensError, match="needs 10 choices among several candidates, not 9"):
        train_ranker([*made, (shown, "typed"), (shown[:1], "w0"), ([], "typed")])


def test_a_saved_ranker_orders_the_candidates_but_not_what_patients_see(tmp_path, capsys):
    space, ranker = english_space(tmp_path / "space"), Ranker((-1, 0, 0, 0, 0, -1000, 0))
    ranker.save(tmp_path / "ranker")
    assert Ranker.load(tmp_path / "ranker") == ranker
    ranked = Explainer.load(space, ranker=tmp_path / "ranker")
    assert ranked.explain("dyspnea") == Explainer().explain("dyspnea")

    arguments = f"--space {space} --ranker {tmp_path / 'ranker'} --format json --text dyspnea"
    assert main(["explain", "--candidates", *arguments.split()]) == 0
    shown = json.loads(capsys.readouterr().out)["terms"][0]["candidates"]
    assert shown[0]["source"] == "glossary"
    farthest = next(each for each in shown if each["source"] == "space")
    assert (farthest["text"], farthest["score"]) == ("fillera", -farthest["rules"]["similarity"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"format": 1, "weights": [1]}', "damaged"), ('{"format": 2}', "upgrade medlens")],
)
def test_a_ranker_that_cannot_be_used_is_refused(tmp_path, content, cause):
    (tmp_path / "ranker.json").write_text(content)
    with pytest.raises(MedlensError, match=cause):
        Explainer.load(ranker=tmp_path)
