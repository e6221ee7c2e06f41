"""What reading a whole conversation returns."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any, NamedTuple

from medlens.text.document import Role
from medlens.text.results import Category, Highlights, Span, Status
from medlens.text.shapes import About, shown_as, to_dict


class Group(StrEnum):
    """The headings of a case at a glance, in the order in which they are shown."""

    ALLERGIES = "allergies"
    BACKGROUND = "background"
    PROBLEMS = "problems"
    MEDICATIONS = "medications"
    PROCEDURES = "procedures"
    DETAILS = "details"  # sites, times and the like that surely belong to no one finding
    UNCERTAIN = "uncertain"
    DENIED = "denied"
    UNANSWERED = "unanswered"
    OTHERS = "others"


class Place(NamedTuple):
    """Some words of one message."""

    message: int
    start: int
    end: int
    text: str


class Detail(NamedTuple):
    message: int
    start: int
    end: int
    text: str
    kind: str  # site, severity, time, dose or result


class Finding(NamedTuple):
    text: str
    category: Category
    status: Status
    group: Group
    mentions: tuple[Place, ...]
    details: tuple[Detail, ...] = ()
    cue: Place | None = None
    person: str | None = None  # whose fact it is, where that is not the person asked about
    # What to read where a link or a status is unsure: the clause, or the question and its answer.
    quotes: tuple[Place, ...] = ()
    conflict: bool = False  # the finding before or after says otherwise of the same thing

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self)


@dataclass(frozen=True, kw_only=True)
class Turn(Highlights):
    """One message of a conversation, as JSON gives it."""

    role: Role
    asked: Annotated[tuple[Span, ...], About("What a doctor's message names")]


@dataclass(frozen=True)
class Conversation:
    messages: tuple[Highlights, ...] = field(metadata=shown_as("turns"))
    roles: tuple[Role, ...] = field(repr=False)
    findings: tuple[Finding, ...]
    subject: Place | None  # the person asked about, such as "my son"; None for the writer
    language: str
    # What each of the doctor's messages names. Kept so that they need not be read again.
    asked: tuple[tuple[Span, ...], ...] = field(default=(), repr=False)

    @property
    def turns(self) -> tuple[Turn, ...]:
        return tuple(
            Turn(each.text, each.language, each.spans, role=role, asked=asked)
            for each, role, asked in zip(self.messages, self.roles, self.asked, strict=True)
        )

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self)
