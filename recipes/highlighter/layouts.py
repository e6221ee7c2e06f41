"""The labelled messages again, with other terms in them and in other layouts."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from medlens.text.labels import Labelled, from_inline, to_inline
from medlens.text.results import WITH_STATUS, Category, Status
from medlens.training.messages import written_messages

# Written files of hard cases, and how many times each line is repeated with other terms.
EMPHASIS = {"scope": 6}
FORMS = 1200

Names = dict[Category, list[str]]

_BOXES = [("☒", "☐"), ("☑", "☐"), (r"\[x\]", r"\[ \]"), ("(x)", "( )")]
_SPAN = re.compile(r"\[[^\[\]|]+\|(problem|medication|procedure)\b")


def familiar(messages: list[Labelled]) -> list[Labelled]:
    """What the starting model has already been taught."""
    emphasised = {message for file in EMPHASIS for message in written_messages(file)}
    old = [message for message in messages if message not in emphasised]
    return [*old, *as_lists(old), *as_wrapped(old)]


def new(messages: list[Labelled]) -> list[Labelled]:
    names = _names(messages)
    return [*as_forms(names), *with_other_terms(messages, names)]


def _names(messages: list[Labelled]) -> Names:
    """Short names that have been seen denied or doubted, and so fit into any such sentence."""
    names: Names = defaultdict(list)
    for message in messages:
        for start, end, category, status in message.spans:
            name = message.text[start:end]
            is_plain = re.fullmatch(r"\w+(?: \w+){0,2}", name)
            if is_plain and category in WITH_STATUS and status != Status.PRESENT:
                names[category].append(name)
    return names


def with_other_terms(messages: list[Labelled], names: Names) -> Iterator[Labelled]:
    chance, kept = random.Random(0), set(messages)

    def swap(span: re.Match[str]) -> str:
        other = chance.choice(names[Category(span[1])])
        return f"[{other}|{span[1]}" if chance.random() < 0.6 else span[0]

    for file, times in EMPHASIS.items():
        for line in map(to_inline, filter(kept.__contains__, written_messages(file))):
            yield from (from_inline(_SPAN.sub(swap, line)) for _ in range(times))


def as_forms(names: Names) -> Iterator[Labelled]:
    """Tick boxes and tables. The network only finds the names: `text.forms` reads the ticks."""
    chance = random.Random(0)
    for _ in range(FORMS):
        on, off = chance.choice(_BOXES)
        either, between = chance.choice(["{yes} Yes {no} No", "Yes {yes} No {no}"]), r"\n"
        head, row, (on, off) = chance.choice(
            [
                ("", "{yes} {name}", (on, off)),
                ("", "{name} {yes}", (on, off)),
                ("", "{name}" + chance.choice([" ", ": ", "? ", r" \| "]) + either, (on, off)),
                ("", either + " {name}", (on, off)),
                (r"Symptom \| Yes \| No\n", r"{name} \| {yes} \| {no}", ("X", "")),
                (r"\| Yes \| No\n", r"{name} \| {yes} \| {no}", (on, off)),
                (r"Condition Yes No\n", "{name} {yes} {no}", ("X", "")),
            ]
        )
        if chance.random() < 0.25:
            between = r" \| " if "|" in row else " "
        rows = []
        for category in chance.choices(list(names), list(map(len, names.values())), k=4):
            yes, no = chance.choice([(on, off), (off, on), (off, on), (off, off)])
            name = f"[{chance.choice(names[category])}|{category}]"
            rows.append(row.format(name=name, yes=yes, no=no))
        form = from_inline(head + between.join(rows[: chance.randint(1, 4)]))
        spans = tuple(span._replace(status=None) for span in form.spans)
        yield replace(form, spans=spans, cues=None)


def as_lists(messages: list[Labelled]) -> Iterator[Labelled]:
    """Short messages as the items of bulleted lists, where no item's status reaches the next."""
    chance = random.Random(0)
    short = [
        to_inline(replace(message, category=None))
        for message in messages
        if message.spans
        and message.cues is not None
        and len(message.text) < 32
        and "\n" not in message.text
    ]
    for _ in range(len(short)):
        bullet = chance.choice(["- ", "- ", "* ", "{}. ", ""])
        items = enumerate(chance.sample(short, chance.randint(2, 5)), start=1)
        yield from_inline("\\n".join(bullet.format(number) + item for number, item in items))


def as_wrapped(messages: list[Labelled]) -> Iterator[Labelled]:
    """Sentences with a denial, wrapped as in an email, where a line's end stops nothing."""
    chance = random.Random(0)
    for message in messages:
        is_prose = len(message.text.split()) > 3 and "\n" not in message.text
        if is_prose and any(span.status == Status.ABSENT for span in message.spans):
            inside = re.finditer(r"(?<=[a-z]{2}) (?=[a-z])", message.text)
            after_cues = {end for _, end in message.cues or ()}
            text = list(message.text)
            for place in (space.start() for space in inside):
                if chance.random() < (0.3 if place in after_cues else 0.07):
                    text[place] = "\n"
            if "\n" in text:
                yield replace(message, text="".join(text))
