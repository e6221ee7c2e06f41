"""Labels on the public corpora, kept as offsets without their text.

    stand_off.py CORPORA show NAME FIRST LAST    print a corpus's texts, with their ids
    stand_off.py CORPORA add SKELETONS OUTPUT    align skeletons, and merge them into OUTPUT

An id is `NAME:LINE`. For a consultation it is `NAME:LINE:FIRST-LAST`, a run of its messages.
"""

import json
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from marks import Chat, Mark, Turn, checked, parse

_TOKEN = re.compile(r"\.\.\.|[^\W\d_]+|\d+|\S")
_QUOTES = str.maketrans("‘’“”", "''\"\"")


@cache
def corpus(corpora: Path, name: str) -> list[dict[str, Any]]:
    return list(map(json.loads, (corpora / f"{name}.jsonl").read_bytes().splitlines()))


def messages_of(corpora: Path, key: str) -> list[tuple[str, str]]:
    name, line, *run = key.split(":")
    row = corpus(corpora, name)[int(line) - 1]
    if "text" in row:
        return [("patient", row["text"])]
    first, last = map(int, run[0].split("-")) if run else (0, len(row["messages"]))
    return [(each["role"], each["text"]) for each in row["messages"][first : last + 1]]


def read_real(corpora: Path, path: Path) -> Iterator[Chat]:
    for row in map(json.loads, path.read_bytes().splitlines()):
        turns = [
            Turn(role, text, tuple(Mark(*m[:3], tuple(m[3]), *m[4:]) for m in marks))
            for (role, text), marks in zip(
                messages_of(corpora, row["id"]), row["marks"], strict=True
            )
        ]
        yield checked(Chat(row["id"], turns))


def align(skeleton: str, texts: list[str]) -> list[list[Mark]]:
    """Each text's marks. The skeleton's words are found in order, each mark's side by side."""
    written, marks = parse(skeleton)
    whole = "\n".join(texts)
    source = [token for token in _TOKEN.finditer(whole.translate(_QUOTES)) if token[0] != "..."]
    forms = [token[0].lower() for token in source]
    tokens = [token for token in _TOKEN.finditer(written.translate(_QUOTES)) if token[0] != "..."]
    runs: list[list[re.Match[str]]] = []
    for token in tokens:
        inside = any(m.start < token.start() < m.end for m in marks if not m.is_clause)
        runs[-1].append(token) if inside and runs else runs.append([token])

    def fits(run: list[re.Match[str]], at: int) -> bool:
        return forms[at : at + len(run)] == [token[0].lower() for token in run]

    places, at = [], 0
    for run in runs:
        place = next((each for each in range(at, len(forms)) if fits(run, each)), None)
        if place is None:
            raise ValueError(f"{written[run[0].start() : run[-1].end()]!r} is not found in order")
        places.append(place)
        at = place + len(run)
    # A plain word or a cue may have matched too early: it belongs just before what follows it.
    spans = [m for m in marks if not m.is_clause and m.kind != "cue"]
    for number in reversed(range(len(runs) - 1)):
        run, following = runs[number], runs[number + 1]
        is_span = any(m.start <= run[0].start() < m.end for m in spans)
        is_last = any(m.is_clause and m.end == run[-1].end() for m in marks)
        skips = "..." in written[run[-1].end() : following[0].start()]
        follows_on = number and places[number - 1] + len(runs[number - 1]) == places[number]
        if not (is_span or is_last or skips or follows_on):
            latest = range(places[number + 1] - len(run), places[number] - 1, -1)
            places[number] = next(each for each in latest if fits(run, each))

    found = [
        source[place + k] for run, place in zip(runs, places, strict=True) for k in range(len(run))
    ]
    placed: list[list[Mark]] = [[] for _ in texts]
    for mark in marks:
        own = [
            f
            for t, f in zip(tokens, found, strict=True)
            if mark.start < t.end() and t.start() < mark.end
        ]
        if not own:
            raise ValueError("a mark is empty")
        start, end, number = own[0].start(), own[-1].end(), 0
        while start > len(texts[number]):
            start, end = start - len(texts[number]) - 1, end - len(texts[number]) - 1
            number += 1
        placed[number].append(mark._replace(start=start, end=min(end, len(texts[number]))))
    return placed


def add(corpora: Path, skeletons: Path, output: Path) -> None:
    kept = map(json.loads, output.read_bytes().splitlines()) if output.exists() else ()
    rows = {row["id"]: row for row in kept}
    lines = dict(line.partition(" ")[::2] for line in skeletons.read_text("utf-8").splitlines())
    for key, skeleton in lines.items():
        if not key:
            continue
        try:
            texts = [text for _, text in messages_of(corpora, key)]
            rows[key] = {"id": key, "marks": align(skeleton, texts)}
        except ValueError as error:
            print(f"{key}: {error}")
    output.write_text(
        "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows.values())
    )
    print(len(rows), "texts")


def show(corpora: Path, name: str, first: int, last: int) -> None:
    for line, row in enumerate(corpus(corpora, name)[first - 1 : last], first):
        if "messages" in row:
            print(f"{name}:{line}")
            for number, each in enumerate(row["messages"]):
                print(f" {number} {each['role'][0].upper()}: {each['text']}")
        elif row.get("first_person", True):
            print(f"{name}:{line}", " ".join(row["text"].split()))


if __name__ == "__main__":
    folder, command, *rest = sys.argv[1:]
    if command == "show":
        show(Path(folder), rest[0], int(rest[1]), int(rest[2]))
    else:
        add(Path(folder), Path(rest[0]), Path(rest[1]))
