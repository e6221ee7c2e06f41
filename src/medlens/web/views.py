"""What a page shows of a result, so that browsers say the same as the other views."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from medlens.glance.items import Item
from medlens.glance.summary import outline
from medlens.render import wording
from medlens.render.json import Result
from medlens.render.layout import Block, lay_out
from medlens.render.scale import scale_of
from medlens.text.document import Document
from medlens.text.findings import Conversation
from medlens.text.results import Explanation, Highlights, Term
from medlens.text.structure import Stretch, Struck, Structure
from medlens.web.marks import Mark, marks_of_chat, marks_of_text


def view_of(result: Result, document: Document) -> dict[str, Any]:
    notices = wording.notices(result, document)
    view = {"heading": wording.heading(document), "notices": notices}
    if isinstance(result, Highlights):
        return view | {"marks": _marks(marks_of_text(result))}
    if isinstance(result, Explanation):
        return view | {
            # A place in a file, such as a path within a ZIP, means nothing to a patient.
            "heading": wording.heading(replace(document, source=None, id=None)),
            "notice_codes": [{"code": each.code, "page": each.page} for each in notices],
            **_explanation(result, document.structure),
        }
    return view | _conversation(result)


def turns_view(document: Document) -> dict[str, Any]:
    return {"notices": wording.file_notices(document)}


def term_view(term: Term | None, language: str) -> dict[str, Any]:
    return wording.card(term, wording.phrases(language)) if term else {"gloss": None}


def _marks(marks: Iterable[Mark]) -> list[dict[str, Any]]:
    return [dict(vars(mark)) for mark in marks]


def _explanation(note: Explanation, structure: Structure) -> dict[str, Any]:
    say = wording.phrases(note.language)
    card = cache(lambda term: wording.card(term, say))
    scales = (scale_of(reading, note.language) for reading in note.readings)
    return {
        "phrases": say,
        "cards": [card(term._replace(start=0, end=0)) for term in note.terms],
        "scales": [scale and scale._asdict() for scale in scales],
        "blocks": list(map(_block, lay_out(note, structure))),
        "pages": _pages(structure),
    }


def _block(block: Block) -> dict[str, Any]:
    lines = [
        {
            "start": line.start,
            "end": line.end,
            "meanings": [meaning._asdict() for meaning in line.meanings],
            "cells": [cell._asdict() for cell in cells],
        }
        for line, cells in block.rows()
    ]
    return {"kind": block.kind, "level": block.level, "marker": block.marker, "lines": lines}


def _pages(structure: Structure) -> list[dict[str, Any]]:
    pages: list[dict[str, Any]] = [page._asdict() | {"words": []} for page in structure.pages]
    for start, end, page, *box in structure.words:
        if not _is_within(structure.struck, start):  # the text holds a mark in its place
            word: dict[str, Any] = {
                "start": start,
                "end": end,
                "box": [round(side, 4) for side in box],
            }
            if _is_within(structure.doubtful, start):
                word["doubtful"] = True
            pages[page]["words"].append(word)
    return pages


def _is_within(stretches: Sequence[Stretch | Struck], offset: int) -> bool:
    before = bisect_right(stretches, offset, key=lambda stretch: stretch.start)
    return before > 0 and offset < stretches[before - 1].end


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
