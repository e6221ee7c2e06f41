"""Labelled conversations, and the inline form that LABELLING.md describes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

FACTS = {"p": "problem", "m": "medication", "a": "allergy", "x": "procedure", "b": "background"}
DETAILS = {"s": "site", "t": "time", "v": "severity", "d": "dose", "r": "result"}
DETAILS |= {"e": "reaction", "w": "person"}
STATES = ("current", "past", "denied", "unsure", "open", "lack", "skip", "void")
ALERTS = ("self-harm", "poisoning", "heart", "breathing", "brain", "bleeding", "infection")
ALERTS += ("pregnancy", "abuse", "other")
REQUESTS = ("advice", "prescription", "results", "appointment", "document")
ROLES = {"P": "patient", "D": "doctor"}

_PIECE = re.compile(
    r"\[(?P<words>[^\[\]|]+)\|(?P<label>[^\[\]|]+)\]|\{(?P<cue>[^{}]+)\}"
    r"|<<(?P<opens>[\w-]+): ?|(?P<closes>>>)"
)
_LABEL = re.compile(r"(?P<kind>patient|[a-z]) ?(?P<numbers>\d+(?:, ?\d+)*)?(?P<states>(?: \w+)*)")


class Mark(NamedTuple):
    """Some words of a message: a fact, a detail, the patient, a cue, an alert or a request."""

    start: int
    end: int
    kind: str
    numbers: tuple[int, ...] = ()
    state: str = "current"
    other: bool = False
    stars: int = 0

    @property
    def is_fact(self) -> bool:
        return self.kind in FACTS.values()

    @property
    def is_clause(self) -> bool:
        return self.kind in ALERTS or self.kind in REQUESTS


class Turn(NamedTuple):
    role: str
    text: str
    marks: tuple[Mark, ...]


@dataclass
class Chat:
    name: str  # its file and line, or its id in a corpus
    turns: list[Turn] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    unlabelled: tuple[str, ...] = ()  # the heads that its marks say nothing about


def parse(line: str) -> tuple[str, tuple[Mark, ...]]:
    """A message's text and its marks. Raises ValueError where the marks are malformed."""
    line = line.replace("\\n", "\n")
    text, marks, done, opened = "", [], 0, None
    for piece in _PIECE.finditer(line):
        text += line[done : piece.start()]
        start, done = len(text), piece.end()
        text += piece["words"] or piece["cue"] or ""
        if piece["words"]:
            marks.append(_mark(start, len(text), piece["label"]))
        elif piece["cue"]:
            marks.append(Mark(start, len(text), "cue"))
        elif piece["opens"] in ALERTS + REQUESTS and not opened:
            opened = Mark(start, start, piece["opens"])
        elif piece["closes"] and opened:
            marks.append(opened._replace(end=start))
            opened = None
        else:
            raise ValueError(f"unknown, nested or unopened {piece[0]}")
    text += line[done:]
    if opened or re.search(r"\|\w+[\d *,\w]*\]|\[[^\]]*\||[{}]", text):
        raise ValueError("a mark is not closed, or stands inside another")
    return text, tuple(marks)


def _mark(start: int, end: int, label: str) -> Mark:
    fields = _LABEL.fullmatch(" ".join(label.replace("*", "").split()))
    kinds = FACTS | DETAILS | {"patient": "patient"}
    words = fields["states"].split() if fields else []
    states = [word for word in words if word != "other"] or ["current"]
    if not fields or fields["kind"] not in kinds or len(states) > 1 or states[0] not in STATES:
        raise ValueError(f"unknown label {label!r}")
    numbers = tuple(map(int, re.findall(r"\d+", fields["numbers"] or "")))
    kind = kinds[fields["kind"]]
    return Mark(start, end, kind, numbers, states[0], "other" in words, label.count("*"))


def read_written(path: Path) -> Iterator[Chat]:
    chat, unlabelled = None, ("kind", "cue") if path.name.startswith("forum") else ()
    for number, line in enumerate([*path.read_text("utf-8").split("\n"), ""], 1):
        if not line.strip() or line.startswith("#"):
            if chat:
                yield checked(chat)
            chat = None
            continue
        chat = chat or Chat(f"{path.name}:{number}", unlabelled=unlabelled)
        role, _, written = line.partition(": ")
        try:
            chat.turns.append(Turn(ROLES[role], *parse(written)))
        except KeyError:
            chat.faults.append(f"line {number}: a message starts with 'P: ' or 'D: '")
        except ValueError as error:
            chat.faults.append(f"line {number}: {error}")


def checked(chat: Chat) -> Chat:
    marks = [mark for turn in chat.turns for mark in turn.marks]
    facts = {number for mark in marks if mark.is_fact for number in mark.numbers}
    strays = {number for mark in marks for number in mark.numbers} - facts
    if strays and not chat.faults:
        chat.faults.append(f"no fact has the number {min(strays)}")
    return chat
