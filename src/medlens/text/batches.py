"""A caller's stream of texts: checked one by one, and cut into batches that fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from itertools import starmap
from typing import TypeVar

T = TypeVar("T")

_MOST_CHARACTERS = 100_000


def each_text(texts: Iterable[str], job: str) -> Iterator[str]:
    """The texts given to `highlight_many` or `explain_many`."""
    if isinstance(texts, str):
        raise TypeError(f"{job}_many takes several texts; use {job} for one")

    def checked(number: int, text: object) -> str:
        if not isinstance(text, str):
            raise TypeError(f"item {number} of {job}_many must be a str, not {type(text).__name__}")
        return text

    return starmap(checked, enumerate(texts))


def batches(items: Iterable[T], length: Callable[[T], int], most_items: int) -> Iterator[list[T]]:
    batch, characters = [], 0
    for item in items:
        batch.append(item)
        characters += length(item)
        if characters >= _MOST_CHARACTERS or len(batch) == most_items:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
