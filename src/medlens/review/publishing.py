"""From approved wordings to the glossary entries that patients see."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from medlens.explainer import Explainer
from medlens.explaining.glossary import Glossary
from medlens.explaining.language import languages
from medlens.review.database import Database
from medlens.review.records import as_json
from medlens.review.wordings import Proposal
from medlens.text.entries import Entry

_HARD = 2  # the easiest level that patients are shown without asking


class Outcome(NamedTuple):
    """An approved wording's entry, or why it can have none."""

    proposal: Proposal
    entry: Entry | None
    withheld: str | None = None


def outcomes(
    proposals: Iterable[Proposal], clinic: Collection[Entry], texts: Mapping[int, str]
) -> Iterator[Outcome]:
    """An entry must go over `clinic` and touch nothing else. `texts` has the votes' documents."""
    approved = []
    for each in (each for each in proposals if each.approved):
        if each.language not in languages():
            yield Outcome(each, None, f"medlens explains no notes in its language, {each.language}")
        elif not any(map(str.isalpha, each.term)):
            yield Outcome(each, None, "a number means something else in each note")
        else:
            approved.append(each)
    for code in sorted({each.language for each in approved}):
        before = Glossary(languages()[code], clinic)
        made = [(each, _entry(each, before)) for each in approved if each.language == code]
        explainer = Explainer([*clinic, *(entry for _, entry in made)])
        for each, entry in made:
            if not _keeps_senses(each.key, before, explainer.lexicon(code).glossary):
                yield Outcome(each, None, "it would displace another meaning of the term")
            elif not (each.sense or _is_shown(each, explainer, texts)):
                yield Outcome(each, None, "medlens reads this term by a rule, not by the glossary")
            else:
                yield Outcome(each, entry)


def publish(db: Database, found: Iterable[Outcome]) -> list[Outcome]:
    """Returns those that still held: a lead may have ruled again since they were worked out."""
    db.execute("DELETE FROM glossary")
    held = []
    for outcome in found:
        proposal, entry, withheld = outcome
        if db.execute(
            """UPDATE rulings SET withheld = ?
            WHERE key = ? AND language = ? AND sense = ? AND wording = ?""",
            [withheld, *proposal[:3], proposal.approved],
        ).rowcount:
            held.append(outcome)
            if entry:
                db.execute(
                    "INSERT INTO glossary VALUES (?, ?, ?, ?)", [*proposal[:3], as_json(entry)]
                )
    return held


def _is_shown(proposal: Proposal, explainer: Explainer, texts: Mapping[int, str]) -> bool:
    """Whether the term gets its wording by itself, or anywhere that a reviewer met it."""
    places = [(texts[vote.document], vote.start) for vote in proposal.votes]
    terms = (
        explainer.look_up(text, start, language=proposal.language)
        for text, start in [(proposal.term, 0), *places]
    )
    return any(it.text == proposal.approved for term in terms if term for it in term.suggestions)


def _entry(proposal: Proposal, glossary: Glossary) -> Entry:
    listing = glossary.find(proposal.key)
    senses = {entry.expansion or "": entry for entry, _ in listing.senses} if listing else {}
    old = senses.get(proposal.sense, Entry((), ()))
    # A wording from elsewhere may be a correction, so the old ones do not stay beside it.
    others = old.wordings if proposal.approved in old.wordings else ()
    spellings = tuple(term for term in old.terms if glossary.language.key(term) == proposal.key)
    return old._replace(
        terms=spellings or (proposal.term,),
        wordings=tuple(dict.fromkeys([str(proposal.approved), *others])),
        expansion=proposal.sense or None,
        level=max(old.level, _HARD),
        language=proposal.language,
    )


def _keeps_senses(key: str, before: Glossary, after: Glossary) -> bool:
    """Whether each way to write a term, such as Mg and mg, has the senses that it had."""

    def senses(glossary: Glossary, written: str = "") -> list[Entry]:
        listing = glossary.find(key, written)
        return [entry for entry, _ in listing.senses] if listing else []

    return all(
        [old.expansion for old in senses(before, written)]
        == [new.expansion for new in senses(after, written)]
        for sense in senses(before)
        for written in sense.terms
    )
