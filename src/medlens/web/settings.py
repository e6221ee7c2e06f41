"""What a server is started with."""

from dataclasses import dataclass, field
from pathlib import Path

from medlens.text.entries import Entry
from medlens.text.findings import AlertPhrase

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Settings:
    model: Path | None = None
    alert_phrases: tuple[AlertPhrase, ...] = ()
    glossary: tuple[Entry, ...] = ()
    space: Path | None = None
    workspace: Path | None = None

    token: str | None = field(default=None, repr=False)
    public: bool = False
    rate_limit: int = 120  # requests a minute from one address, under `public`
    max_body: int = 25 * MEGABYTE
    root_path: str = ""
    on_loopback: bool = True
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()
