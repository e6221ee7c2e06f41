"""Cuts a stream of texts into batches that fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_MOST_CHARACTERS = 100_000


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
