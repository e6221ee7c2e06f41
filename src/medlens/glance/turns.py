"""One message of a conversation, with its spans and sentences."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property

from medlens.glance.words import only, pattern
from medlens.text.findings import Place
from medlens.text.results import Cue, Span
from medlens.text.sentences import sentences

_LONGEST_QUOTE = 260  # characters, of a sentence that is quoted whole
_NEAR = 80  # characters
_STOP = re.compile(r"[?!]+\s+|(?<=[a-z]{3}\.)(?:\s+|(?=[A-Z]))|(?<=[a-z] \d\.) +(?=[A-Z])|[\r\n]+")
_STUMBLE = r"(?:, *)?<<hesitation>>,?|\b([a-z']{1,5}(?: [a-z']{1,5})?),? (?=\1\b)"


class Turn:
    def __init__(self, number: int, text: str, spans: Sequence[Span]) -> None:
        self.number, self.text, self.spans = number, text, spans

    @cached_property
    def fluent(self) -> str:
        """The text with each "um" and stutter blanked out, and every offset kept."""
        return pattern(_STUMBLE).sub(lambda found: " " * len(found[0]), self.text)

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        """As the text layer finds them, and also before a small letter, as people type in chats."""
        found = []
        for start, end in sentences(self.text):
            for stop in _STOP.finditer(self.text, start, end):
                around = self.span_at(stop.end())
                inside = around and around.start < stop.end()
                if not inside and self.text[start : stop.end()].strip():
                    found.append((start, stop.end()))
                    start = stop.end()
            found.append((start, end))
        return found or [(0, len(self.text))]

    @cached_property
    def is_plain(self) -> bool:
        """Whether the spans say all that the message says."""
        return only("plain", self.unmarked(self.spans, 0, len(self.text)))

    def unmarked(self, spans: Sequence[Span], start: int, end: int) -> str:
        """A stretch of the message without these spans and their cues."""
        parts = {(part.start, part.end) for span in spans for part in (span, span.cue) if part}
        rest, done = "", start
        for first, last in sorted(parts):
            if start <= first < end:
                rest, done = f"{rest}{self.text[done:first]} ", max(done, last)
        return rest + self.text[done:end]

    def sentence_at(self, offset: int) -> tuple[int, int]:
        index = bisect_right(self.sentences, offset, key=lambda sentence: sentence[0])
        return self.sentences[max(0, index - 1)]

    def span_at(self, offset: int) -> Span | None:
        index = bisect_right(self.spans, offset, key=lambda span: span.start)
        return self.spans[index - 1] if index and offset < self.spans[index - 1].end else None

    def follows(self, words: str, span: Span) -> re.Match[str] | None:
        """The match of a pattern that ends right where the span starts, within its sentence."""
        start = max(self.sentence_at(span.start)[0], span.start - _NEAR)
        return pattern(f"(?:{words})$").search(self.fluent, start, span.start)

    def place(self, start: int, end: int) -> Place:
        text = self.text[start:end]
        start += len(text) - len(text.lstrip())
        return Place(self.number, start, start + len(text.strip()), text.strip())

    def place_of(self, part: Span | Cue) -> Place:
        return Place(self.number, part.start, part.end, part.text)

    def clause(self, *parts: Span | Cue | Place | None) -> Place:
        """The sentences that hold these parts; of a very long one, the words around them."""
        first = min(part.start for part in parts if part)
        last = max(part.end for part in parts if part)
        start, end = self.sentence_at(first)[0], self.sentence_at(last - 1)[1]
        if end - start > _LONGEST_QUOTE:
            reach = _LONGEST_QUOTE // 2
            start = max(start, self.text.rfind(" ", 0, max(0, first - reach)))
            end = min(end, space if (space := self.text.find(" ", last + reach)) > 0 else end)
        return self.place(start, end)

    def opening(self) -> Place:
        """The start of the message, in whole sentences where they are short."""
        ends = [end for _, end in self.sentences if end <= _LONGEST_QUOTE]
        return self.place(0, ends[-1] if ends else self.text.rfind(" ", 0, _LONGEST_QUOTE))
