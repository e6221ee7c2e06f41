"""What reviewers propose for each term, and the lead's rulings, which alone reach patients."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import NamedTuple

from medlens.review.database import Database
from medlens.review.records import Kind, State

_ONE_SENSE = "key = ? AND language = ? AND sense = ?"


class Standing(StrEnum):
    UNAPPROVED = "unapproved"  # reviewers agree on a wording, and no lead has ruled
    DISPUTED = "disputed"  # reviewers differ, and no lead has ruled
    INHERITED = "inherited"  # it was live before approval was needed, and no lead has looked
    SETTLED = "settled"


class Vote(NamedTuple):
    review: int
    place: int
    reviewer: str
    document: int
    start: int
    end: int
    wording: str | None  # None for the original word
    sense: str | None  # None where it is undecided, or is none that the glossary has
    typed: bool
    seen: bool  # it was before a lead when they ruled


class Ruling(NamedTuple):
    """It stands until a lead changes it, whatever reviewers do afterwards."""

    wording: str | None  # None for no new wording
    inherited: bool
    withheld: str | None  # why the last `learn` could not apply it
    live: bool  # patients see it


class Proposal(NamedTuple):
    """All that has been said of one sense of one term, in any document."""

    key: str
    language: str
    sense: str
    term: str
    votes: list[Vote]
    rivals: list[Vote]  # those that took the term in another sense, at the same places
    ruling: Ruling | None = None

    @property
    def approved(self) -> str | None:
        return self.ruling and self.ruling.wording

    @property
    def options(self) -> list[str | None]:
        worded = {self.approved, *(vote.wording for vote in self.votes)}
        return [*sorted(filter(None, worded)), None]

    @property
    def standing(self) -> Standing:
        if self.ruling:
            return Standing.INHERITED if self.ruling.inherited else Standing.SETTLED
        differ = self.rivals or len({vote.wording for vote in self.votes}) > 1
        return Standing.DISPUTED if differ else Standing.UNAPPROVED

    @property
    def is_challenged(self) -> bool:
        """Whether an answer that no lead has seen goes against the ruling."""
        against = [vote for vote in self.votes if vote.wording != self.approved]
        against += self.rivals if self.approved else []
        return bool(self.ruling) and not all(vote.seen for vote in against)


def proposals(db: Database) -> list[Proposal]:
    """Each sense for which a wording is proposed or approved."""
    terms: dict[tuple[str, str, str], str] = {}
    votes: dict[tuple[str, str], list[Vote]] = defaultdict(list)
    for key, language, term, vote in _votes(db):
        votes[key, language].append(vote)
        if vote.wording and vote.sense is not None:
            terms.setdefault((key, language, vote.sense), term)
    rulings = {}
    for row in db.execute("SELECT * FROM rulings LEFT JOIN glossary USING (key, language, sense)"):
        about = row["key"], row["language"], row["sense"]
        is_live = row["entry"] is not None
        rulings[about] = Ruling(row["wording"], bool(row["inherited"]), row["withheld"], is_live)
        if row["wording"]:
            terms[about] = row["term"]
    return [
        Proposal(*about, term, *_bearing_on(about[2], votes[about[:2]]), rulings.get(about))
        for about, term in sorted(terms.items())
    ]


def _votes(db: Database) -> Iterator[tuple[str, str, str, Vote]]:
    """Not knowing a word, or leaving it alone, is no vote."""
    rows = db.execute(
        """SELECT key, language, term, kind, seen,
            review, place, name, places.document, start, end, wording,
            CASE WHEN sense != '' OR senses = '[]' THEN sense END
        FROM places JOIN choices ON places.id = place JOIN reviews ON reviews.id = review
            JOIN reviewers ON reviewers.id = reviewer
        WHERE state = ? AND kind != ? ORDER BY place, name""",
        [State.FINISHED, Kind.UNKNOWN],
    )
    for key, language, term, kind, seen, *said in rows:
        yield key, language, term, Vote._make([*said, kind == Kind.OTHER, bool(seen)])


def _bearing_on(sense: str, votes: Sequence[Vote]) -> tuple[list[Vote], list[Vote]]:
    """Of a term's votes, those on one sense, and their rivals.

    "Original word" names no sense itself, so it counts against each that it could be about.
    """
    places = {vote.place for vote in votes if vote.wording and vote.sense == sense}
    own, rivals = [], []
    for vote in votes:
        could_be_about = vote.sense is None or vote.place in places
        if vote.sense == sense or (could_be_about and not vote.wording):
            own.append(vote)
        elif vote.place in places:
            rivals.append(vote)
    return own, rivals


def rule(db: Database, proposal: Proposal, wording: str | None) -> None:
    """Approve one wording, or none. Any other that patients see leaves them at once."""
    withheld = None
    if proposal.ruling and wording == proposal.approved:
        withheld = proposal.ruling.withheld
    else:
        db.execute(f"DELETE FROM glossary WHERE {_ONE_SENSE}", proposal[:3])
    values = [*proposal[:4], wording, withheld]
    db.execute("INSERT OR REPLACE INTO rulings VALUES (?, ?, ?, ?, ?, FALSE, ?)", values)
    db.executemany(
        "UPDATE choices SET seen = TRUE WHERE review = ? AND place = ?",
        [(vote.review, vote.place) for vote in proposal.votes + proposal.rivals],
    )


@contextmanager
def forgetting(db: Database) -> Iterator[None]:
    """Around a deletion: a term or wording that only those documents held goes with them."""

    def chosen() -> set[tuple[str, ...]]:
        rows = "SELECT key, language, sense, wording FROM choices JOIN places ON id = place"
        return set(map(tuple, db.execute(rows)))

    before = chosen()
    yield
    db.executemany(f"DELETE FROM rulings WHERE {_ONE_SENSE} AND wording = ?", before - chosen())
    db.execute(
        "DELETE FROM rulings WHERE (key, language) NOT IN (SELECT key, language FROM places)"
    )
    db.execute(
        """DELETE FROM glossary
        WHERE (key, language, sense) NOT IN (SELECT key, language, sense FROM rulings)"""
    )
