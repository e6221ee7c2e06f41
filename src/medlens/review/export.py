"""A workspace's finished answers, written to a new file that only its owner can read."""

import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from medlens.documents.glossary import FORMAT as GLOSSARY_FORMAT
from medlens.documents.labels import write_labels
from medlens.errors import MedlensError
from medlens.render.json import dumps
from medlens.review import consensus, records
from medlens.review.places import class_of
from medlens.review.records import Job, Kind, Review
from medlens.review.workspace import Workspace, in_place
from medlens.text.folders import write_new

T = TypeVar("T")

_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".csv", ".tsv", ".docx", ".pdf", ".html", ".parquet")


def notes(workspace: Workspace, path: Path, reviewer: str | None = None) -> int:
    """Each reviewer's notes with their choices in them: as text for .txt, or else JSON Lines."""
    _check_ending(path, ".jsonl or .txt")
    rows = [
        {
            "document": document.id,
            "source": document.source,
            "reviewer": review.reviewer,
            "text": document.text,
            "reviewed": _with_choices(document.text, review),
            "terms": [
                {"start": place.start, "end": place.end, "text": document.text[slice(*place[:2])]}
                | {"alternatives": [choice.wording] if choice.wording else []}
                | {"choice": choice.kind, "class": class_of(place, choice), "sense": choice.sense}
                for place, choice in review.choices
                if choice.kind != Kind.ORIGINAL  # a file's terms are the words that are hard
            ],
        }
        for document, review in _reviews(workspace, Job.EXPLAIN, reviewer)
    ]
    as_text = "== Document {document}, by {reviewer}\n{reviewed}\n".format_map
    lines = map(as_text if path.suffix.lower() == ".txt" else dumps, _some(rows))
    write_new(path, "".join(f"{line}\n" for line in lines).encode())
    return len(rows)


def highlights(
    workspace: Workspace, path: Path, format: str = "jsonl", reviewer: str | None = None
) -> tuple[int, int]:
    """One reviewer's, or the agreed ones. Counts documents written, and those left unsettled."""
    _check_ending(path, "for its --format, such as .jsonl")
    if reviewer:
        found = [(it, own.spans) for it, own in _reviews(workspace, Job.HIGHLIGHT, reviewer)]
        unsettled = 0
    else:
        with workspace.reading() as db:
            agreed = consensus.consensus(db)
        found = [(each.document, each.spans) for each in agreed if each.is_whole]
        unsettled = len(agreed) - len(found)
    write_labels(
        [text for pair in _some(found) for text in consensus.labelled(*pair)], path, format
    )
    return len(found), unsettled


def answers(workspace: Workspace, path: Path, reviewer: str | None = None) -> int:
    """A workbook with a row for each span and for each choice."""
    first = ["document", "source", "reviewer", "start", "end", "text"]
    spans = [
        [it.id, it.source, review.reviewer, start, end, it.text[start:end], category, status]
        for it, review in _reviews(workspace, Job.HIGHLIGHT, reviewer)
        for start, end, category, status in review.spans
    ]
    choices = [
        [it.id, it.source, review.reviewer, *place[:2], said, *choice, class_of(place, choice)]
        for it, review in _reviews(workspace, Job.EXPLAIN, reviewer)
        for place, choice in review.choices
        for said in [it.text[place.start : place.end]]
    ]
    _some([*spans, *choices])
    sheets: dict[str, Iterable[Sequence[object]]] = {
        "Lay words": [[*first, "choice", "wording", "sense", "class"], *choices],
        "Highlights": [[*first, "category", "status"], *spans],
    }
    _write_workbook(path, sheets)
    return len(spans) + len(choices)


def glossary(workspace: Workspace, path: Path, language: str) -> int:
    """The wordings in place for one language, as a workbook that --glossary reads.

    An entry's first wording is the approved one. Any others came from the shipped glossary.
    """
    rows = [
        ["; ".join(terms), wordings[0], expansion, definition, level, GLOSSARY_FORMAT]
        for terms, wordings, expansion, definition, level, own in in_place(workspace.folder)[1]
        if own == language
    ]
    if not rows:
        raise MedlensError(f"no wording in {language} is in place; run `medlens review learn`")
    header = ["term", "wording", "full form", "definition", "level", "format"]
    _write_workbook(path, {"Glossary": [header, *rows]})
    return len(rows)


def _reviews(
    workspace: Workspace, job: Job, name: str | None
) -> Iterator[tuple[records.Stored, Review]]:
    with workspace.reading() as db:
        only = records.reviewer_named(db, name).name if name else None
        done = records.finished(db, job)
    return ((it, own) for it, reviews in done for own in reviews if only in (None, own.reviewer))


def _check_ending(path: Path, fitting: str) -> None:
    if path.suffix.lower() in _OTHER_FORMATS:
        raise MedlensError(
            f"{path}: this export is not {path.suffix}, so name it {fitting};"
            " `export answers` writes a workbook"
        )


def _some(rows: Sequence[T]) -> Sequence[T]:
    if not rows:
        raise MedlensError("there is nothing to export: only finished, settled documents count")
    return rows


def _with_choices(text: str, review: Review) -> str:
    pieces, done = [], 0
    for place, choice in review.choices:
        pieces += [text[done : place.end], f" [{choice.wording or f'{choice.kind} word'}]"]
        done = place.end
    return "".join([*pieces, text[done:]])


def _write_workbook(path: Path, sheets: dict[str, Iterable[Sequence[object]]]) -> None:
    from medlens.render.workbook import write_workbook

    if path.suffix.lower() != ".xlsx":
        raise MedlensError(f"{path}: this export is a workbook, so its name must end in .xlsx")
    write_workbook(content := io.BytesIO(), sheets, remedy="name a --reviewer")
    write_new(path, content.getvalue())
