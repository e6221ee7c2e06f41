"""What a worker does with its documents. A job is a small value, sent along with each chunk."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from medlens.explainer import Explainer
from medlens.explaining.meaning import Level
from medlens.render.json import Result
from medlens.text.document import Document
from medlens.text.entries import Entry
from medlens.text.findings import AlertPhrase
from medlens.text.folders import StrPath

if TYPE_CHECKING:
    from medlens.highlighter import Highlighter

_LOADING = threading.Lock()  # a cluster's worker runs several chunks at once


@dataclass(frozen=True)
class _WithModel:
    model: StrPath | None = None
    # So that neither a long-lived worker nor a resumed run mistakes a retrained model for the old.
    version: tuple[object, ...] = field(init=False)

    def __post_init__(self) -> None:
        model = Path(self.model).resolve() if self.model else None
        object.__setattr__(self, "model", model)
        object.__setattr__(self, "version", stamps(model.glob("*") if model else ()))

    def _loaded(self) -> "Highlighter":
        with _LOADING:
            return _highlighter(str(self.model or ""), self.version)


@dataclass(frozen=True)
class Highlight(_WithModel):
    threshold: float | None = None

    def __call__(self, documents: Iterable[Document]) -> Iterator[tuple[Result, Document]]:
        return self._loaded().highlight_documents(documents, threshold=self.threshold)


@dataclass(frozen=True)
class Glance(_WithModel):
    alert_phrases: tuple[AlertPhrase, ...] = ()

    def __call__(self, documents: Iterable[Document]) -> Iterator[tuple[Result, Document]]:
        return self._loaded().glance_documents(documents, alert_phrases=self.alert_phrases)


@dataclass(frozen=True)
class Explain:
    glossary: tuple[Entry, ...] = ()
    language: str | None = None
    level: Level | str = Level.STANDARD
    language_hint: str | None = None

    def __call__(self, documents: Iterable[Document]) -> Iterator[tuple[Result, Document]]:
        with _LOADING:
            explainer = _explainer(tuple(self.glossary))
        for document in documents:
            yield (
                explainer.explain(
                    document.text,
                    language=self.language,
                    level=self.level,
                    language_hint=self.language_hint,
                ),
                document,
            )


Job = Highlight | Glance | Explain


def stamps(files: Iterable[Path]) -> tuple[object, ...]:
    """What changes when one of the files does."""
    found = ((file, file.stat()) for file in sorted(files) if file.exists())
    return tuple((str(file.resolve()), stat.st_size, stat.st_mtime_ns) for file, stat in found)


@lru_cache(2)
def _highlighter(model: str, _version: object) -> "Highlighter":
    from medlens.highlighter import Highlighter

    return Highlighter.load(model or None)


@lru_cache(2)
def _explainer(glossary: tuple[Entry, ...]) -> Explainer:
    return Explainer.load(glossary=glossary)
