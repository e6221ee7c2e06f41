"""Which of several documents a newer one replaces."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")


class Id(NamedTuple):
    root: str  # who issued it; "" where that is not said
    extension: str


class Version(NamedTuple):
    patient: str | None
    id: Id | None
    replaces: tuple[Id, ...] = ()
    series: Id | None = None  # what all versions of the document share
    number: int | None = None
    void: bool = False  # entered in error, so it replaces no other document


def superseded(versions: Mapping[Key, Version]) -> set[Key]:
    roots: dict[tuple[str | None, str], set[str]] = {}
    latest: dict[tuple[str | None, Id], int] = {}
    for each in versions.values():
        # Some systems give every version the same id.
        for old in () if each.void else each.replaces:
            if each.id is None or old not in (each.id, each.id._replace(root="")):
                roots.setdefault((each.patient, old.extension), set()).add(old.root)
        if each.series and each.number is not None and not each.void:
            key = each.patient, each.series
            latest[key] = max(latest.get(key, each.number), each.number)

    def is_replaced(each: Version) -> bool:
        if each.id and (named := roots.get((each.patient, each.id.extension))):
            lacks_root = each.id.extension and ("" in named or not each.id.root)
            if each.id.root in named or lacks_root:
                return True
        if each.series is None or each.number is None:
            return False
        return each.number < latest.get((each.patient, each.series), each.number)

    return {key for key, each in versions.items() if is_replaced(each)}
