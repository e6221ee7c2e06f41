"""What a page shows of a result, so that browsers say the same as the other views."""

from collections.abc import Iterable
from typing import Any

from medlens.glance.summary import Item, outline
from medlens.render import wording
from medlens.render.json import Result
from medlens.text.document import Document
from medlens.text.findings import Conversation
from medlens.text.results import Explanation, Highlights, Term
from medlens.web.marks import Mark, marks_of_chat, marks_of_text


def view_of(result: Result, document: Document) -> dict[str, Any]:
    view = {"heading": wording.heading(document), "notices": wording.notices(result, document)}
    if isinstance(result, Highlights):
        return view | {"marks": _marks(marks_of_text(result))}
    if isinstance(result, Explanation):
        return view | _explanation(result)
    return view | _conversation(result)


def turns_view(document: Document) -> dict[str, Any]:
    return {"notices": wording.file_notices(document)}


def term_view(term: Term | None, language: str) -> dict[str, Any]:
    return {"gloss": term and wording.gloss(term, wording.phrases(language))}


def _marks(marks: Iterable[Mark]) -> list[dict[str, Any]]:
    return [dict(vars(mark)) for mark in marks]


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
    return {
        "glance": [
            {"heading": heading, "items": list(map(_item, items))}
            for heading, items in outline(chat)
        ],
        "no_all_clear": wording.NO_ALL_CLEAR,
        "messages": [
            {"notices": wording.notices(message, Document("")), "marks": _marks(marks)}
            for message, marks in zip(chat.messages, marks_of_chat(chat), strict=True)
        ],
    }


def _item(item: Item) -> dict[str, Any]:
    places = [
        {"message": each.message, "start": each.start, "end": each.end} for each in item.places
    ]
    return vars(item) | {"places": places, "text": item.text}
