"""What every view says, whatever it looks like."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from medlens.explaining.language import languages
from medlens.render.json import Result
from medlens.text.document import Document, Notice
from medlens.text.language import ENGLISH
from medlens.text.results import Cue, Explanation, Highlights, Span, Status, Term
from medlens.text.sentences import one_line

Marked = TypeVar("Marked", bound=Span | Cue | Term)

STATUS_WORDS = {Status.ABSENT: "denied", Status.UNCERTAIN: "uncertain"}
NO_ALL_CLEAR = "No alert is no all-clear: medlens can miss what is urgent."

# The full forms of prescribers' abbreviations, which tell a patient nothing.
_LATIN = re.compile(
    r"\b(?:(?:bis|ter|quater|semel) (?:in )?die|quaque|omni|nocte|statim|ocul(?:us|i)|auris|guttae?"
    r"|per (?:os|rectum|vaginam?)|pro re nata|(?:ante|post) cib\w+|hora somni|ad libitum"
    r"|status post|exempli gratia|id est|nota bene)\b|^recipe$"
)


def pieces(text: str, marks: Sequence[Marked]) -> Iterator[tuple[str, Marked | None]]:
    """The whole text in order, each piece with the mark that covers it, if any."""
    done = 0
    for mark in marks:
        yield text[done : mark.start], None
        yield mark.text, mark
        done = mark.end
    yield text[done:], None


def term_pieces(note: Explanation, start: int, end: int) -> Iterator[tuple[str, bool]]:
    """A stretch of a note in order, each piece with whether it is a term, or part of one."""
    for index in range(bisect_right(note.terms, start, key=lambda it: it.end), len(note.terms)):
        term = note.terms[index]
        if term.start >= end:
            break
        yield note.text[start : term.start], False
        yield note.text[max(start, term.start) : min(end, term.end)], True
        start = term.end
    yield note.text[start:end], False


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
    return f"{word}: “{one_line(span.cue.text)}”" if word and span.cue else word


def heading(document: Document) -> str:
    about = (document.title, document.patient, document.date, document.id, document.source)
    return one_line(" · ".join(filter(None, about)))


def file_notices(document: Document) -> list[Notice]:
    said = [Notice(f"This document is {document.status}.", "status")] if document.status else []
    if document.from_picture:
        words = "This text was read from a picture. Check its numbers against the original."
        said.append(Notice(words, "from-picture"))
    for part in document.unread:  # a caller's own Document may hold plain strings
        said.append(Notice(f"Not read: {part}", **getattr(part, "__dict__", {})))
    return said


def notices(result: Result, document: Document) -> list[Notice]:
    """What a reader must know before trusting the result."""
    said = file_notices(document)
    if isinstance(result, Explanation):
        if not result.supported:
            words = f"No glossary for this text's language ({result.language}): not explained."
            said.append(Notice(words, "language"))
    elif result.language != ENGLISH:
        words = f"This text is not English ({result.language}): its highlights are unreliable."
        said.append(Notice(words, "language"))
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


def card(term: Term, say: dict[str, str]) -> dict[str, Any]:
    """All that is said of a term when it is opened, with nothing said twice."""
    said = [term.text, *(it.text for it in term.suggestions[:1]), *(it.text for it in term.senses)]

    def if_new(words: str | None) -> str | None:
        if not words or _LATIN.search(words):
            return None
        if any(_stems(words) <= _stems(earlier) for earlier in said):
            return None
        said.append(words)
        return words

    parts = {
        "gloss": gloss(term, say),
        "full_form": if_new(term.expansion),
        "other": if_new(term.suggestions[1].text) if term.suggestions[1:] else None,
        "definition": if_new(term.definition),
        "senses": [{"text": it.text, "full_form": if_new(it.expansion)} for it in term.senses],
    }
    return {name: part for name, part in parts.items() if part}


def _stems(words: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", words.lower())}
