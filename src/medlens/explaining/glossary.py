"""A language's glossary: plain tables, one entry a line, with columns separated by `|`."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from medlens.explaining.language import Language
from medlens.explaining.meaning import Source
from medlens.text.entries import Entry, split_cell

EVERYDAY_SENSE = "-"


class Line(NamedTuple):
    """An entry as its file has it. Most are never asked for, so it is parsed only then."""

    header: tuple[str, ...]
    text: str

    def cells(self) -> dict[str, str]:
        return dict(zip(self.header, map(str.strip, self.text.split("|")), strict=False))

    def entry(self) -> Entry:
        cells = self.cells()
        wordings = () if cells["wording"] == EVERYDAY_SENSE else split_cell(cells["wording"])
        expansion = cells.get("full form") or cells.get("sense")
        definition = cells.get("definition") or None
        return Entry(
            split_cell(cells["term"]), wordings, expansion, definition, int(cells["level"])
        )


class Listing(NamedTuple):
    """All that the glossary says under one key."""

    term: str  # as the glossary writes it
    senses: tuple[tuple[Entry, Source], ...]


def lines_of(path: Path) -> Iterator[Line]:
    first, *lines = path.read_text("utf-8-sig").splitlines()
    header = tuple(name.strip() for name in first.split("|"))
    return (Line(header, line) for line in lines if line.strip() and line[0] != "#")


def tables_of(language: Language) -> list[Path]:
    return sorted(language.folder.rglob("*.txt"))


class Glossary:
    def __init__(self, language: Language, clinic: Iterable[Entry] = ()) -> None:
        self.language = language
        # Plain tuples, which the garbage collector soon stops looking through.
        self._lines: dict[str, tuple[tuple[str, tuple[str, ...], str], ...]] = {}
        self._clinic: dict[str, list[tuple[str, Entry]]] = {}
        for path in tables_of(language):
            for line in lines_of(path):
                for term in line.text[: line.text.index("|")].split(";"):
                    key = language.key(term)
                    self._lines[key] = (*self._lines.get(key, ()), (term, *line))
        for entry in clinic:
            for term in entry.terms if entry.language in (None, language.code) else ():
                self._clinic.setdefault(language.key(term), []).append((term, entry))
        self.keys = self._lines.keys() | self._clinic.keys()
        # For the opening words of every phrase, the words that can come next.
        self.following: dict[str, set[str]] = {}
        for key in self.keys:
            while " " in key:
                key, _, word = key.rpartition(" ")
                self.following.setdefault(key, set()).add(word)

    def find(self, key: str, written: str = "") -> Listing | None:
        """The listing under a key. Where case tells terms apart (Mg, mg), `written` picks one."""
        if key not in self.keys:
            return None
        listed = [(term, Line(header, text)) for term, header, text in self._lines.get(key, ())]
        lines = [(term, line) for term, line in listed if term.strip() == written] or listed
        if len(lines) == 1 and key not in self._clinic:
            return Listing(lines[0][0].strip(), ((lines[0][1].entry(), Source.GLOSSARY),))
        entries = list(dict.fromkeys(line.entry() for _, line in lines))
        senses = {entry.expansion: (entry, Source.GLOSSARY) for entry in entries}
        term = lines[0][0].strip() if lines else ""
        if own := self._clinic.get(key, []):  # one for MS, mitral stenosis, is not for ms
            every = {line.entry().expansion for _, line in listed}
            others = {name.lower() for name in every.difference(senses) if name}
            own = [pair for pair in own if (pair[1].expansion or "").lower() not in others]
        # A clinic's entry that names one sense of an ambiguous term rewords that sense alone.
        names = {name.lower(): name for name in senses if name} if len(senses) > 1 else {}
        if any((entry.expansion or "").lower() not in names for _, entry in own):
            term, senses = own[0][0], {}
        for _, entry in own:
            name = names.get((entry.expansion or "").lower(), entry.expansion)
            if name is None and len(entries) == 1:
                name = entries[0].expansion
            terms = senses[name][0].terms if name in senses else entry.terms
            senses[name] = (entry._replace(terms=terms, expansion=name), Source.CLINIC)
        return Listing(term, tuple(senses.values()))

    def starting_with(self, letters: str) -> list[str]:
        first, last = (bisect_left(self._sorted, letters + end) for end in ("", "\uffff"))
        return [key for key in self._sorted[first:last] if key in self.keys]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.keys)

    def base_key(self, key: str) -> str | None:
        """The key itself, or the one that its last word is an inflection of."""
        if key in self.keys:
            return key
        opening, space, last = key.rpartition(" ")
        bases = (opening + space + base for base in self.language.bases[last])
        return next((base for base in bases if base in self.keys), None)
