"""Tells a label file's format, and hands it to that format's module."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from medlens.documents.decoding import decode
from medlens.documents.labels import brat, inline, rows, studio
from medlens.documents.labels.marks import Reading, at
from medlens.documents.reader import format_of, read
from medlens.documents.source import Skipped, Source, suffix_of
from medlens.errors import MedlensError
from medlens.text.folders import StrPath, refuse_existing, write_new
from medlens.text.labels import Labelled
from medlens.text.results import Category

FORMATS = ("jsonl", "inline", "brat", "doccano", "label-studio")

Placed = tuple[str, Labelled]

# An issue category before a tab, or a span with its category.
_INLINE = re.compile(rf"^\w[\w /&-]*\t[^\t]+$|\|({'|'.join(Category)})[]|]")


def read_labels(
    path: StrPath,
    *,
    rename: Mapping[str, str] | None = None,
    on_note: Callable[[str], object] = lambda note: None,
) -> list[Labelled]:
    """The patients' messages in a file of any of the `FORMATS`, or in a brat folder.

    `rename` gives our names for a labelling tool's; an empty one drops the label. Any other name is
    a plain highlight, which `on_note` is told.
    """
    reading = Reading(rename or {})
    texts = [text for _, text in _labelled(Path(path), reading)]
    if not texts:
        raise MedlensError(f"{path}: has no labelled message of a patient's")
    if reading.unknown:
        on_note(f"{path}: read as highlights of no category: {', '.join(sorted(reading.unknown))}")
    if reading.ignored:
        on_note(f"{path}: not read, since they are no status: {', '.join(sorted(reading.ignored))}")
    if reading.repeated:
        on_note(f"{path}: left out {reading.repeated} further annotations of the same texts")
    if reading.unlabelled:
        on_note(f"{path}: left out {reading.unlabelled} tasks that have no annotation")
    if any(text.cues for text in texts):
        return texts
    return [replace(text, cues=None) for text in texts]  # nobody was marking cues


def read_texts(
    path: StrPath,
    *,
    column: str | None = None,
    categorised: bool = False,
    on_note: Callable[[str], object] = lambda note: None,
) -> list[Labelled]:
    """Every text and message of a label file or any other, with its conversation and category."""
    path, texts = Path(path), []
    found = (
        _labelled(path, Reading({})) if _only_labels(path) else _unlabelled(path, column, on_note)
    )
    for place, text in found:
        if categorised and not text.category:
            raise MedlensError(f'{place}: has no "category", which this method learns from')
        texts.append(text)
    return texts


def rows_with(field: str, path: Path) -> list[tuple[str, rows.Row]]:
    """Each row with its place, if the file is JSON and its first row has that field."""
    return list(rows.rows_of(path)) if field in _first_row(path) else []


def write_labels(texts: Sequence[Labelled], path: StrPath, format: str = "jsonl") -> None:
    """Writes a new file, or for brat a new folder, that only its owner can read."""
    path = Path(path)
    if format == "brat":
        refuse_existing(path)  # it may have been labelled further since
        brat.write(texts, path)
        return
    # A lone surrogate, which has no UTF-8, becomes the escape that JSON has for it.
    data = "".join(f"{line}\n" for line in _lines(texts, format)).encode(errors="backslashreplace")
    write_new(path, data)


def _lines(texts: Sequence[Labelled], format: str) -> Iterable[str]:
    values: Iterable[object]
    match format:
        case "inline":
            return inline.lines(texts)
        case "jsonl":
            values = rows.ours(texts)
        case "doccano":
            values = map(rows.to_doccano, texts)
        case "label-studio":
            values = [list(map(rows.to_label_studio, texts))]
        case _:
            raise MedlensError(f"unknown label format {format!r}; use one of {', '.join(FORMATS)}")
    return (json.dumps(value, ensure_ascii=False) for value in values)


def _kind_of(path: Path) -> str:
    """Either "brat", or the name of the module that reads such a file."""
    if path.is_dir() or (path.suffix in (".ann", ".txt") and path.with_suffix(".ann").exists()):
        return "brat"
    with path.open("rb") as file, at(path):
        return format_of(Source(file, str(path), suffix_of(path.name)))


def _first_row(path: Path) -> rows.Row:
    return next((row for _, row in rows.rows_of(path)), {}) if _kind_of(path) == "objects" else {}


def _labelled(path: Path, reading: Reading) -> Iterator[Placed]:
    match _kind_of(path):
        case "brat":
            found = brat.read(path, reading)
        case "objects":
            found = rows.read(rows.rows_of(path), reading)
        case "archive":
            found = rows.read(rows.zipped_rows(path), reading)
        case "plain":
            found = inline.read(path)
        case _:
            raise MedlensError(f"{path}: labels must be in one of {', '.join(FORMATS)}")
    return ((place, text) for place, text in found if text.text.strip())


def _only_labels(path: Path) -> bool:
    """Whether the reader of documents would misread the file."""
    if (kind := _kind_of(path)) != "plain":
        return kind == "brat" or studio.is_task(_first_row(path))
    # Taking a note for the inline form would count each of its lines as another patient's.
    lines = [line for line in decode(path.read_bytes()).split("\n") if line.strip()]
    return 2 * sum(bool(_INLINE.search(line)) for line in lines) > len(lines)


def _unlabelled(
    path: Path, column: str | None, on_note: Callable[[str], object]
) -> Iterator[Placed]:
    def report(problem: MedlensError) -> None:
        if not isinstance(problem, Skipped):
            raise problem
        on_note(str(problem))

    for number, document in enumerate(read(path, column=column, on_problem=report)):
        known = rows.about(document.columns)
        known["conversation"] = known["conversation"] or document.patient or f"{path}, {number}"
        for text in [message.text for message in document.messages] or [document.text]:
            yield str(document.source), Labelled(text, **known)
