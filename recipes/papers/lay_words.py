"""The lay-words paper's results, on the public data.

python recipes/papers/lay_words.py CORPORA GOLD [--cache DIR] [--tune]
"""

import json
import random
import re
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, fields, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np

from medlens import Document, Explainer, read
from medlens.evaluation.lay_words import WORD, agrees, by_word, evaluate
from medlens.papers.lay_words.candidates import SPACE, ordered
from medlens.papers.lay_words.ranker import Ranker
from medlens.papers.lay_words.rules import (
    SHOWN,
    SIMILARITY_SCALE,
    TUNED,
    Candidate,
    Constants,
    Frequency,
    Rules,
)
from medlens.training.ranker import train_ranker
from medlens.training.space import train_space

CLINICAL = ("mtsamples", "aci-notes")
GENERAL = ("medquad", "medlineplus", "books", "meqsum", "osce", "primock57", "mts-dialog")
SETS = {"discharge": "Discharge summaries", "laymaker": "Laymaker", "jebs": "JEBS"}
PAPER = ("The paper", "Its own, in Finnish", 944, "34.6%", "20.9%", "44.5%", "22.8%", "99.4%")

# Every constant alike, as one might set them with nothing to tune on.
UNTUNED = Constants(*[10] * len(fields(Constants)))
POINTS = (1, 2, 5, 10, 20, 40)  # never none, so that each of the paper's rules takes part
THRESHOLDS = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500)
OF_DIFFICULTY = ("rare_in_general", "jargon_ratio", "short_jargon_ratio")


class Case(NamedTuple):
    """A glossary term where a note first uses it, with the space's neighbours for it."""

    word: str
    neighbours: list[tuple[str, float, Frequency]]
    right: set[str]  # those that agree with the glossary
    held_out: bool

    def shown(self, constants: Constants, ranker: Ranker | None = None) -> list[Candidate]:
        scored = (
            Candidate(text, SPACE, 0, constants.score(self.word, text, cosine, frequency))
            for text, cosine, frequency in self.neighbours
        )
        return ordered(scored, ranker)[:SHOWN]

    def hits(self, constants: Constants, ranker: Ranker | None = None) -> tuple[bool, bool]:
        """Whether the first candidate is right, and whether any is."""
        shown = self.shown(constants, ranker) if self.right else []
        right = [each.text in self.right for each in shown]
        return any(right[:1]), any(right)


def report(corpora: Path, gold: Path, cache: Path) -> str:
    """Table 1 and the ranker's table, as Markdown. The space is trained once, into `cache`."""
    explainer = load(corpora, cache)
    return f"{table_1(explainer, gold)}\n\n{ranker_table(list(cases(explainer, corpora)))}\n"


def load(corpora: Path, cache: Path) -> Explainer:
    if not (folder := cache / "space").exists():
        train_space(documents(corpora, CLINICAL), documents(corpora, GENERAL), folder)
    return Explainer.load(folder, names=names(corpora))


def documents(corpora: Path, files: Iterable[str]) -> Iterator[Document]:
    return chain.from_iterable(read(corpora / f"{name}.jsonl") for name in files)


def names(corpora: Path) -> set[str]:
    """The words that follow a title, and are never written in lower case."""
    text = " ".join(each.text for each in documents(corpora, (*CLINICAL, "books")))
    titled = set(re.findall(r"\b(?:Dr|Mr|Mrs|Ms|Miss)\.? ([A-Z][a-z]+)", text))
    return set(map(str.lower, titled)) - set(WORD.findall(text))


def table_1(explainer: Explainer, gold: Path) -> str:
    rows: list[tuple[object, ...]] = [PAPER]
    for name, title in SETS.items():
        lines = (gold / f"explain-{name}.jsonl").read_bytes().splitlines()
        figures = evaluate(map(json.loads, lines), explainer)
        for method, it in (("The paper's method", figures["space"]), ("Shipped glossary", figures)):
            classes = (it["top1"], it["top10"] - it["top1"], 1 - it["top10"])
            shares = (*classes, it["precision"], it["not_difficult"])
            rows.append((method, title, it["terms"], *(f"{share:.1%}" for share in shares)))
    head = ("System", "Texts", "Terms", "Class 1: first", "Class 2: 2 to 10", "Class 3: other")
    return markdown((*head, '"Difficult" right', '"Not difficult" right'), rows)


