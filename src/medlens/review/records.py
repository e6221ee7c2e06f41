"""What a workspace holds, and how it is read back."""

import json
import unicodedata
from collections.abc import Iterator
from enum import StrEnum
from sqlite3 import Row
from typing import NamedTuple

from medlens.errors import MedlensError
from medlens.papers.lay_words.rules import Candidate, Rules
from medlens.review.database import Database
from medlens.text.labels import Label, label

Spans = tuple[Label, ...]

# Steps of the golden ratio spread any share evenly, and a larger share keeps a smaller one's.
IS_SHARED = "(document - 1) * 618034 % 1000000 < 1000000 * (SELECT share FROM settings)"


class Conflict(MedlensError):
    """A change was made to an answer that has since been changed elsewhere."""


class Missing(MedlensError):
    """There is no such document, or it is not this reviewer's."""


class Job(StrEnum):
    HIGHLIGHT = "highlight"
    EXPLAIN = "explain"


class State(StrEnum):
    OPEN = "open"
    FINISHED = "finished"  # only these count, for agreement, learning and export
    SKIPPED = "skipped"


class Kind(StrEnum):
    """The options of the lay-words paper's Figure 1."""

    CANDIDATE = "candidate"
    OTHER = "other"
    ORIGINAL = "original"
    UNKNOWN = "unknown"


class Reviewer(NamedTuple):
    id: int
    name: str
    lead: bool


class Stored(NamedTuple):
    """A document."""

    id: int
    digest: str
    source: str | None
    patient: str | None
    parts: list[tuple[int, int]]  # the whole text, or the patient's messages in a conversation
    text: str


class Place(NamedTuple):
    """A word or term of a document, with what is offered for it.

    A sense is one of `senses`, or "" for a term that has none, or None for any other meaning.
    """

    start: int
    end: int
    language: str
    key: str
    term: str  # what a wording chosen here would apply to: "stent", for "Stents"
    read_as: str | None  # the sense that the glossary takes it in here
    senses: tuple[str, ...]
    candidates: tuple[Candidate, ...]  # each with its sense as its `expansion`


class Choice(NamedTuple):
    kind: Kind
    wording: str | None = None
    sense: str | None = None

    def lacks_sense(self, place: Place) -> bool:
        """A wording is saved as it is typed, which may be before its sense is chosen."""
        return bool(self.wording and place.senses and self.sense == "")


class Step(NamedTuple):
    """The version of a review that a change was made on, and the one that it makes.

    The sender names both, so that a change sent twice is known, and one that follows a refused
    change is refused too.
    """

    on: str
    makes: str


class Review(NamedTuple):
    """One reviewer's answers on one document."""

    id: int
    document: int
    reviewer: str
    state: State
    assisted: bool
    version: str
    spans: Spans
    choices: list[tuple[Place, Choice]]


def find_reviewer(db: Database, name: str) -> Reviewer | None:
    """In any case or spelling of its accents. Format 1 let in both Äijä and äijä: exact wins."""

    def folded(text: str) -> str:
        return unicodedata.normalize("NFKC", " ".join(text.split())).casefold()

    rows = db.execute("SELECT id, name, lead FROM reviewers")
    alike = [Reviewer(*row) for row in rows if folded(row["name"]) == folded(name)]
    return min(alike, key=lambda each: each.name != name, default=None)


def reviewer_named(db: Database, name: str) -> Reviewer:
    if (reviewer := find_reviewer(db, name)) is None:
        raise MedlensError(f"there is no reviewer named {name}")
    return reviewer


def documents(db: Database, where: str = "1", *values: object) -> Iterator[Stored]:
    for row in db.execute(f"SELECT * FROM documents WHERE {where} ORDER BY id", values):
        yield Stored(*row)._replace(parts=list(map(tuple, json.loads(row["parts"]))))


def reviews(db: Database, where: str, *values: object) -> Iterator[Review]:
    rows = db.execute(
        f"""SELECT reviews.id, document, name, state, assisted, version, spans
        FROM reviews JOIN reviewers ON reviewers.id = reviewer WHERE {where}
        ORDER BY document, name""",
        values,
    )
    for number, document, name, state, assisted, version, spans in rows:
        chosen = db.execute(
            "SELECT * FROM choices JOIN places ON id = place WHERE review = ? ORDER BY start",
            [number],
        )
        choices = [(place_of(row), choice_of(row)) for row in chosen]
        yield Review(
            number, document, name, State(state), bool(assisted), version, spans_of(spans), choices
        )


def finished(db: Database, job: Job) -> list[tuple[Stored, list[Review]]]:
    """Each document that anyone has finished, with those reviews."""
    found: dict[int, list[Review]] = {}
    for review in reviews(db, "job = ? AND state = ?", job, State.FINISHED):
        found.setdefault(review.document, []).append(review)
    return [(next(documents(db, "id = ?", number)), found[number]) for number in found]


def spans_of(stored: str) -> Spans:
    return tuple(label(*span) for span in json.loads(stored))


def place_of(row: Row) -> Place:
    candidates = (Candidate(*each) for each in json.loads(row["candidates"]))
    return Place(*(row[name] for name in Place._fields))._replace(
        senses=tuple(json.loads(row["senses"])),
        candidates=tuple(each._replace(rules=Rules(*each.rules)) for each in candidates),
    )


def choice_of(row: Row) -> Choice:
    return Choice(Kind(row["kind"]), row["wording"], row["sense"])


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def storable(text: str) -> str:
    """SQLite cannot take half of an emoji, which becomes one question mark."""
    return text.encode(errors="replace").decode()


def context(text: str, start: int, end: int, reach: int = 60) -> list[str]:
    """What stands before a place, in it and after it, on one line and cut between words."""
    before, after = text[max(0, start - reach) : start], text[end : end + reach]
    if start > reach:
        before = "…" + before.partition(" ")[2]
    if end + reach < len(text):
        after = after.rpartition(" ")[0] + "…"
    return [" ".join(f"|{part}|".split())[1:-1] for part in (before, text[start:end], after)]
