"""What one reviewer can see and do. Nothing here returns or changes another's answers."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

from medlens.errors import MedlensError
from medlens.explainer import Explainer
from medlens.review import places, records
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
    Step,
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

    def in_progress(self) -> int | None:
        """The document that they took last and have neither finished nor skipped."""
        with self.workspace.reading() as db:
            rows = db.execute(
                """SELECT document FROM reviews
                WHERE job = :job AND reviewer = :reviewer AND state = 'open' ORDER BY id DESC""",
                self.values,
            )
            return next((number for (number,) in rows), None)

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

    def mark(self, document: int, step: Step, state: State) -> Review:
        def change(db: Database, _: Stored, review: Review) -> None:
            if state == State.FINISHED and any(it.lacks_sense(at) for at, it in review.choices):
                raise MedlensError("a wording still needs its meaning, so this is not finished")
            db.execute("UPDATE reviews SET state = ? WHERE id = ?", [state, review.id])

        return self._changed(document, step, change)

    def change_spans(
        self,
        document: int,
        step: Step,
        remove: Iterable[Label],
        add: Iterable[Label],
        assisted: bool = False,
    ) -> Review:
        def change(db: Database, stored: Stored, review: Review) -> None:
            kept = set(review.spans).difference(remove)
            spans = sorted(kept.union(_checked(span, stored) for span in add))
            if any(one.end > other.start for one, other in pairwise(spans)):
                raise MedlensError("spans must not overlap")
            db.execute(
                "UPDATE reviews SET spans = ?, assisted = assisted OR ? WHERE id = ?",
                [as_json(spans), assisted, review.id],
            )

        return self._changed(document, step, change)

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

    def choose(self, document: int, step: Step, place: Place, choice: Choice | None) -> Review:
        """None takes the answer back."""

        def change(db: Database, _: Stored, review: Review) -> None:
            number, kept = _kept_place(db, document, *place[:2]) or _keep(db, document, place)
            answer = choice and places.checked(choice, kept)
            if answer != dict(review.choices).get(kept):
                db.execute(
                    "DELETE FROM choices WHERE review = ? AND place = ?", [review.id, number]
                )
                if answer:
                    insert = "INSERT INTO choices VALUES (?, ?, ?, ?, ?, FALSE)"
                    db.execute(insert, [review.id, number, *answer])

        return self._changed(document, step, change)

    def _changed(
        self, document: int, step: Step, change: Callable[[Database, Stored, Review], None]
    ) -> Review:
        with self.workspace.writing() as db:
            stored, review = self._own(db, document)
            if review.version == step.on:
                change(db, stored, review)
                db.execute("UPDATE reviews SET version = ? WHERE id = ?", [step.makes, review.id])
            elif review.version != step.makes:  # as it is when only the reply was lost
                raise Conflict("this document was changed in another window")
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
