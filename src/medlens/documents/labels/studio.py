"""Label Studio's exports: JSON, with a list of annotations in each task, and JSON-MIN."""

from collections.abc import Iterator
from typing import Any

from medlens.documents.labels.marks import Mark, Reading, check_quote, checked, status_of
from medlens.documents.trees import parse_html
from medlens.errors import MedlensError
from medlens.text.labels import Labelled

Row = dict[str, Any]

_NAMES = ("labels", "hypertextlabels", "taxonomy", "choices")


def is_task(row: Row) -> bool:
    return isinstance(row.get("data"), dict)


def is_minimal(row: Row) -> bool:
    """JSON-MIN names a field after each tag, and omits one that is empty."""
    return "annotation_id" in row or any(_is_regions(value) for value in row.values())


def task(row: Row, text: str, reading: Reading) -> Iterator[Labelled]:
    """Of several annotations, the one marked as ground truth counts, or else the last."""
    done = [each for each in row.get("annotations", ()) if not each.get("was_cancelled")]
    if not done:
        reading.unlabelled += 1
        return
    results = max(reversed(done), key=lambda each: bool(each.get("ground_truth")))["result"]
    regions: dict[object, list[Row]] = {}
    for number, result in enumerate(results):
        value = result.get("value", {}) | {"tag": result.get("from_name", "")}
        regions.setdefault(result.get("id", number), []).append(value)
    yield _labelled(text, list(regions.values()), reading)


def minimal(row: Row, text: str, reading: Reading) -> Labelled:
    regions: dict[object, list[Row]] = {}
    for tag, values in row.items():
        for value in values if _is_regions(values) else ():
            place = str([value.get(name) for name in ("start", "end", "startOffset")])
            regions.setdefault(place, []).append(value | {"tag": tag})
    for tag, value in row.items():  # a region's choice is written with no word of its region
        choices = [it for it in (value if isinstance(value, list) else [value]) if it != text]
        if regions and any(isinstance(it, str) and status_of(tag, it) for it in choices):
            if len(choices) != len(regions):
                raise MedlensError("does not say which span has which status; export as JSON")
            for values, choice in zip(regions.values(), choices, strict=True):
                values.append({"choices": [choice], "tag": tag})
    return _labelled(text, list(regions.values()), reading)


def _is_regions(value: Any) -> bool:
    is_list = isinstance(value, list) and bool(value)
    return is_list and all(isinstance(it, dict) and {"start", "end"} <= it.keys() for it in value)


def _labelled(text: str, regions: list[list[Row]], reading: Reading) -> Labelled:
    spans = [values for values in regions if any("start" in value for value in values)]
    if any("hypertextlabels" in value for values in spans for value in values):
        root = parse_html(text)
        text = "" if root is None else "".join(root.itertext())
    return reading.labelled(
        text, [mark for values in spans for mark in _marks(text, values, reading)]
    )


def _marks(text: str, values: list[Row], reading: Reading) -> Iterator[Mark]:
    """One region may have several labels and choices, of which some are its status."""
    start, end = _place(text, next(value for value in values if "start" in value))
    names, status = [], None
    for value in values:
        for kind in _NAMES:
            for path in value.get(kind, ()):
                for name in [path] if isinstance(path, str) else path:
                    if name not in reading.renamed and (said := status_of(value["tag"], name)):
                        status = said
                    elif kind == "choices":
                        reading.ignored.add(name)
                    else:
                        names.append(name)
    if not any(kind in value for value in values for kind in _NAMES):
        raise MedlensError("has a region of a kind that is not read; use the Labels tag")
    yield Mark(start, end, next(filter(reading.knows, names), [*names, "highlight"][0]), status)


def _place(text: str, value: Row) -> tuple[int, int]:
    """Label Studio counts code points. In HTML, it counts them within an element."""
    start, end, quote = value["start"], value["end"], value.get("text")
    if isinstance(start, str):
        if whole := value.get("globalOffsets"):
            start, end = whole["start"], whole["end"]
        elif quote and text.count(quote) == 1:
            start, end = text.index(quote), text.index(quote) + len(quote)
        else:
            start, end = value["startOffset"], value["endOffset"]
    start, end = checked(text, start, end)
    check_quote(text[start:end], quote, start)
    return start, end
