"""New conversations from labelled ones: exchanges recombined, terms swapped, and worse typing."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from marks import ALERTS, Chat, Mark, Turn

_SWAPPED = {"medication": 0.5, "allergy": 0.4, "problem": 0.25, "procedure": 0.15}
_RENUMBERED = 100
_LONGEST_HOST = 380  # characters
_PRONOUN = re.compile(r"\b(?:he|she|hes|shes|his|her|him|it|its|that|they)\b", re.IGNORECASE)
# A term that is more than a name, such as "cant sleep" or "allergic to", fits only its own place.
_NOT_A_NAME = re.compile(
    r"allerg|intoler|nkda|nka|react|\b(?:no|not|\w+n'?t|meds?|medic\w+)\b", re.I
)


def marks_of(chat: Chat) -> Iterator[Mark]:
    return (mark for turn in chat.turns for mark in turn.marks)


def has_alert(chat: Chat) -> bool:
    return any(mark.kind in ALERTS for mark in marks_of(chat))


def edited(turn: Turn, start: int, end: int, new: str) -> Turn:
    def moved(place: int) -> int:
        return place if place <= start else max(place + len(new) - (end - start), start)

    marks = tuple(
        mark._replace(start=moved(mark.start), end=moved(mark.end)) for mark in turn.marks
    )
    return Turn(turn.role, turn.text[:start] + new + turn.text[end:], marks)


class Augmenter:
    def __init__(self, chats: list[Chat], draw: random.Random) -> None:
        self.draw = draw
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        self.exchanges: list[list[Turn]] = []
        self.hosts: list[list[Turn]] = []  # ordinary chats and real messages, to bury an alert in
        for chat in chats:
            if has_alert(chat) or chat.unlabelled:
                continue
            for turn in chat.turns:
                for mark in turn.marks:
                    if self._is_name(turn, mark) and mark.state == "current":
                        counts[mark.kind][turn.text[mark.start : mark.end].lower()] += 1
            if all(mark.kind != "patient" for mark in marks_of(chat)):
                self.exchanges += _self_contained(chat)
                is_short = sum(len(turn.text) for turn in chat.turns) < _LONGEST_HOST
                if is_short and not chat.name.startswith(("alerts", "drills")):
                    self.hosts.append(chat.turns)
        counts["allergy"] += counts["medication"]
        self.names = {
            kind: [name for name, count in names.items() for _ in range(min(count - 1, 3))]
            for kind, names in counts.items()
        }

    def __call__(self, chat: Chat) -> Chat:
        if chat.unlabelled:
            return (
                replace(chat, turns=[self._unpunctuated(self._mistyped(t)) for t in chat.turns[:1]])
                if self.draw.random() < 0.4
                else chat
            )
        turns, chance = list(chat.turns), self.draw.random
        is_writer = all(mark.kind != "patient" for mark in marks_of(chat))
        if is_writer and turns[-1].role == "patient" and self.exchanges and chance() < 0.2:
            turns = self._recombined(turns)
        elif is_writer and len(turns) == 1 and chat.name.startswith("alerts") and chance() < 0.35:
            turns = self._buried(turns[0])
        if not has_alert(chat) and chance() < 0.5:
            turns = self._swapped(turns)
        if chance() < 0.3:
            turns = [self._mistyped(turn) if turn.role == "patient" else turn for turn in turns]
        if chance() < 0.25:
            turns = list(map(self._unpunctuated, turns))
        elif chance() < 0.2:
            turns = [_with_full_stop(turn) for turn in turns]
        return Chat(chat.name, turns)

    def drills(self) -> list[Chat]:
        """Exchanges alone and with other terms: short answers are the hardest thing to learn."""
        return [Chat("", self._swapped(list(turns), eagerness=3)) for turns in self.exchanges]

    def _is_name(self, turn: Turn, mark: Mark) -> bool:
        words = turn.text[mark.start : mark.end]
        is_short = mark.kind in _SWAPPED and len(words.split()) <= 2
        return is_short and mark.state != "lack" and not _NOT_A_NAME.search(words)

    def _recombined(self, turns: list[Turn]) -> list[Turn]:
        exchange = self.draw.choice(self.exchanges)
        said = " ".join(turn.text for turn in turns).lower()
        if any(
            t.text[m.start : m.end].lower() in said for t in exchange for m in t.marks if m.is_fact
        ):
            return turns
        return turns + [_as_aside(turn) for turn in exchange]

    def _buried(self, short: Turn) -> list[Turn]:
        """An alert or its look-alike inside something ordinary, so that style cannot tell them."""
        turns = [_as_aside(turn) for turn in self.draw.choice(self.hosts)]
        if len(turns) > 1:
            turns.insert(
                0 if turns[-1].role == "doctor" else self.draw.choice([0, len(turns)]), short
            )
            return turns
        first, last = self.draw.sample([short, *turns], 2)
        first = _with_full_stop(first)
        shift = len(first.text) + 1
        moved = (m._replace(start=m.start + shift, end=m.end + shift) for m in last.marks)
        return [Turn("patient", f"{first.text} {last.text}", (*first.marks, *moved))]

    def _swapped(self, turns: list[Turn], eagerness: float = 1) -> list[Turn]:
        """A fact gets another name only where all its mentions have one wording."""
        wordings = defaultdict(set)
        for turn in turns:
            for mark in turn.marks:
                if mark.is_fact:
                    wordings[mark.numbers].add(turn.text[mark.start : mark.end].lower())
        swaps: dict[str, str | None] = {}
        for number, turn in enumerate(turns):
            for mark in sorted(turn.marks, reverse=True):
                name = turn.text[mark.start : mark.end].lower()
                if self._is_name(turn, mark) and (
                    not mark.numbers or len(wordings[mark.numbers]) == 1
                ):
                    swaps_it = (
                        self.names.get(mark.kind)
                        and self.draw.random() < eagerness * _SWAPPED[mark.kind]
                    )
                    new = self.draw.choice(self.names[mark.kind]) if swaps_it else None
                    if new := swaps.setdefault(name, new):
                        turns[number] = edited(turns[number], mark.start, mark.end, new)
        return turns

    def _mistyped(self, turn: Turn) -> Turn:
        for word in reversed(list(re.finditer(r"[A-Za-z]{5,}", turn.text))):
            if self.draw.random() < 0.08:
                at = self.draw.randrange(word.start() + 1, word.end() - 2)
                one, other = turn.text[at : at + 2]
                slips = (other + one, one, one + one + other, self.draw.choice("aeiou") + other)
                turn = edited(turn, at, at + 2, self.draw.choice(slips))
        return turn

    def _unpunctuated(self, turn: Turn) -> Turn:
        stops = r"[.,!?](?= |$)" if turn.role == "patient" else r"[.?]$"
        for stop in reversed(list(re.finditer(stops, turn.text))):
            if self.draw.random() < 0.6 and len(turn.text) > 1:
                turn = edited(turn, *stop.span(), "")
        return turn


def _with_full_stop(turn: Turn) -> Turn:
    is_bare = turn.role == "patient" and turn.text[-1:].isalnum()
    return turn._replace(text=turn.text + ".") if is_bare else turn


def _as_aside(turn: Turn) -> Turn:
    """With numbers of its own, and no main complaint."""
    marks = (
        mark._replace(
            numbers=tuple(n + _RENUMBERED for n in mark.numbers), stars=min(mark.stars, 1)
        )
        for mark in turn.marks
    )
    return turn._replace(marks=tuple(marks))


def _self_contained(chat: Chat) -> Iterator[list[Turn]]:
    """The questions, with their answers, that nothing else in the chat bears on."""
    starts = [number for number, turn in enumerate(chat.turns) if turn.role == "doctor"]
    for start, stop in zip(starts, [*starts[1:], len(chat.turns)], strict=False):
        inside, outside = chat.turns[start:stop], chat.turns[:start] + chat.turns[stop:]
        own, others = (
            {n for t in ts for m in t.marks for n in m.numbers} for ts in (inside, outside)
        )
        asks = any(mark.is_fact for mark in inside[0].marks) and not _PRONOUN.search(inside[0].text)
        if asks and len(inside) > 1 and own.isdisjoint(others):
            yield inside
