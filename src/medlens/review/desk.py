"""What one reviewer can see and do. Nothing here returns or changes another's answers."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from medlens.errors import MedlensError
from medlens.explainer import Explainer
from medlens.review import places, records, wordings
from medlens.review.database import Database
from medlens.review.records import (
    IS_SHARED,
    Choice,
    Conflict,
    Job,
    Missing,
    Place,
    Review,
    Reviewer,
    Spans,
    State,
    Stored,
    as_json,
)
from medlens.review.workspace import Workspace
from medlens.text.labels import Label
from medlens.text.results import WITH_STATUS, Status

# A document that was skipped, or left unfinished by someone who no longer labels, is free again.
TAKEN = """SELECT document FROM reviews JOIN reviewers ON reviewers.id = reviewer WHERE job = :job
    AND (state = 'finished' OR state = 'open' AND secret_hash NOT NULL AND NOT lead)"""
WAITING = f"""SELECT document FROM tasks WHERE job = :job
    AND document NOT IN (SELECT document FROM reviews WHERE job = :job AND reviewer = :reviewer)
    AND ({IS_SHARED} OR document NOT IN ({TAKEN}))"""


class Desk(NamedTuple):
    workspace: Workspace
    reviewer: Reviewer
    job: Job

    @property
    def values(self) -> dict[str, object]:
        """For `TAKEN` and `WAITING`."""
        return {"job": self.job, "reviewer": self.reviewer.id}

    def overview(self) -> dict[str, object]:
        """Their documents, the latest first, and how many more wait for them."""
        with self.workspace.reading() as db:
            own = db.execute(
                """SELECT document, state, substr(text, 1, 90) AS opening
                FROM reviews JOIN documents ON documents.id = document
                WHERE job = :job AND reviewer = :reviewer ORDER BY reviews.id DESC""",
                self.values,
            )
            waiting = db.execute(f"SELECT COUNT(*) FROM ({WAITING})", self.values).fetchone()[0]
            return {"documents": list(map(dict, own)), "waiting": waiting}

    def take(self, document: int, suggested: Spans | None = None) -> bool:
        """False if someone else was quicker. Highlights start from `suggested`, or from blank."""
        with self.workspace.writing() as db:
            spans = {"spans": as_json(suggested or ()), "assisted": suggested is not None}
            taken = db.execute(
                f"""INSERT INTO reviews (document, job, reviewer, spans, assisted)
                SELECT :document, :job, :reviewer, :spans, :assisted WHERE :document IN ({WAITING})
                """,
                self.values | spans | {"document": document},
            )
            return bool(taken.rowcount)

    def open(self, document: int) -> tuple[Stored, Review]:
        with self.workspace.reading() as db:
            return self._own(db, document)

    def mark(self, document: int, state: State) -> Review:
        with self.workspace.writing() as db:
            _, review = self._own(db, document)
            db.execute("UPDATE reviews SET state = ? WHERE id = ?", [state, review.id])
            wordings.withdraw(db, {place.key for place, _ in review.choices})
        return review._replace(state=state)

    def change_spans(
        self, document: int, remove: Iterable[Label], add: Iterable[Label], assisted: bool = False
    ) -> Review:
        """Only the difference is sent, so two tabs' changes merge, and a repeat does no harm."""
        with self.workspace.writing() as db:
            stored, review = self._own(db, document)
            kept = set(review.spans).difference(remove)
            spans = tuple(sorted(kept.union(_checked(span, stored) for span in add)))
            if any(one.end > other.start for one, other in pairwise(spans)):
                raise Conflict("those words were changed in another tab")
            db.execute(
                "UPDATE reviews SET spans = ?, assisted = assisted OR ? WHERE id = ?",
                [as_json(spans), assisted, review.id],
            )
        return review._replace(spans=spans)

    def place(self, document: int, offset: int, explainer: Explainer) -> Place:
        """Once anyone has chosen at a place, its list is kept, so that all choose from the same."""
        with self.workspace.reading() as db:
            stored, _ = self._own(db, document)
            kept = _kept_place(db, document, offset, offset + 1)
        if kept is None:
            fresh = places.place_at(stored.text, offset, explainer)
            with self.workspace.reading() as db:  # the glossary may now see a longer term here
                return (_kept_place(db, document, fresh.start, fresh.end) or (0, fresh))[1]
        return kept[1]

    def choose(
        self, document: int, place: Place, choice: Choice | None, previous: Choice | None
    ) -> Review:
        """`previous` is what the reviewer takes their answer to be. None is no answer."""
        with self.workspace.writing() as db:
            _, review = self._own(db, document)
            number, place = _kept_place(db, document, *place[:2]) or _keep(db, document, place)
            choice, previous = (it and places.checked(it, place) for it in (choice, previous))
            stored = dict(review.choices).get(place)
            if choice != stored:
                if (stored and stored[:2]) != (previous and previous[:2]):
                    raise Conflict("that word was changed in another tab")
                db.execute(
                    "DELETE FROM choices WHERE review = ? AND place = ?", [review.id, number]
                )
                if choice:
                    insert = "INSERT INTO choices VALUES (?, ?, ?, ?, ?, NULL)"
                    db.execute(insert, [review.id, number, *choice])
                wordings.withdraw(db, [place.key])
            return self._own(db, document)[1]

    def _own(self, db: Database, document: int) -> tuple[Stored, Review]:
        where = "document = ? AND job = ? AND reviewer = ?"
        for review in list(records.reviews(db, where, document, self.job, self.reviewer.id)):
            return next(records.documents(db, "id = ?", document)), review
        raise Missing("this document was deleted, or is not one of yours")


def _checked(span: Label, stored: Stored) -> Label:
    if not any(start <= span.start < span.end <= end for start, end in stored.parts):
        raise MedlensError("a span must lie within the text, and within one message of a patient's")
    if span.status != Status.PRESENT and span.category not in WITH_STATUS:
        raise MedlensError(f"a span of {span.category} has no status")
    return span


def _kept_place(db: Database, document: int, start: int, end: int) -> tuple[int, Place] | None:
    overlapping = "SELECT * FROM places WHERE document = ? AND start < ? AND end > ?"
    row = db.execute(overlapping, [document, end, start]).fetchone()
    return None if row is None else (row["id"], records.place_of(row))


def _keep(db: Database, document: int, place: Place) -> tuple[int, Place]:
    values = [document, *place[:-2], as_json(place.senses), as_json(place.candidates)]
    added = db.execute("INSERT INTO places VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
    return int(added.lastrowid or 0), place
