"""A glance as flat rows, which can be counted: one for each finding and each alert."""

from typing import Literal, NamedTuple

from medlens.text.findings import AlertKind, Concept, Conversation, Finding, Group
from medlens.text.results import Category, Status


class Row(NamedTuple):
    """A conversation with no finding and no alert has one row, "nothing", to stand for it."""

    row: Literal["finding", "alert", "nothing"]
    text: str | None = None
    concept: str | None = None
    icd10: str | None = None
    mesh: str | None = None
    group: Group | None = None
    category: Category | None = None
    status: Status | None = None
    past: bool | None = None
    person: str | None = None
    conflict: bool | None = None
    importance: float | None = None
    details: str | None = None
    alert: AlertKind | None = None
    message: int | None = None
    start: int | None = None
    end: int | None = None
    # These are the conversation's, and so the same on each of its rows.
    subject: str | None = None
    requests: str | None = None
    summary: str = ""
    language: str = ""
    unchecked: bool = False


def rows_of(chat: Conversation) -> list[Row]:
    rows = [
        Row(
            "alert",
            each.text,
            alert=each.kind,
            message=each.message,
            start=each.start,
            end=each.end,
        )
        for each in chat.alerts
    ]
    rows += map(_row, chat.findings)
    return [
        row._replace(
            subject=chat.subject.text if chat.subject else None,
            requests=", ".join(dict.fromkeys(each.kind for each in chat.requests)) or None,
            summary=chat.summary,
            language=chat.language,
            unchecked=bool(chat.unchecked),
        )
        for row in rows or [Row("nothing")]
    ]


def _row(finding: Finding) -> Row:
    concept = finding.concept or Concept("")
    named = (each for each in finding.mentions if each.text == finding.text)
    place = next(named, finding.mentions[0])
    return Row(
        "finding",
        finding.text,
        concept=concept.name or None,
        icd10=concept.icd10,
        mesh=concept.mesh,
        group=finding.group,
        category=finding.category,
        status=finding.status,
        past=finding.past,
        person=finding.person,
        conflict=finding.conflict,
        importance=finding.importance,
        details="; ".join(f"{each.kind}: {each.text}" for each in finding.details) or None,
        message=place.message,
        start=place.start,
        end=place.end,
    )
