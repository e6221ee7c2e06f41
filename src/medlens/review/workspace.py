"""A workspace's documents and reviewers: what its owner does at the command line."""

import json
import os
import secrets
import shutil
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from medlens.errors import MedlensError
from medlens.review import database, wordings
from medlens.review.database import Database
from medlens.review.records import (
    IS_SHARED,
    Job,
    Missing,
    Reviewer,
    State,
    as_json,
    find_reviewer,
    reviewer_named,
    storable,
)
from medlens.text.document import Document
from medlens.text.entries import Entry
from medlens.text.folders import StrPath

LONGEST_TEXT = 100_000  # characters: about fifty pages, and more than anyone labels at a sitting
LONGEST_NAME = 60


class Added(NamedTuple):
    new: int = 0
    known: int = 0


class Workspace:
    """It holds no connection, so threads and processes may share one."""

    def __init__(self, folder: StrPath, *, create: bool = False) -> None:
        self.folder = Path(folder)
        self.model, self.ranker = self.folder / "model", self.folder / "ranker"
        if not (self.folder / database.NAME).is_file():
            if not create:
                raise MedlensError(f"{folder} is not a workspace; `medlens review add` makes one")
            _check_unused(self.folder)
            self.folder.mkdir(parents=True, exist_ok=True)
            self.folder.chmod(0o700)
            (self.folder / database.NAME).touch(0o600)
        database.migrate(self.folder, may_be_new=create)

    def reading(self) -> AbstractContextManager[Database]:
        """Writers wait while it is open, so work on what was read belongs after it."""
        return database.transaction(self.folder, write=False)

    def writing(self) -> AbstractContextManager[Database]:
        return database.transaction(self.folder, write=True)

    def add(self, documents: Iterable[Document], jobs: Collection[Job] = tuple(Job)) -> Added:
        """All of them or none. A text that differs only in its white space is there already."""
        rows, new = list(map(_row, documents)), 0
        with self.writing() as db:
            for row in rows:
                found = db.execute(
                    "SELECT id FROM documents WHERE digest = :digest", row
                ).fetchone()
                if found is None:
                    new += 1
                    insert = "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)"
                    found = [db.execute(insert, list(row.values())).lastrowid]
                db.executemany(
                    "INSERT OR IGNORE INTO tasks VALUES (?, ?)", [(found[0], job) for job in jobs]
                )
        return Added(new, len(rows) - new)

    def delete(self, numbers: Iterable[int]) -> None:
        """With every answer about them, and each learned wording that rested on them alone."""
        with self.writing() as db, wordings.forgetting(db):
            for number in set(numbers):
                if not db.execute("DELETE FROM documents WHERE id = ?", [str(number)]).rowcount:
                    raise Missing(f"there is no document {number}, so nothing was deleted")
        try:
            database.scrub(self.folder)
        except database.StorageError as error:
            raise MedlensError(
                f"deleted, but traces may remain, since {error}; to clear them, run this command"
                " again with no document"
            ) from None

    def share(self, share: float) -> None:
        """Set the share of the documents that goes to every reviewer."""
        if not 0 <= share <= 1:
            raise MedlensError(f"the share must be from 0 to 1, not {share:g}")
        with self.writing() as db:
            db.execute("UPDATE settings SET share = ?", [share])

    def invite(self, name: str, *, lead: bool | None = None, replace: bool = False) -> str:
        """A new secret, which is not kept.

        With `replace`, it ends the earlier one of that name, whose role stays unless it is given.
        """
        name, secret = " ".join(name.split()), secrets.token_urlsafe(24)
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise MedlensError(f"a name must have 1 to {LONGEST_NAME} printable characters")
        with self.writing() as db:
            if (known := find_reviewer(db, name)) is None:
                if replace:
                    raise MedlensError(f"there is no reviewer named {name}")
                values = [name, bool(lead), _hashed(secret)]
                db.execute("INSERT INTO reviewers VALUES (NULL, ?, ?, ?)", values)
            elif replace:
                db.execute(
                    "UPDATE reviewers SET lead = coalesce(?, lead), secret_hash = ? WHERE id = ?",
                    [lead, _hashed(secret), known.id],
                )
            else:
                raise MedlensError(
                    f"{known.name} is {'a lead' if known.lead else 'a reviewer'} here already: add"
                    " --replace to give them a new link, or choose another name for someone else"
                )
        return secret

    def revoke(self, name: str, *, discard: bool = False) -> None:
        """Their finished documents still count, unless all their answers are discarded."""
        with self.writing() as db:
            reviewer = [reviewer_named(db, name).id]
            db.execute("UPDATE reviewers SET secret_hash = NULL WHERE id = ?", reviewer)
            if discard:
                db.execute("DELETE FROM reviews WHERE reviewer = ?", reviewer)

    def reviewer(self, secret: str) -> Reviewer | None:
        with self.reading() as db:
            found = db.execute("SELECT * FROM reviewers WHERE secret_hash = ?", [_hashed(secret)])
            return next((Reviewer(it["id"], it["name"], bool(it["lead"])) for it in found), None)

    def status(self) -> dict[str, Any]:
        with self.reading() as db:

            def count(rows: str, *values: object) -> int:
                return int(db.execute(f"SELECT COUNT(*) FROM ({rows})", values).fetchone()[0])

            states = Counter(map(tuple, db.execute("SELECT reviewer, job, state FROM reviews")))
            done = "SELECT DISTINCT document FROM reviews WHERE job = ? AND state = ?"
            return {
                "documents": count("SELECT 1 FROM documents"),
                "share": db.execute("SELECT share FROM settings").fetchone()[0],
                "shared": count(f"SELECT DISTINCT document FROM tasks WHERE {IS_SHARED}"),
                "jobs": {
                    job: {
                        "documents": count("SELECT 1 FROM tasks WHERE job = ?", job),
                        "finished": count(done, job, State.FINISHED),
                    }
                    for job in Job
                },
                "reviewers": [
                    {"name": name, "lead": bool(lead), "revoked": hashed is None}
                    | {job: {state: states[number, job, state] for state in State} for job in Job}
                    for number, name, lead, hashed in db.execute("SELECT * FROM reviewers")
                ],
                "learned": {
                    "highlighter": self.model.exists(),
                    "ranker": self.ranker.exists(),
                    "wordings": count("SELECT 1 FROM glossary"),
                },
            }

    def listing(self) -> list[dict[str, Any]]:
        """Each document, without its text."""
        with self.reading() as db:
            rows = db.execute(
                f"""SELECT document, source, {IS_SHARED}, group_concat(job),
                    (SELECT COUNT(*) FROM reviews WHERE document = documents.id AND state = ?)
                FROM documents JOIN tasks ON id = document GROUP BY document""",
                [State.FINISHED],
            )
            return [
                {"document": number, "source": source, "shared": bool(shared)}
                | {"jobs": sorted(jobs.split(",")), "finished": finished}
                for number, source, shared, jobs, finished in rows
            ]

    def backup(self, folder: StrPath) -> None:
        """A copy that is itself a workspace. Reviewers may go on working meanwhile."""
        folder = Path(folder).resolve()
        _check_unused(folder)
        if folder.is_relative_to(self.folder.resolve()):
            raise MedlensError("a backup must be outside the workspace")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as staging:
            (draft := Path(staging, "draft")).mkdir(0o700)
            (copy := draft / database.NAME).touch(0o600)
            with database.connected(self.folder) as db:
                db.execute("VACUUM INTO ?", [str(copy)])
            with copy.open("r+b") as file:  # which not every release of SQLite does for it
                os.fsync(file.fileno())
            for learned in filter(Path.exists, (self.model, self.ranker)):
                shutil.copytree(learned, draft / learned.name)
            draft.replace(folder)


