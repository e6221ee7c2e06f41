"""JSON and JSON Lines, of texts, conversations or FHIR resources."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

from medlens.documents import fhir, limits
from medlens.documents.decoding import decode, lines, text_of
from medlens.documents.fhir_history import History, first
from medlens.documents.records import Record, documents
from medlens.documents.source import Item, Items, Skipped, Source
from medlens.errors import MedlensError

# pandas writes NaN for a missing value, and people paste tabs and line ends into strings.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


def read(source: Source) -> Items:
    others: Counter[str] = Counter()
    history = source.history or _history(source)
    with text_of(source.file) as text:
        yield from documents(_records(values_of(text, source), source, others, history), source)
    if others:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in others.most_common(20))
        cause = f"skipped FHIR resources that are not notes: {counts}"
        yield source.problem(Skipped(cause, "not-notes"))


def _history(source: Source) -> History:
    """A later FHIR resource may withdraw an earlier one, so a file of them is read twice."""
    history = History()
    with text_of(source.file) as text:
        for _, value in values_of(text, source):
            if isinstance(leading := first(value), dict) and "resourceType" not in leading:
                break
            history.learn(value)
    return history


def values_of(text: IO[str], source: Source) -> Iterator[tuple[str | None, Any]]:
    """Each value with its place. One that cannot be parsed is given as its error."""
    written = ((number, line) for number, line in enumerate(lines(text), 1) if not line.isspace())
    head = list(islice(written, 2))
    top = head[0][1].strip() if head else ""
    named = source.suffix in (".jsonl", ".ndjson") and top not in ("{", "[")
    if len(head) == 1:
        yield None, parse(top)
    elif named or not top or not isinstance(parse(top), MedlensError):
        yield from ((f"line {number}", parse(line)) for number, line in chain(head, written))
    else:
        yield None, parse(decode(source.whole()))


def parse(text: str) -> Any:
    try:
        value = _DECODER.decode(text.lstrip("\ufeff"))  # files that were joined keep their marks
        if text.count("{") + text.count("[") > limits.JSON_DEPTH:
            limits.check(_depth(value), limits.JSON_DEPTH, "levels of nesting")
    except MedlensError as error:
        return error
    except RecursionError:
        return limits.over(limits.JSON_DEPTH, "levels of nesting")
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.strip() else ""
        return MedlensError(f"is not valid JSON, at {line}column {error.colno}", "damaged")
    except ValueError:
        return MedlensError("has a number that is too long", "damaged")
    return value


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [part for it in level for part in (it.values() if isinstance(it, dict) else it)]
    return depth


def _records(
    values: Iterator[tuple[str | None, Any]], source: Source, others: Counter[str], history: History
) -> Iterator[Record | Item]:
    for place, value in values:
        if isinstance(value, list):
            within = f"{place}, item" if place else "item"
            parts = ((f"{within} {number}", part) for number, part in enumerate(value, 1))
            yield from _records(parts, source, others, history)
        elif isinstance(value, MedlensError):
            yield source.problem(value, place)
        elif not isinstance(value, dict):
            yield source.problem("is not a JSON object", place)
        elif "resourceType" in value:
            yield from fhir.documents(value, source, place, others, history)
        else:
            yield Record(place, value)
