"""The shipped tables, which recipes/concepts/build.py makes."""

import gzip
from pathlib import Path
from typing import NamedTuple

from medlens.text.findings import Concept

DATA = Path(__file__).parent / "data"
NARROWER = "~"  # before a key that says more than its concept's name: "high fever"


class Row(NamedTuple):
    """A line of a table. A row without a name holds keys that must get no concept."""

    name: str
    icd10: str
    mesh: str
    kind: str
    keys: str  # joined by ";"

    @property
    def concept(self) -> Concept | None:
        return Concept(self.name, self.icd10 or None, self.mesh or None) if self.name else None


def read_lines(name: str) -> list[str]:
    return gzip.decompress((DATA / f"{name}.gz").read_bytes()).decode().splitlines()


def read_rows(name: str) -> list[Row]:
    return [Row._make(line.split("\t")) for line in read_lines(name)]
