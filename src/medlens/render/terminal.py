"""Results for a terminal: in colour, or with brackets that say the same."""

import re
from collections.abc import Iterator

from medlens.glance.summary import Heading
from medlens.render import wording
from medlens.render.json import Result
from medlens.text.document import Document
from medlens.text.findings import Conversation
from medlens.text.results import Category, Explanation, Highlights, Span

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
            lines += self._explanation(result)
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

    def _explanation(self, note: Explanation) -> Iterator[str]:
        say = wording.phrases(note.language)
        yield "".join(
            self._style(text, _UNDERLINED) + self._style(f" [{wording.gloss(term, say)}]", _GLOSS)
            if term
            else self._style(text)
            for text, term in wording.pieces(note.text, note.terms)
        ).rstrip()
        if note.terms:
            yield "\n" + self._style(say["word_list"], _BOLD)
            yield f"{say['not_diagnoses']}\n{say['model_written']}"
        for clause, terms in wording.word_list(note):
            yield self._style(f"\n“{clause}”")
            for term in terms:
                name = " ".join(term.text.split())
                name += f" ({term.expansion})" if term.expansion else ""
                meaning = ". ".join(filter(None, (wording.gloss(term, say), term.definition)))
                yield f"  {self._style(name, _BOLD)}: {self._style(meaning)}"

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
