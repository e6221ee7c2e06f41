"""The supervised ranker of the lay-words paper's section 2.3."""

from collections.abc import Iterable, Sequence

import numpy as np

from medlens.errors import MedlensError
from medlens.papers.lay_words.candidates import ordered
from medlens.papers.lay_words.ranker import FEATURES, Ranker, features
from medlens.papers.lay_words.rules import Candidate, Rules

FEWEST_CHOICES = 10

_POINTS = 20  # this many more make a candidate e times as likely to be chosen
# The order without a ranker: the rules' sum, with the glossary's wordings first and as it has them.
_START = np.array([*[1.0] * len(Rules._fields), 100, -50])
_SPREAD = np.array([*[1.0] * len(Rules._fields), 100, 50])  # how far a weight is expected to move
_STEPS = 100


# What was shown, and the wording that was chosen. One that was not shown teaches nothing.
Choice = tuple[Sequence[Candidate], str]


def train_ranker(choices: Iterable[Choice]) -> Ranker:
    """The weights under which the choices are likeliest, in a softmax over each one's candidates.

    They are drawn towards the order without a ranker, so that a few choices change it little.
    """
    tables = [
        np.array([features(each) for each in candidates]) - features(chosen)
        for candidates, text in choices
        if len(candidates) > 1
        and (chosen := next((each for each in candidates if each.text == text), None))
    ]
    if len(tables) < FEWEST_CHOICES:
        raise MedlensError(
            f"a ranker needs {FEWEST_CHOICES} choices among several candidates, not {len(tables)}"
        )
    # Each row is a candidate less the chosen one, in units where the pull on each weight is alike.
    rows = np.concatenate(tables) * _SPREAD / _POINTS
    sizes = [len(table) for table in tables]
    firsts, start = np.cumsum([0, *sizes[:-1]]), _START / _SPREAD

    def surprises(weights: np.ndarray) -> np.ndarray:
        return np.asarray(np.logaddexp.reduceat(rows @ weights, firsts))

    def loss(weights: np.ndarray) -> float:
        return float(surprises(weights).sum() + ((weights - start) ** 2).sum() / 2)

    weights = start
    for _ in range(_STEPS):  # Newton's method, with a step that is halved until it helps
        weighed = rows * np.exp(rows @ weights - np.repeat(surprises(weights), sizes))[:, None]
        means = np.add.reduceat(weighed, firsts)
        curvature = rows.T @ weighed - means.T @ means + np.eye(len(FEATURES))
        step = np.linalg.solve(curvature, means.sum(axis=0) + weights - start)
        while loss(weights - step) > loss(weights):
            step /= 2
        weights = weights - step
        if abs(step).max() < 1e-6:
            break
    return Ranker(tuple((weights * _SPREAD).round(4).tolist()))


def first_is_chosen(choices: Iterable[Choice], ranker: Ranker | None = None) -> float:
    """The share of choices whose wording comes first: by a ranker, or else by the rules alone."""
    hits = [
        any(first.text == text for first in ordered(candidates, ranker)[:1])
        for candidates, text in choices
    ]
    return sum(hits) / max(1, len(hits))
