"""brat's stand-off form: NAME.txt with NAME.ann beside it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from medlens.documents.decoding import decode
from medlens.documents.labels.marks import (
    CUE,
    PLAIN,
    Mark,
    Reading,
    at,
    check_quote,
    name_of,
    status_of,
)
from medlens.errors import MedlensError
from medlens.text.folders import read_manifest, writing_folder
from medlens.text.labels import Labelled
from medlens.text.results import Category, Status

FORMAT = 1
_MANIFEST = "labels"  # each text's conversation and category, for which brat has no place

_ENTITY = re.compile(r"(T\w+)\t(\S+) (\d+ \d+(?:;\d+ \d+)*)(?:\t(.*))?")
_EVENT = re.compile(r"(E\w+)\t\S+?:(T\w+)")
_ATTRIBUTE = re.compile(r"[AM]\w+\t(\S+) (\w+) ?(\S*)")
_LINE = re.compile(r"\S(?:[^\n\r]*\S)?")
_CONFIGURATION = "\n".join(
    [
        *("[entities]", *Category, PLAIN, CUE, "[relations]", "[events]", "[attributes]"),
        "Status\tArg:<ENTITY>, Value:absent|uncertain\n",
    ]
)


def read(path: Path, reading: Reading) -> Iterator[tuple[str, Labelled]]:
    files = sorted(path.rglob("*.ann")) if path.is_dir() else [path.with_suffix(".ann")]
    if not files:
        raise MedlensError(f"{path}: a folder of labels must hold brat's .ann files")
    folder, about = path if path.is_dir() else path.parent, {}
    if (folder / f"{_MANIFEST}.json").exists():
        about = read_manifest(folder, _MANIFEST, FORMAT).get("texts", {})
    for file in files:
        data = file.with_suffix(".txt").read_bytes()
        try:
            text = _labelled(data.decode(), file, reading)
        except (UnicodeDecodeError, MedlensError):  # the text was saved anew after it was labelled
            text = _labelled(decode(data), file, reading)
        own = about.get(file.stem, {"conversation": file.stem})
        text = replace(text, conversation=own.get("conversation"), category=own.get("category"))
        yield str(file), text


def _labelled(text: str, file: Path, reading: Reading) -> Labelled:
    marks: dict[str, list[Mark]] = {}
    triggers, statuses = {}, {}
    for number, line in enumerate(decode(file.read_bytes()).split("\n"), 1):
        with at(file, f"line {number}"):
            if entity := _ENTITY.fullmatch(line := line.strip()):
                marks[entity[1]] = _fragments(text, *entity.groups()[1:])
            elif event := _EVENT.match(line):
                triggers[event[1]] = event[2]
            elif attribute := _ATTRIBUTE.match(line):
                if not (status := status_of(attribute[1], attribute[3])):
                    reading.ignored.add(attribute[1])
                elif status != Status.PRESENT:
                    statuses[attribute[2]] = status
            elif line and not re.match(r"[RN#*]\w*\t", line):  # relations and notes say nothing
                raise MedlensError("is not a line of brat's stand-off form")
    statuses = {triggers.get(name, name): status for name, status in statuses.items()}
    found = (mark._replace(status=statuses.get(name)) for name in marks for mark in marks[name])
    with at(file):
        return reading.labelled(text, found)


def _fragments(text: str, name: str, places: str, quote: str | None) -> list[Mark]:
    """Those with only white space between them are one span, which brat cut at a line's end."""
    marks: list[Mark] = []
    for start, end in (map(int, place.split()) for place in places.split(";")):
        if marks and text[marks[-1].end : start].isspace():
            start = marks.pop().start
        marks.append(Mark(start, end, name))
    covered = " ".join(text[mark.start : mark.end] for mark in marks)
    check_quote(covered, quote, marks[0].start)
    return marks


def write(texts: Sequence[Labelled], folder: Path) -> None:
    named = {f"{number:0{len(str(len(texts)))}}": text for number, text in enumerate(texts, 1)}
    about = {
        name: {"conversation": text.conversation, "category": text.category}
        for name, text in named.items()
    }
    with writing_folder(folder, _MANIFEST, {"format": FORMAT, "texts": about}) as draft:
        (draft / "annotation.conf").write_bytes(_CONFIGURATION.encode())
        for name, text in named.items():
            (draft / f"{name}.txt").write_bytes(text.text.encode(errors="replace"))
            (draft / f"{name}.ann").write_bytes("".join(_lines(text)).encode(errors="replace"))


def _lines(text: Labelled) -> Iterator[str]:
    marks = [Mark(span.start, span.end, name_of(span.category), span.status) for span in text.spans]
    marks += [Mark(start, end, CUE) for start, end in text.cues or ()]
    for number, (start, end, name, status) in enumerate(marks, 1):
        parts = list(_LINE.finditer(text.text, start, end))
        places = ";".join(f"{part.start()} {part.end()}" for part in parts)
        yield f"T{number}\t{name} {places}\t{' '.join(part[0] for part in parts)}\n"
        if status in (Status.ABSENT, Status.UNCERTAIN):
            yield f"A{number}\tStatus T{number} {status}\n"
