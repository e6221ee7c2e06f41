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
    kind: Annotated[str, About("site, severity, time, dose, result or reaction")]


class AlertKind(StrEnum):
    SELF_HARM = "self-harm"
    POISONING = "poisoning"
    HEART = "heart"
    BREATHING = "breathing"
    BRAIN = "brain"
    BLEEDING = "bleeding"
    INFECTION = "infection"
    PREGNANCY = "pregnancy"
    ABUSE = "abuse"
    OTHER = "other"


class Alert(NamedTuple):
    """The patient's own words that should be read first. No alert is no all-clear."""

    message: int
    start: int
    end: int
    text: str
    kind: AlertKind

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self)


class AlertPhrase(NamedTuple):
    """Words that a clinic wants to be alerted to, wherever a patient writes them."""

    text: str
    kind: AlertKind = AlertKind.OTHER


class RequestKind(StrEnum):
    ADVICE = "advice"
    PRESCRIPTION = "prescription"
    RESULTS = "results"
    APPOINTMENT = "appointment"
    DOCUMENT = "document"


class Request(NamedTuple):
    """The words in which the patient asks for something."""

    message: int
    start: int
    end: int
    text: str
    kind: RequestKind

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self)


class Concept(NamedTuple):
    """One plain name for all the ways of saying a problem or a medicine, with its codes."""

    name: Annotated[str, About("In plain words; for a medicine, its US generic name")]
    icd10: Annotated[str | None, About("An ICD-10-CM code or category")] = None
    mesh: Annotated[str | None, About("A MeSH identifier")] = None

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self)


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
    conflict: bool = False  # another finding says otherwise of the same thing
    past: Annotated[bool, About("It is over or stopped; its status stays present")] = False
    importance: Annotated[float, About("From 0 to 1, which only the main complaint has")] = 0.0
    unclear: Annotated[bool, About("It is uncertain because medlens could not tell")] = False
    concept: Concept | None = None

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
    summary: Annotated[str, About("The glance as plain text, ready for a chart note")] = ""
    alerts: tuple[Alert, ...] = ()
    requests: tuple[Request, ...] = ()
    unchecked: Annotated[
        tuple[int, ...], About("The patient's messages that are not English, and so were not read")
    ] = ()
    # The findings that each of the doctor's messages names.
    asked: tuple[tuple[Span, ...], ...] = field(default=(), repr=False)

    @property
    def turns(self) -> tuple[Turn, ...]:
        return tuple(
            Turn(each.text, each.language, each.spans, role=role, asked=asked)
            for each, role, asked in zip(self.messages, self.roles, self.asked, strict=True)
        )

    def to_dict(self) -> dict[str, Any]:
        return to_dict(self)
