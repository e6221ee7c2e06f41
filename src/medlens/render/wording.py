"""What every view says, whatever it looks like."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from medlens.explaining.language import languages
from medlens.render.json import Result
from medlens.text.document import Document
from medlens.text.language import ENGLISH
from medlens.text.results import Cue, Explanation, Highlights, Span, Status, Term
from medlens.text.sentences import sentences

Marked = TypeVar("Marked", bound=Span | Cue | Term)

STATUS_WORDS = {Status.ABSENT: "denied", Status.UNCERTAIN: "uncertain"}
NO_ALL_CLEAR = "No alert is no all-clear: medlens can miss what is urgent."

_LIST_ITEM = re.compile(r"\s*(?:[-–•*]|\w{1,2}[.)]\s)")


def pieces(text: str, marks: Sequence[Marked]) -> Iterator[tuple[str, Marked | None]]:
    """The whole text in order, each piece with the mark that covers it, if any."""
    done = 0
    for mark in marks:
        yield text[done : mark.start], None
        yield mark.text, mark
        done = mark.end
    yield text[done:], None


def spans_and_cues(result: Highlights) -> list[Span | Cue]:
    """In order, leaving out a cue that lies inside something else."""
    marks: list[Span | Cue] = list(result.spans)
    covered = {place for span in result.spans for place in range(span.start, span.end)}
    for cue in dict.fromkeys(span.cue for span in result.spans if span.cue):
        if covered.isdisjoint(places := range(cue.start, cue.end)):
            covered.update(places)
            marks.append(cue)
    return sorted(marks)


def status_note(span: Span) -> str:
    """Such as `denied: “no”`; empty for what is present."""
    word = STATUS_WORDS.get(span.status, "")
    return f"{word}: “{_one_line(span.cue.text)}”" if word and span.cue else word


def heading(document: Document) -> str:
    about = (document.title, document.patient, document.date, document.id, document.source)
    return _one_line(" · ".join(filter(None, about)))


def file_notices(document: Document) -> list[str]:
    said = [f"This document is {document.status}."] if document.status else []
    if document.from_picture:
        said.append("This text was read from a picture. Check its numbers against the original.")
    return said + [f"Not read: {part}" for part in document.unread]


def notices(result: Result, document: Document) -> list[str]:
    """What a reader must know before trusting the result."""
    said = file_notices(document)
    if isinstance(result, Explanation):
        if not result.supported:
            said.append(f"No glossary for this text's language ({result.language}): not explained.")
    elif result.language != ENGLISH:
        said.append(f"This text is not English ({result.language}): its highlights are unreliable.")
    return said


def phrases(language: str) -> dict[str, str]:
    """The views' fixed phrases, in the note's language where it has them."""
    english: dict[str, str] = languages()[ENGLISH].settings["phrases"]
    own = languages()[language].settings.get("phrases", {}) if language in languages() else {}
    return {**english, **own}


def gloss(term: Term, say: dict[str, str]) -> str:
    """The few words shown beside a term."""
    if term.suggestions:
        best = term.suggestions[0]
        return f"{best.text}, {say[best.source]}" if best.source in say else best.text
    if term.senses:
        senses = f"; {say['or']} ".join(sense.text for sense in term.senses)
        return f"{say['could_mean']}: {senses} – {say['ask']}"
    return say["ask"]


def word_list(note: Explanation) -> Iterator[tuple[str, list[Term]]]:
    """Each term once for each of its meanings, under the clause in which it first has it."""
    terms, seen = list(reversed(note.terms)), set()
    for quote, end in _clauses(note.text):
        new = []
        while terms and terms[-1].start < end:
            term = terms.pop()
            if (identity := (term.text.lower(), term.suggestions, term.senses)) not in seen:
                seen.add(identity)
                new.append(term)
        if new:
            yield _one_line(quote), new


def _clauses(text: str) -> Iterator[tuple[str, int]]:
    """Quotes that keep a term with whatever denies it, and where each ends.

    A line with no full stop runs on into the next, and an item of a list gets the list's lead-in.
    """
    lead_in, first = "", None
    for start, end in sentences(text):
        first = start if first is None else first
        clause = text[first:end].rstrip()
        paragraph_ends = text[end : end + 4].replace("\r\n", "\n").startswith(("\n\n", "\r\r"))
        finished = clause[-1] in ".!?" or (paragraph_ends and clause[-1] != ":")
        if finished and (not clause[:-1].isdigit() or paragraph_ends):
            is_item = _LIST_ITEM.match(clause)
            yield f"{lead_in} … {clause}" if is_item and lead_in else clause, end
            if not is_item:
                lead_in = "".join(clause.partition(":")[:2])[-200:] if ":" in clause else ""
            first = None
    if first is not None:
        is_item = _LIST_ITEM.match(text, first)
        yield f"{lead_in} … {text[first:]}" if is_item and lead_in else text[first:], len(text)


def _one_line(text: str) -> str:
    return " ".join(text.split())
