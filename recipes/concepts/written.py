"""Reads the model-written tables of this folder. They name titles and headings, never codes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent


class Problem(NamedTuple):
    name: str
    title: str  # in ICD-10-CM
    heading: str  # in MeSH
    wordings: list[str]
    kind: str


def cells(path: Path, count: int) -> Iterator[list[str]]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield [cell.strip() for cell in (line + "|" * count).split("|")[:count]]


def listed(cell: str) -> list[str]:
    return [each.strip() for each in cell.split(";") if each.strip()]


def problems() -> list[Problem]:
    return [
        Problem(name, title, heading, listed(wordings), kind)
        for kind in ("symptom", "condition")
        for path in sorted(HERE.glob(f"{kind}s/*.txt"))
        for name, title, heading, wordings in cells(path, 4)
    ]


def vague() -> list[str]:
    return [phrase for (line,) in cells(HERE / "vague.txt", 1) for phrase in listed(line)]
