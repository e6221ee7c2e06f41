"""A conversation's tokens, numbered through all its messages, and the way back to its text."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, chain

from medlens.text.document import Message
from medlens.text.findings import Place
from medlens.text.quantities import quantities
from medlens.text.tokens import LINE_BREAK, is_word, normalize, tokens_of_repaired
from medlens.text.typography import repaired

QUOTED_TOKENS = 10  # at most, on each side of the words that a quote is about

_SENTENCE_ENDS = (".", "?", LINE_BREAK)


class Script:
    def __init__(self, messages: Sequence[Message]) -> None:
        self.messages = messages
        self.repaired = [repaired(message.text) for message in messages]
        self.tokens = list(map(tokens_of_repaired, self.repaired))
        self.texts = list(chain.from_iterable(each.texts for each in self.tokens))
        # Each message's first token, and at the end the number of tokens.
        self.offsets = [0, *accumulate(len(each.texts) for each in self.tokens)]
        self._run_starts, self._run_stops = _runs([message.role for message in messages])

    def message_of(self, token: int) -> int:
        return bisect_right(self.offsets, token) - 1

    def is_doctors(self, message: int) -> bool:
        return self.messages[message].role == "doctor"

    def place(self, first: int, stop: int) -> Place:
        message = self.message_of(first)
        own, offset = self.tokens[message], self.offsets[message]
        start, end = own.starts[first - offset], own.ends[stop - 1 - offset]
        return Place(message, start, end, self.messages[message].text[start:end])

    def tokens_of(self, message: int, start: int, end: int) -> tuple[int, int]:
        own, offset = self.tokens[message], self.offsets[message]
        return offset + bisect_right(own.ends, start), offset + bisect_left(own.starts, end)

    @cached_property
    def quantities(self) -> list[tuple[int, int]]:
        """The tokens of each number, with its sign, range and unit."""
        return [
            self.tokens_of(message, *place)
            for message, text in enumerate(self.repaired)
            for place in quantities(text)
        ]

    def sentence(self, first: int, stop: int, reach: int = QUOTED_TOKENS) -> tuple[int, int]:
        """The tokens of the sentence around some, or as much of it as is within reach."""
        message = self.message_of(first)
        earliest = max(self.offsets[message], first - reach)
        latest = min(self.offsets[message + 1], stop + reach)
        while first > earliest and normalize(self.texts[first - 1]) not in _SENTENCE_ENDS:
            first -= 1
        while stop < latest and normalize(self.texts[stop - 1]) not in _SENTENCE_ENDS:
            stop += 1
        while stop - 1 > first and normalize(self.texts[stop - 1]) in (".", ",", LINE_BREAK):
            stop -= 1
        while stop - 1 > first and self.texts[first] == ",":
            first += 1
        return first, stop

    def clause(self, first: int, stop: int, reach: int) -> tuple[int, int]:
        """Some tokens, widened on each side where a comma or the sentence's end is within reach."""
        message = self.message_of(first)
        opening, closing = self.offsets[message : message + 2]

        def is_break(token: int) -> bool:
            is_inside = opening <= token < closing
            return not is_inside or normalize(self.texts[token]) in (*_SENTENCE_ENDS, ",")

        before = next(filter(is_break, range(first - 1, first - 2 - reach, -1)), first - 1)
        return before + 1, next(filter(is_break, range(stop, stop + reach + 1)), stop)

    def quote(self, first: int, stop: int) -> Place:
        return self.place(*self.sentence(first, stop))

    def reply(self, question: int) -> range:
        """The tokens of the patient's messages that next follow one of the doctor's."""
        first = self._run_stops[question]
        stop = self._run_stops[first] if first < len(self.messages) else first
        return range(self.offsets[first], self.offsets[stop])

    def question(self, answer: int) -> int | None:
        """The doctor's message that last came before one of the patient's."""
        return self._run_starts[answer] - 1 if self._run_starts[answer] else None

    def count_words(self, first: int, stop: int) -> int:
        return sum(map(is_word, self.texts[first:stop]))


def _runs(roles: Sequence[str]) -> tuple[list[int], list[int]]:
    """For each message, where its speaker's run of messages starts and stops."""
    edges = [n for n in range(len(roles)) if n == 0 or roles[n] != roles[n - 1]] + [len(roles)]
    runs = [bisect_right(edges, number) for number in range(len(roles))]
    return [edges[run - 1] for run in runs], [edges[run] for run in runs]
