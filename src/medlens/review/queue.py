"""Which document a reviewer is offered next.

Notes for lay words go by the terms that they would settle. Texts for highlights go in random order:
of those that benchmarks/active_learning.py tries, no other saves a quarter of the words labelled.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from threading import Lock
from typing import NamedTuple

from medlens.explainer import Explainer
from medlens.highlighter import Highlighter
from medlens.review import records
from medlens.review.database import Database
from medlens.review.desk import TAKEN, WAITING, Desk
from medlens.review.records import Job, Spans, Stored
from medlens.text.labels import Label
from medlens.text.language import ENGLISH

# The next is the best of a random sample of at most this much, so that nobody waits long for it.
MOST_DOCUMENTS, MOST_CHARACTERS = 3000, 1_500_000
EXPLAINED = 0.1  # what checking a term's wording is worth, against giving one to a term with none
LENGTH_COST = 0.75  # a document's worth is divided by its length to this power


class Lesson(NamedTuple):
    """What a document could teach."""

    doubts: Mapping[str, float]  # for each of its terms, from 0 to 1
    words: int


def term_lesson(text: str, explainer: Explainer) -> Lesson:
    note = explainer.page(text).difficult()
    glossary = explainer.lexicon(note.language if note.supported else ENGLISH).glossary
    keys = ((glossary.language.key(term.text), term.suggestions) for term in note.terms)
    doubts = {glossary.base_key(key) or key: EXPLAINED if worded else 1 for key, worded in keys}
    return Lesson(doubts, len(text.split()))


def in_order(pool: Mapping[int, Lesson], seen: Mapping[str, int]) -> Iterator[int]:
    """The best first: full of what is in doubt, is frequent in the pool, and has been seen least.

    What each one holds counts as seen for those after it, so that they are not all alike.
    """
    left, seen = dict(pool), Counter(seen)
    holders = Counter(item for lesson in pool.values() for item in lesson.doubts)
    worth = {item: math.log1p(count) / (1 + seen[item]) for item, count in holders.items()}

    def value(number: int) -> float:
        doubts, words = left[number]
        total = sum([doubt * worth[item] for item, doubt in doubts.items()])
        return total / math.pow(1 + words, LENGTH_COST)

    while left:
        yield (best := max(left, key=value))
        for item in left.pop(best).doubts:
            seen[item] += 1
            worth[item] *= seen[item] / (1 + seen[item])


def suggested(document: Stored, highlighter: Highlighter) -> Spans:
    """The model's spans."""
    results = highlighter.highlight_many(document.text[start:end] for start, end in document.parts)
    return tuple(
        Label(start + span.start, start + span.end, span.category, span.status)
        for (start, _), result in zip(document.parts, results, strict=True)
        for span in result.spans
    )


class Queue:
    """It remembers each document's lesson, so a new glossary needs a new one."""

    def __init__(self, explainer: Explainer, highlighter: Highlighter) -> None:
        self._explainer, self._highlighter, self._lock = explainer, highlighter, Lock()
        self._lessons: dict[int, Lesson] = {}

    def next(self, desk: Desk, *, assisted: bool = False) -> int | None:
        """The reviewer's document in progress, or else a new one, unless none is left."""
        with self._lock:  # or reviewers who ask together would all read the pool, and race for one
            if begun := desk.in_progress():
                return begun
            while document := self._best(desk):
                seeded = assisted and desk.job == Job.HIGHLIGHT
                if desk.take(
                    document.id, suggested(document, self._highlighter) if seeded else None
                ):
                    return document.id
        return None

    def _best(self, desk: Desk) -> Stored | None:
        with desk.workspace.reading() as db:
            # What another reviewer has of the shared ones comes first, so that agreement is known.
            # A digest is random, so its order is too.
            first = db.execute(
                f"""SELECT id, id IN ({TAKEN}) AS is_begun FROM documents WHERE id IN ({WAITING})
                ORDER BY is_begun DESC, digest LIMIT 1""",
                desk.values,
            ).fetchone()
            if first is None:
                return None
            if first["is_begun"] or desk.job == Job.HIGHLIGHT:
                return next(records.documents(db, "id = ?", first["id"]))
            pool = _sample(db, WAITING, desk)
            labelled = _sample(db, TAKEN, desk)
            answered = "SELECT key FROM places WHERE id IN (SELECT place FROM choices)"
            keys = {key for (key,) in db.execute(answered)}
        lessons = {number: self._lesson(document) for number, document in pool.items()}
        seen = Counter(item for each in labelled.values() for item in self._lesson(each).doubts)
        seen.update(dict.fromkeys(keys, round(1 / EXPLAINED)))
        return pool[next(in_order(lessons, seen))]

    def _lesson(self, document: Stored) -> Lesson:
        if document.id not in self._lessons:
            self._lessons[document.id] = term_lesson(document.text, self._explainer)
        return self._lessons[document.id]


def _sample(db: Database, numbers: str, desk: Desk) -> dict[int, Stored]:
    drawn = f"SELECT id FROM documents WHERE id IN ({numbers}) ORDER BY digest"
    sample: dict[int, Stored] = {}
    size = 0
    for (number,) in db.execute(f"{drawn} LIMIT {MOST_DOCUMENTS}", desk.values).fetchall():
        sample[number] = next(records.documents(db, "id = ?", number))
        if (size := size + len(sample[number].text)) > MOST_CHARACTERS:
            break
    return sample
