"""What a page shows of a result, so that browsers say the same as the other views."""

from collections.abc import Iterable
from typing import Any

from medlens.glance.summary import Item, outline
from medlens.render import wording
from medlens.render.json import Result
from medlens.text.document import Document
from medlens.text.findings import Conversation, Detail, Place
from medlens.text.results import Explanation, Highlights, Span, Term


def view_of(result: Result, document: Document) -> dict[str, Any]:
    view = {"heading": wording.heading(document), "notices": wording.notices(result, document)}
    if isinstance(result, Highlights):
        return view | {"marks": _marks(result)}
    if isinstance(result, Explanation):
        return view | _explanation(result)
    return view | _conversation(result)


def term_view(term: Term | None, language: str) -> dict[str, Any]:
    return {"gloss": term and wording.gloss(term, wording.phrases(language))}


def _marks(result: Highlights, cited: Iterable[Place | Detail] = ()) -> list[dict[str, Any]]:
    """The spans, and the words without which they would mislead: cues, and what findings cite."""
    marks = []
    for mark in wording.spans_and_cues(result):
        shown: dict[str, Any] = {"start": mark.start, "end": mark.end}
        if isinstance(mark, Span):
            label = wording.STATUS_WORDS.get(mark.status, "")
            shown |= {"category": mark.category, "status": mark.status, "label": label}
            # A "no" that answers a question is its own cue: struck through, it would read as yes.
            shown["answer"] = bool(mark.cue and mark.cue[:2] == mark[:2])
        marks.append(shown)
    covered = {place for mark in marks for place in range(mark["start"], mark["end"])}
    for words in cited:
        if covered.isdisjoint(places := range(words.start, words.end)):
            covered.update(places)
            marks.append({"start": words.start, "end": words.end})
    return sorted(marks, key=lambda mark: mark["start"])


def _explanation(note: Explanation) -> dict[str, Any]:
    say = wording.phrases(note.language)
    numbers = {term.start: number for number, term in enumerate(note.terms)}
    return {
        "phrases": say,
        "glosses": [wording.gloss(term, say) for term in note.terms],
        "word_list": [
            {"clause": clause, "terms": [numbers[term.start] for term in terms]}
            for clause, terms in wording.word_list(note)
        ],
    }


def _conversation(chat: Conversation) -> dict[str, Any]:
    cited: list[list[Place | Detail]] = [[] for _ in chat.messages]
    for finding in chat.findings:
        for words in filter(None, (finding.cue, *finding.mentions, *finding.details)):
            cited[words.message].append(words)
    return {
        "glance": [
            {"heading": heading, "items": list(map(_item, items))}
            for heading, items in outline(chat)
        ],
        "no_all_clear": wording.NO_ALL_CLEAR,
        "messages": [
            {"notices": wording.notices(message, Document("")), "marks": _marks(message, words)}
            for message, words in zip(chat.messages, cited, strict=True)
        ],
    }


def _item(item: Item) -> dict[str, Any]:
    places = [
        {"message": each.message, "start": each.start, "end": each.end} for each in item.places
    ]
    return vars(item) | {"places": places, "text": item.text}
