"""Keeps the gold sets out of training: every recipe drops what is nearly one of their lines.

A recipe in a folder below this one puts this folder on `sys.path`, and then:

    lines = [line for line in lines if not gold.is_near(line.text)]
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from medlens.text.sentences import sentences

# The Dice coefficient of two lines' word bigrams. One word changed in six gives 0.71.
LEAST_LIKENESS = 0.7
# Anyone writes "no fever" or "thank you for your help", so shorter ones show no copying.
FEWEST_WORDS = 3
FEWEST_WORDS_OF_A_PART = 8  # a sentence of a longer text, or a message of a conversation

Bigrams = set[tuple[str, str]]


class Gold:
    """The `text` or `messages` of each row of a folder's JSON Lines files."""

    def __init__(self, folder: Path) -> None:
        paths = sorted(folder.glob("*.jsonl"))
        if not paths:
            raise SystemExit(f"{folder} holds no gold sets")
        self._sizes: list[int] = []
        self._holders: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row in (json.loads(line) for path in paths for line in path.read_bytes().splitlines()):
            texts = [each["text"] for each in row.get("messages", [row])]
            for bigrams in _lines(texts):
                for bigram in bigrams:
                    self._holders[bigram].append(len(self._sizes))
                self._sizes.append(len(bigrams))

    def is_near(self, *texts: str) -> bool:
        """Whether a text, or a conversation's texts, or any long sentence is nearly a gold one."""
        return any(map(self._is_near, _lines(list(texts))))

    def _is_near(self, bigrams: Bigrams) -> bool:
        shared = Counter(line for bigram in bigrams for line in self._holders.get(bigram, ()))
        return any(
            2 * count >= LEAST_LIKENESS * (len(bigrams) + self._sizes[line])
            for line, count in shared.items()
        )


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("['’]", "", text.lower()))


def _lines(texts: list[str]) -> Iterator[Bigrams]:
    """The whole, and each of its parts that is long enough to compare."""
    whole = "\n\n".join(texts)
    parts = {*texts, *(whole[start:end] for start, end in sentences(whole))} - {whole}
    for line in (whole, *parts):
        words = words_in(line)
        if len(words) >= (FEWEST_WORDS if line is whole else FEWEST_WORDS_OF_A_PART):
            yield set(pairwise(["", *words, ""]))
