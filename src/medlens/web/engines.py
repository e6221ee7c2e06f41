"""The model and glossary in use, which follow what a workspace puts in place."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from medlens.explainer import Explainer
from medlens.highlighter import Highlighter
from medlens.text.entries import Entry
from medlens.text.findings import AlertPhrase
from medlens.text.language import ENGLISH
from medlens.web.settings import Settings


class Sources(NamedTuple):
    """All that another process needs to load the same engines."""

    model: Path | None
    model_written: int  # tells a model from the one that it replaced in the same folder
    space: Path | None
    glossary: tuple[Entry, ...]
    alert_phrases: tuple[AlertPhrase, ...]


@dataclass(frozen=True)
class Engines:
    sources: Sources
    highlighter: Highlighter
    explainer: Explainer


def sources_of(settings: Settings) -> Sources:
    model, glossary, written = settings.model, settings.glossary, 0
    if settings.workspace:
        from medlens.review import in_place

        learned, entries = in_place(settings.workspace)
        glossary += tuple(entries)
        if learned and not model:
            model, written = learned, _changed(learned)
    return Sources(model, written, settings.space, glossary, settings.alert_phrases)


def stamp_of(workspace: Path) -> object:
    """Differs once anything in a workspace has been written. Far quicker than opening it."""
    try:
        return {path.name: _changed(path) for path in workspace.iterdir()}
    except OSError:  # such as a journal that has just gone
        return object()


def _changed(path: Path) -> int:
    status = path.stat()  # a copy may keep its original's mtime, but not its ctime
    return max(status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=1)
def load(sources: Sources) -> Engines:
    explainer = Explainer.load(sources.space, glossary=sources.glossary)
    explainer.lexicon(ENGLISH)  # now, and not during the first request
    return Engines(sources, Highlighter.load(sources.model), explainer)
