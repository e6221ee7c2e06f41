"""A text together with what its file said about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from medlens.text.structure import Structure

Role = Literal["patient", "doctor"]

_RELATIVES = """parent mother father mum mom dad wife husband spouse partner son daughter sister
brother grandmother grandfather grandma grandpa grandson granddaughter aunt uncle niece nephew
cousin girlfriend boyfriend fiancé fiancée fiance fiancee stepmother stepfather stepson stepdaughter
grandparent grandchild granny sibling äiti isä vaimo puoliso tytär poika"""
_PATIENTS = """patient user pt client caller caregiver carer guardian relative friend neighbour
neighbor interpreter translator roommate potilas asiakas omainen"""
_DOCTORS = """doctor assistant dr doc physician clinician provider nurse gp pharmacist midwife
surgeon consultant registrar resident attending specialist practitioner therapist physiotherapist
physio dietitian dietician dentist paramedic psychiatrist psychologist counsellor counselor
cardiologist dermatologist neurologist oncologist pediatrician paediatrician receptionist agent
operator md rn np pa lpn cna hca prof professor radiologist pathologist anesthetist anaesthetist
anesthesiologist gynecologist gynaecologist obstetrician urologist endocrinologist rheumatologist
gastroenterologist nephrologist pulmonologist hematologist haematologist ophthalmologist optometrist
podiatrist audiologist geriatrician hospitalist internist intern technician nutritionist dispatcher
coordinator worker visitor lääkäri hoitaja sairaanhoitaja farmaseutti"""
RELATIVES = frozenset(_RELATIVES.split())
ROLES: dict[str, Role] = {
    **dict.fromkeys([*_PATIENTS.split(), *_RELATIVES.split()], "patient"),
    **dict.fromkeys(_DOCTORS.split(), "doctor"),
}


class Notice(str):
    """English words for what a reader must know, with a `code` by which a page can reword them."""

    code: str
    page: int | None  # counted from 1

    def __new__(cls, words: str, code: str = "other", page: int | None = None) -> "Notice":
        notice = super().__new__(cls, words)
        notice.code, notice.page = code, page
        return notice

    def within(self, place: str | None) -> "Notice":
        return Notice(f"{place}: {self}", self.code, self.page)


class Message(NamedTuple):
    role: Role
    text: str


@dataclass(frozen=True)
class Document:
    text: str
    source: str | None = None  # the file, and the place in it
    id: str | None = None
    title: str | None = None
    patient: str | None = None
    date: str | None = None
    status: str | None = None  # such as "preliminary" or "superseded"
    unread: tuple[Notice, ...] = ()  # each page or attachment whose text is missing, and why
    messages: tuple[Message, ...] = ()  # a conversation's turns; `text` is then its transcript
    columns: Mapping[str, object] = field(default_factory=dict)  # the rest of a table's row
    # The other fields of each of `messages`, where its file gave it any.
    message_columns: tuple[Mapping[str, object], ...] = ()
    structure: Structure = field(default_factory=Structure, repr=False)
    from_picture: bool = False  # some of the text was recognised in a photo or a scan