def in_place(folder: StrPath) -> tuple[Path | None, list[Entry]]:
    """What learning has put in place: a model's folder, if any, and the clinic's glossary."""
    workspace = Workspace(folder)
    with workspace.reading() as db:
        rows = db.execute("SELECT entry FROM glossary ORDER BY key, language, sense").fetchall()
    stored = json.loads(f"[{','.join(entry for (entry,) in rows)}]")
    entries = [Entry(tuple(terms), tuple(worded), *rest) for terms, worded, *rest in stored]
    return workspace.model if workspace.model.exists() else None, entries


def _row(document: Document) -> dict[str, str | None]:
    """The columns of its row, in order."""
    check_reviewable(document)
    text, parts = document.text, [(0, len(document.text))]
    if document.messages:
        text, parts = "", []
        for role, said in document.messages:
            text += f"{role.title()}: {said}\n"
            if role == "patient" and said.strip():
                parts.append((len(text) - len(said) - 1, len(text) - 1))
    return {
        "digest": _hashed(" ".join(text.split())),
        "source": document.source and storable(document.source),
        "patient": document.patient and storable(document.patient),
        "parts": as_json(parts),
        "text": storable(text),
    }


def check_reviewable(document: Document) -> None:
    name = document.source or "a document"
    if len(document.text) > LONGEST_TEXT:
        raise MedlensError(f"{name}: has over {LONGEST_TEXT:,} characters; split it for review")
    if not any(map(str.isalnum, document.text)):
        raise MedlensError(f"{name}: has no words")
    if document.messages and not any(
        role == "patient" and text.strip() for role, text in document.messages
    ):
        raise MedlensError(f"{name}: is a conversation with no message from the patient")


def _hashed(text: str) -> str:
    """A secret is 192 random bits, so a quick hash with no salt is enough."""
    return sha256(text.encode(errors="replace")).hexdigest()


def _check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise MedlensError(f"{folder} is in use for something else; name a new folder")
