"""What the summary is made of: items under headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from medlens.text.findings import Detail, Place
from medlens.text.sentences import one_line

LEFT_OUT = "…"
LONGEST_QUOTE = 24  # words

_WORD = re.compile(r"[^\W_]+")


class Heading(StrEnum):
    READ_FIRST = "Read first"
    NOT_CHECKED = "Not checked"
    PATIENT = "Patient"
    PROBLEMS = "Problems"
    WANTS = "Wants"
    ALLERGIES = "Allergies"
    MEDICINES = "Medicines"
    TESTS = "Tests"
    PAST = "Past"
    UNSURE = "Unsure"
    DENIED = "Denied"
    OTHERS = "Others"


@dataclass
class Item:
    """One thing under a heading."""

    heading: Heading
    name: str
    places: tuple[Place, ...] = ()  # where it was said
    finding: int | None = None  # its number among the conversation's findings
    details: list[str] = field(default_factory=list)
    quote: str = ""
    shown: bool = True  # False where the summary has no room for it

    @property
    def text(self) -> str:
        details = f" ({', '.join(self.details)})" if self.details else ""
        return f"{self.name}{details} {self.quote}".strip()


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


def quoted(text: str) -> str:
    words = text.split()
    return f'"{" ".join(words[:LONGEST_QUOTE])}{LEFT_OUT * (len(words) > LONGEST_QUOTE)}"'


def wordings(details: Sequence[Detail]) -> list[str]:
    return list(dict.fromkeys(one_line(each.text) for each in sorted(details)))