def cases(explainer: Explainer, corpora: Path) -> Iterator[Case]:
    """The glossary stands in for reviewers, so it offers no candidates of its own."""
    plain = replace(TUNED, close_reward=0, far_penalty=0)  # leaves the cosine to be read off
    bare = Explainer(suggester=replace(explainer.suggester, constants=plain))
    space, seen = explainer.suggester.space, set()
    for document in documents(corpora, CLINICAL):
        page = bare.page(document.text, language="en")
        for term in page.difficult().terms:
            word, wordings = term.text.lower(), [each.text for each in term.suggestions]
            if word in seen or not wordings or term.suggestions[0].source != "glossary":
                continue
            seen.add(word)
            neighbours = [
                (each.text, each.rules.similarity / SIMILARITY_SCALE, space.frequency([each.text]))
                for each in page.scored(term._replace(suggestions=()))
            ]
            wanted = [*wordings, *filter(None, [term.expansion])]
            right = {text for text, _, _ in neighbours if agrees(text, word, wanted)}
            if neighbours:
                # By wording, so that a term's plural and its variants fall on the same side.
                yield Case(word, neighbours, right, held_out=crc32(wordings[0].encode()) % 2 == 1)


def ranker_table(everything: list[Case]) -> str:
    """A simulated reviewer picks at random among the right ones of the ten that are shown."""
    held_out, rows, chance = [case for case in everything if case.held_out], [], random.Random(0)
    for title, constants in (("Tuned", TUNED), ("Untuned", UNTUNED)):
        choices = []
        for case in everything:
            shown = [] if case.held_out or not case.right else case.shown(constants)
            if right := [each.text for each in shown if each.text in case.right]:
                choices.append((shown, chance.choice(right)))
        ranker = train_ranker(choices)
        before, after = (
            np.array([case.hits(constants, each) for case in held_out], int)
            for each in (None, ranker)
        )
        gain = (after - before)[:, 0]
        margin = 1.96 * gain.std() / len(gain) ** 0.5
        changes = [f"{a:.1%} → {b:.1%}" for a, b in zip(before.mean(0), after.mean(0), strict=True)]
        weights = ", ".join(f"{weight:.2f}" for weight in ranker.weights[: len(Rules._fields)])
        interval = f"{100 * gain.mean():+.1f} ± {100 * margin:.1f}"
        rows.append((title, len(choices), len(held_out), changes[0], interval, changes[1], weights))
    head = ("Constants", "Choices", "Held-out terms", "Top 1: rules → ranker", "Gain, 95% interval")
    return markdown((*head, "Top 10: rules → ranker", "Weights of the five rules"), rows)


def tune(explainer: Explainer, corpora: Path) -> Constants:
    """On the glossary, never the gold sets: terms that are not held out, and what it flags."""
    learning = [case for case in cases(explainer, corpora) if case.right and not case.held_out]
    flagged: Counter[tuple[str, bool]] = Counter()
    for document in documents(corpora, CLINICAL):
        marks = by_word(document.text, explainer.explain(document.text, language="en").terms)
        flagged.update(zip(WORD.findall(document.text.lower()), map(bool, marks), strict=True))
    frequencies = {word: explainer.suggester.space.frequency([word]) for word, _ in flagged}

    def ranking(constants: Constants) -> float:
        return sum(sum(case.hits(constants)) for case in learning)

    def f1(constants: Constants) -> float:
        both = either = 0
        for (word, hard), count in flagged.items():
            flag = constants.is_difficult(word, frequencies[word])
            both, either = both + 2 * count * (hard and flag), either + count * (hard + flag)
        return both / either

    of_ranking = [name for name in asdict(UNTUNED) if name not in OF_DIFFICULTY]
    return climb(climb(UNTUNED, of_ranking, ranking), OF_DIFFICULTY, f1)


def climb(best: Constants, which: Iterable[str], merit: Callable[[Constants], float]) -> Constants:
    """Sets one constant at a time to its best value, until none changes."""
    merit, before = lru_cache(None)(merit), None
    while best != before:
        before = best
        for name in which:
            values = POINTS if name.endswith(("reward", "penalty")) else THRESHOLDS
            best = max([best, *(replace(best, **{name: value}) for value in values)], key=merit)
    return best


def markdown(head: tuple[str, ...], rows: list[tuple[object, ...]]) -> str:
    lines = (" | ".join(map(str, row)) for row in (head, ["---"] * len(head), *rows))
    return "\n".join(f"| {line} |" for line in lines)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--cache", type=Path, default=Path("build/papers"))
    parser.add_argument("--tune", action="store_true", help="print the constants for rules.py")
    given = parser.parse_args()
    if given.tune:
        print(tune(load(given.corpora, given.cache), given.corpora))
    else:
        print(report(given.corpora, given.gold, given.cache))
