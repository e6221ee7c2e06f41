"""The workspace's SQLite file: its tables, and the settings that keep answers safe and private.

It keeps a rollback journal, which is gone after each commit. A write-ahead log would need room on
the disk even to be read. Another program may turn one on, though, so `scrub` allows for it.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from medlens.errors import MedlensError

Database = sqlite3.Connection

NAME = "workspace.sqlite"
PATIENCE = 30  # seconds to wait for another writer

_APPLICATION = int.from_bytes(b"mdls")
_SETTINGS = """
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
    PRAGMA synchronous = EXTRA;  -- under FULL, a power cut can undo the last commit
    PRAGMA fullfsync = ON;  -- on macOS, a plain fsync stops short of the disk
    PRAGMA temp_store = MEMORY;  -- or a sort or VACUUM would put text in a temporary file
"""

# Step n turns format n - 1 into format n. Add steps; never change one.
MIGRATIONS = [
    f"""
    PRAGMA application_id = {_APPLICATION};
    CREATE TABLE settings (share REAL NOT NULL);
    INSERT INTO settings VALUES (0.2);
    CREATE TABLE documents (
        id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused: an old tab may still name one
        digest TEXT NOT NULL UNIQUE,
        source TEXT,
        patient TEXT,
        parts TEXT NOT NULL,  -- JSON: the start and end of each part that is highlighted
        text TEXT NOT NULL
    );
    CREATE TABLE tasks (
        document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
        job TEXT NOT NULL,
        PRIMARY KEY (document, job)
    );
    CREATE TABLE reviewers (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE COLLATE NOCASE,
        lead INTEGER NOT NULL,
        secret_hash TEXT UNIQUE  -- NULL once revoked
    );
    CREATE TABLE reviews (
        id INTEGER PRIMARY KEY,
        document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
        job TEXT NOT NULL,
        reviewer INTEGER NOT NULL REFERENCES reviewers,
        state TEXT NOT NULL DEFAULT 'open',
        spans TEXT NOT NULL DEFAULT '[]',  -- JSON
        assisted INTEGER NOT NULL DEFAULT 0,  -- it took the spans of the model
        UNIQUE (document, job, reviewer)
    );
    CREATE TABLE settlements (
        document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
        versions TEXT NOT NULL,  -- JSON: what the lead chose among
        spans TEXT NOT NULL,  -- JSON
        PRIMARY KEY (document, versions)
    );
    CREATE TABLE places (
        id INTEGER PRIMARY KEY,
        document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
        start INTEGER NOT NULL,
        end INTEGER NOT NULL,
        language TEXT NOT NULL,
        key TEXT NOT NULL,
        term TEXT NOT NULL,
        read_as TEXT,
        senses TEXT NOT NULL,  -- JSON
        candidates TEXT NOT NULL,  -- JSON
        UNIQUE (document, start)
    );
    CREATE INDEX places_by_key ON places (key);
    CREATE TABLE choices (
        review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
        place INTEGER NOT NULL REFERENCES places ON DELETE CASCADE,
        kind TEXT NOT NULL,
        wording TEXT,
        sense TEXT,
        upheld INTEGER,  -- NULL until a lead rules on it
        PRIMARY KEY (review, place)
    );
    CREATE INDEX choices_by_place ON choices (place);
    CREATE TABLE glossary (
        key TEXT NOT NULL,
        language TEXT NOT NULL,
        sense TEXT NOT NULL,
        entry TEXT NOT NULL,  -- JSON
        PRIMARY KEY (key, language, sense)
    )
    """,
    """
    ALTER TABLE reviews ADD COLUMN version TEXT NOT NULL DEFAULT '';
    CREATE TABLE rulings (
        key TEXT NOT NULL,
        language TEXT NOT NULL,
        sense TEXT NOT NULL,
        term TEXT NOT NULL,
        wording TEXT,  -- NULL for no new wording
        inherited INTEGER NOT NULL,  -- it was live in format 1, and no lead had approved it
        withheld TEXT,  -- why it could not be applied
        PRIMARY KEY (key, language, sense)
    );
    -- Format 1 marked each vote as upheld or not. Marks that contradict each other approve nothing.
    INSERT INTO rulings
        SELECT key, language, sense, MIN(term),
            CASE WHEN SUM(upheld) = 1 THEN MAX(CASE WHEN upheld THEN wording END) END, FALSE, NULL
        FROM (
            SELECT key, language, sense, MIN(term) AS term, wording, MIN(upheld) AS upheld
            FROM choices JOIN places ON places.id = place JOIN reviews ON reviews.id = review
            WHERE upheld NOT NULL AND sense NOT NULL AND (state = 'finished' OR NOT upheld)
            GROUP BY key, language, sense, wording
        )
        GROUP BY key, language, sense;
    INSERT OR REPLACE INTO rulings
        SELECT key, language, sense, json_extract(entry, '$[0][0]'),
            json_extract(entry, '$[1][0]'), TRUE, NULL
        FROM glossary LEFT JOIN rulings USING (key, language, sense)
        WHERE wording IS NOT json_extract(entry, '$[1][0]');
    ALTER TABLE choices RENAME COLUMN upheld TO seen;
    UPDATE choices SET seen = seen NOT NULL
    """,
]

_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
    sqlite3.SQLITE_BUSY: "another program is holding the workspace",
    sqlite3.SQLITE_READONLY: "the workspace cannot be written to",
    sqlite3.SQLITE_CANTOPEN: "the workspace cannot be opened; check its disk and its owner",
    sqlite3.SQLITE_CORRUPT: "the workspace is damaged; go back to a backup",
    sqlite3.SQLITE_NOTADB: "the workspace is damaged; go back to a backup",
}


class StorageError(MedlensError):
    """The database could not be read or written. Nothing of the transaction was kept."""


@contextmanager
def connected(folder: Path) -> Iterator[Database]:
    address = f"{(folder / NAME).resolve().as_uri()}?mode=rw"
    try:
        with closing(
            sqlite3.connect(address, timeout=PATIENCE, isolation_level=None, uri=True)
        ) as db:
            db.row_factory = sqlite3.Row
            db.executescript(_SETTINGS)
            yield db
    except sqlite3.DatabaseError as error:
        if (cause := _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)) is None:
            raise
        raise StorageError(cause) from None


@contextmanager
def transaction(folder: Path, *, write: bool) -> Iterator[Database]:
    """When a writing one returns, its changes are on the disk."""
    with connected(folder) as db:
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield db
        db.execute("COMMIT")  # after an exception, closing rolls back


def scrub(folder: Path) -> None:
    """Deleting zeroes a row, but not the copies that it left as it moved between pages."""
    with connected(folder) as db:
        db.execute("VACUUM")
        # With a write-ahead log, the old pages stay in both files until this.
        is_blocked, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_blocked:
        raise StorageError(_CAUSES[sqlite3.SQLITE_BUSY])


def migrate(folder: Path, *, may_be_new: bool = False) -> None:
    with transaction(folder, write=False) as db:
        if _format(db, folder, may_be_new) == len(MIGRATIONS):
            return
    with transaction(folder, write=True) as db:
        for step in MIGRATIONS[_format(db, folder, may_be_new) :]:
            for statement in step.split(";\n"):  # executescript would commit halfway
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _format(db: Database, folder: Path, may_be_new: bool) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    is_ours = db.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION
    if not is_ours and (not may_be_new or db.execute("SELECT 1 FROM sqlite_master").fetchone()):
        raise MedlensError(f"{folder / NAME} is not the database of a medlens workspace")
    if version > len(MIGRATIONS):
        raise MedlensError(f"{folder} has format {version}: upgrade medlens to open it")
    return version
