"""A clinic's own alert phrases, from a text file."""

from pathlib import Path

from medlens.documents.decoding import decode
from medlens.errors import MedlensError
from medlens.text.findings import AlertKind, AlertPhrase
from medlens.text.folders import StrPath
from medlens.text.tokens import words_of


def read_alert_phrases(path: StrPath) -> tuple[AlertPhrase, ...]:
    """One phrase a line, after its kind and a colon if it has one. `#` starts a comment line."""
    phrases = []
    for number, line in enumerate(map(str.strip, decode(Path(path).read_bytes()).split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        kind, colon, words = line.partition(":")
        kind, words = ("-".join(words_of(kind)), words) if colon else (AlertKind.OTHER, line)
        if kind not in list(AlertKind):
            kinds = ", ".join(AlertKind)
            raise MedlensError(f"{path}, line {number}: before a colon, write one of {kinds}")
        if not words_of(words):
            raise MedlensError(f"{path}, line {number}: the phrase has no words")
        phrases.append(AlertPhrase(words.strip(), AlertKind(kind)))
    if not phrases:
        raise MedlensError(f"{path} holds no alert phrase")
    return tuple(phrases)
