"""Results for a terminal: in colour, or with brackets that say the same."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from medlens.glance.items import Heading
from medlens.render import wording
from medlens.render.json import Result
from medlens.render.layout import Block, Line, lay_out
from medlens.text.document import Document
from medlens.text.findings import Conversation
from medlens.text.results import Category, Explanation, Highlights, Span
from medlens.text.structure import Structure

_BOLD, _FAINT, _UNDERLINED, _CUE, _GLOSS, _NOTICE = "1", "2", "4", "1;4", "36", "1;33"
_ALERT = "1;7;31"
_COLOURS = {
    Category.PROBLEM: "1;31",
    Category.ALLERGY: "1;7;31",
    Category.ANATOMY: "1;35",
    Category.MEDICATION: "1;32",
    Category.DOSE: "32",
    Category.PROCEDURE: "1;34",
    Category.MEASUREMENT: "1;36",
    Category.TIME: "36",
    Category.BACKGROUND: "35",
    Category.SEVERITY: "33",
}
_WIDEST_PADDED_CELL = 45  # characters; a longer one pushes the rest of its own row along
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def neutralised(text: str) -> str:
    """Text that cannot move the cursor, recolour the screen or reorder what is around it."""
    return _CONTROL.sub("\ufffd", re.sub("\r\n?|[\v\f]", "\n", text))


class Terminal:
    def __init__(self, colour: bool, brief: bool = False) -> None:
        self._colour, self._brief = colour, brief

    def render(self, result: Result, document: Document) -> str:
        lines = [self._style(f"== {title}", _BOLD)] if (title := wording.heading(document)) else []
        lines += [self._style(f"! {each}", _NOTICE) for each in wording.notices(result, document)]
        if isinstance(result, Highlights):
            lines.append(self._highlights(result))
        elif isinstance(result, Explanation):
            lines += self._explanation(result, document.structure)
        else:
            lines += self._conversation(result)
        return "\n".join(lines)

    def _style(self, text: str, code: str | None = None) -> str:
        text = neutralised(text)
        return f"\x1b[{code}m{text}\x1b[0m" if self._colour and code else text

    def _highlights(self, result: Highlights) -> str:
        shown = []
        for text, mark in wording.pieces(result.text, wording.spans_and_cues(result)):
            if not isinstance(mark, Span):
                shown.append(self._style(text, mark and _CUE))
            elif not self._colour:
                about = filter(None, (text, mark.category, wording.status_note(mark)))
                shown.append(self._style(f"[{' | '.join(about)}]"))
            else:
                shown.append(self._style(text, _COLOURS[mark.category]))
                if note := wording.status_note(mark):
                    shown.append(self._style(f" ({note})", _BOLD))
        return "".join(shown).rstrip()

    def _explanation(self, note: Explanation, structure: Structure) -> Iterator[str]:
        # In a pipe or a file, each line of the note stays one line.
        blocks = lay_out(note, structure, cut=self._colour)
        for block in blocks:
            widths = _column_widths(note.text, block)
            for line in block.lines:
                yield self._line(note, line, widths)
                yield from self._meanings(line)
        if any(line.meanings for block in blocks for line in block.lines):
            say = wording.phrases(note.language)
            yield "\n" + self._style(f"{say['not_diagnoses']}\n{say['model_written']}", _FAINT)

    def _line(self, note: Explanation, line: Line, widths: list[int]) -> str:
        def styled(start: int, end: int) -> str:
            pieces = wording.term_pieces(note, start, end)
            return "".join(self._style(it, _UNDERLINED if term else None) for it, term in pieces)

        if not widths:
            return styled(line.start, line.end)
        cells = [
            styled(start, end) + " " * (width - (end - start))
            for (start, end), width in zip(_cells(note.text, line), widths, strict=False)
        ]
        return ("  " if "\t" in note.text[line.start : line.end] else " | ").join(cells).rstrip()

    def _meanings(self, line: Line) -> Iterator[str]:
        for _, name, plain in line.meanings:
            yield self._style(f"  ↳ {name}: {plain}" if name else f"  ↳ {plain}", _GLOSS)

    def _conversation(self, chat: Conversation) -> Iterator[str]:
        for line in chat.summary.splitlines() or ["No findings."]:
            heading, colon, items = line.partition(":")
            is_first = heading in (Heading.READ_FIRST, Heading.NOT_CHECKED)
            yield self._style(heading + colon, _ALERT if is_first else _BOLD) + self._style(items)
        if not chat.alerts:
            yield self._style(f"({wording.NO_ALL_CLEAR})", _FAINT)
        if self._brief:
            return
        yield ""
        for role, message in zip(chat.roles, chat.messages, strict=True):
            # Indented, so that a patient's own line cannot pass for the doctor's turn.
            text = self._highlights(message).replace("\n", "\n    ")
            yield f"{self._style(role.title(), _BOLD)}: {text}"


def _cells(text: str, line: Line) -> Iterator[tuple[int, int]]:
    start, row = line.start, text[line.start : line.end]
    for cell in row.split("\t" if "\t" in row else "|"):
        first = start + len(cell) - len(cell.lstrip())
        yield first, first + len(cell.strip())
        start += len(cell) + 1


def _column_widths(text: str, block: Block) -> list[int]:
    if block.kind != "table":
        return []
    rows = ([end - start for start, end in _cells(text, line)] for line in block.lines)
    return [min(max(column), _WIDEST_PADDED_CELL) for column in zip_longest(*rows, fillvalue=0)]
