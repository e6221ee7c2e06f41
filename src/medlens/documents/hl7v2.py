"""HL7 v2: the notes and results in MDM, ORU and any other message that has observations.

python-hl7 is not used, because it logs the text of a field with an escape that it does not know.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from medlens.documents import notices, status
from medlens.documents.attachments import embedded, from_base64, labelled, linked, missing
from medlens.documents.conversations import with_turns
from medlens.documents.dates import iso_date
from medlens.documents.decoding import decode, known_charset
from medlens.documents.flow import Flow, Look, Slot
from medlens.documents.source import Items, Skipped, Source, Unpacked
from medlens.documents.texts import no_text
from medlens.documents.versions import Id, Version, superseded
from medlens.documents.writing import has_words, joined, written
from medlens.errors import MedlensError
from medlens.text.document import Document

_START = re.compile(rb"(?:^|(?<=[\r\n\x0b\x1c]))(?:\xef\xbb\xbf)?(?=MSH[^\w\s]{4})")
_SEGMENT = re.compile(r"[A-Z][A-Z0-9]{2}")
_CHARSETS = {"UNICODE UTF-8": "utf-8", "GB 18030-2000": "gb18030"}
_FORMATTING = {".br": "\n", ".sp": "\n\n", ".ce": "\n", ".sk": " "}
_TEXTS = ("TX", "FT", "ST", "")
_CODED = ("CE", "CWE", "CNE", "CF")
_COLUMNS = ("Test", "Result", "Unit", "Reference range", "Flag")
_ERROR = "entered in error"
_OF_RESULT = {"W": _ERROR, "D": _ERROR, "C": "corrected", "X": "cancelled", "A": "partial"}
_OF_RESULT |= dict.fromkeys("PRS", "preliminary")
_OF_OBSERVATION = _OF_RESULT | {"A": "amended", "S": "partial", "I": "pending"}
_OF_COMPLETION = dict.fromkeys(("DI", "IP", "IN", "PA"), "preliminary")
_OF_AVAILABILITY = {"OB": "superseded", "CA": "cancelled", "DE": "deleted"}
_CANCEL, _REPLACE = "T11", ("T09", "T10")


class _Segment:
    def __init__(self, line: str, signs: str, charset: str | None) -> None:
        self._signs, self._charset = signs, charset
        self.name, *self._fields = line.split(signs[0])
        if self.name == "MSH":  # its first field is the separator itself
            self._fields.insert(0, signs[0])

    def raw(self, field: int) -> str:
        return self._fields[field - 1] if field <= len(self._fields) else ""

    def repeats(self, field: int) -> list[list[str]]:
        """Each repetition's components."""
        repeats = self.raw(field).split(self._signs[2])
        return [[self._plain(it) for it in repeat.split(self._signs[1])] for repeat in repeats]

    def get(self, field: int, component: int = 1) -> str:
        return "".join(self.repeats(field)[0][component - 1 : component]).strip()

    def text(self, field: int) -> str:
        """Each repetition is a line. A "^" that was not escaped, as in "10^9", stays."""
        return "\n".join(map(self._plain, self.raw(field).split(self._signs[2])))

    def _plain(self, text: str) -> str:
        field, component, repeat, escape, sub = tuple(self._signs)
        signs = {"F": field, "S": component, "R": repeat, "E": escape, "T": sub, "H": "", "N": ""}

        def meaning(found: re.Match[str]) -> str:
            if (code := found[1]).startswith("X"):
                return decode(bytes.fromhex(code[1:]), self._charset)
            return signs.get(code, _FORMATTING.get(code[:3], ""))

        codes = r"[FSRETHN]|\.[a-z]{2} ?[+-]?\d{0,3}|X(?:[0-9A-Fa-f]{2})+"
        escapes = f"{re.escape(escape)}({codes}){re.escape(escape)}"
        return "" if text == '""' else re.sub(escapes, meaning, text) if escape in text else text


_Report = list[_Segment]  # of one patient, with the header first


def read(source: Source) -> Items:
    source = replace(source, unpacked=source.unpacked or Unpacked())
    data = source.whole()
    if b"\0" in data[:8]:  # UTF-16
        data = decode(data).encode()
    messages = [part for part in _START.split(data.lstrip()) if part.startswith(b"MSH")]
    reports: list[tuple[str | None, _Report]] = []
    for number, message in enumerate(messages, 1):
        place = f"message {number}" if len(messages) > 1 else None
        try:
            reports += [(place, report) for report in _reports(_segments(message, source.charset))]
        except MedlensError as error:
            yield source.problem(error, place)
    versions = {number: _version(number, report) for number, (_, report) in enumerate(reports)}
    replaced = superseded(versions)
    cancelled = {versions[n][:2] for n, (_, it) in enumerate(reports) if _event(it) == _CANCEL}
    others = 0
    for number, (place, report) in enumerate(reports):
        if not any(segment.name in ("OBX", "NTE") for segment in report):
            others += 1
            continue
        codes = ["superseded"] * (number in replaced)
        codes += ["cancelled"] * (versions[number][:2] in cancelled)
        try:
            yield replace(_document(report, codes, source), source=source.at(place))
        except MedlensError as error:
            yield source.problem(error, place)
    if others:
        cause = f"skipped {others:,} HL7 messages that have no note or result"
        yield source.problem(Skipped(cause, "not-notes"))


def _segments(message: bytes, charset: str | None) -> list[_Segment]:
    header = re.split(rb"[\r\n]", message, maxsplit=1)[0].decode("latin-1")
    signs = header[3:8] if header[7:8] != header[3] else header[3:7] + "&"
    declared = _Segment(header, signs.ljust(5, "&"), None).get(18).upper()
    # "ASCII" and "UNICODE" are often declared of any bytes.
    if declared in _CHARSETS or not declared.startswith(("ASCII", "UNICODE")):
        label = declared.replace("8859/", "ISO-8859-").replace("ISO IR", "ISO-IR-")
        charset = known_charset(_CHARSETS.get(declared, label)) or charset
    lines: list[list[str]] = []
    for line in decode(message, charset).strip("\x0b\x1c\n").split("\n"):
        if _SEGMENT.match(segment := line.lstrip()) and segment[3:4] == signs[0]:
            lines.append([segment])
        elif f"OBX{signs[0]}" in line:
            raise MedlensError("is damaged: an observation does not start its line", "damaged")
        elif line.strip("\x1c"):  # a line break within a text
            lines[-1].append(line)
    return [_Segment("\n".join(parts), signs.ljust(5, "&"), charset) for parts in lines]


def _reports(segments: list[_Segment]) -> Iterator[_Report]:
    """A message may hold several patients, and several orders for each."""
    is_document = any(segment.name == "TXA" for segment in segments)
    about, report, has_order = segments[:1], segments[:1], False
    for segment in segments[1:]:
        is_next_order = segment.name == "OBR" and has_order and not is_document
        if is_next_order or (segment.name == "PID" and len(about) > 1):
            yield report
            report, has_order = about[: 2 if is_next_order else 1], False
        if segment.name == "PID":
            about = [segments[0], segment]
        has_order |= segment.name == "OBR"
        report.append(segment)
    yield report


def _first(report: _Report, name: str) -> _Segment:
    return next((each for each in report if each.name == name), _Segment(name, "|^~\\&", None))


def _event(report: _Report) -> str:
    return report[0].get(9, 2)


def _patient(report: _Report) -> str | None:
    person = _first(report, "PID")
    if not (name := f"{person.get(5, 2)} {person.get(5, 1)}".strip()):
        return person.get(3) or None
    return name + (f", born {born}" if (born := iso_date(person.get(7))) else "")


def _version(number: int, report: _Report) -> Version:
    """Of the messages about one document or order, a later one replaces an earlier."""
    note, order = _first(report, "TXA"), _first(report, "OBR")
    own = Id(note.get(12, 2), note.get(12)) if note.get(12) else None
    replaces = (Id(note.get(13, 2), note.get(13)),) if _event(report) in _REPLACE else ()
    series = own or (Id(order.raw(4), order.raw(3)) if order.get(3) else None)
    # An order's results may come in several messages; only a full resend replaces one.
    tests = sorted({each.get(3) for each in report if each.name == "OBX"})
    series = series._replace(root=f"{series.root} {tests}") if series and tests else None
    sent = re.match(r"\d*", report[0].get(7))
    age = int(f"{sent[0][:14] if sent else '':0<14}{number:09}")
    is_addendum = _event(report) in ("T05", "T06")  # an addendum adds, and replaces nothing
    return Version(_patient(report), own, replaces, None if is_addendum else series, age)


def _document(report: _Report, codes: list[str], source: Source) -> Document:
    note, order = _first(report, "TXA"), _first(report, "OBR")
    states = {_OF_OBSERVATION.get(each.get(11)) for each in report if each.name == "OBX"}
    shared = states.pop() if len(states) == 1 else None
    label = status.label(
        *codes,
        _OF_COMPLETION.get(note.get(17)),
        _OF_AVAILABILITY.get(note.get(19)),
        _OF_RESULT.get(order.get(25)),
        shared,
    )
    body = joined(_parts(report, label or "", source))
    if not has_words(body):
        raise no_text(body.unread)
    body = replace(
        body,
        id=note.get(12) or order.get(3) or report[0].get(10) or None,
        title=note.get(25) or note.get(2, 2) or order.get(4, 2) or None,
        patient=_patient(report),
        date=iso_date(note.get(4) or order.get(7) or report[0].get(7)),
        status=label,
    )
    return with_turns(body)


def _parts(report: _Report, label: str, source: Source) -> Iterator[Document]:
    def kind(segment: _Segment) -> tuple[str, str | None]:
        if segment.name == "NTE":
            return "text", None
        state = _OF_OBSERVATION.get(segment.get(11))
        state = None if state and state in label else state
        if segment.get(2) in ("ED", "RP"):
            return "file", state
        is_text = segment.get(2) in _TEXTS and not (segment.get(6) or segment.get(7))
        return ("text", state) if is_text else ("result", None)

    segments = [segment for segment in report if segment.name in ("OBX", "NTE")]
    is_one_text = len({each.get(3) for each in segments if each.name == "OBX"}) == 1
    for (what, state), run in groupby(segments, kind):
        if what == "result":
            yield _results(list(run), label)
        elif status.is_error(state):
            flow = Flow()
            flow.write("\n".join(each.text(5) for each in run if what == "text"), Look.STRUCK)
            yield replace(written(flow), unread=(notices.WITHDRAWN,))
        elif what == "file":
            yield from (labelled(_file(each, source), state) for each in run)
        else:
            yield labelled(_text(list(run), is_one_text, source), state)


def _text(segments: list[_Segment], is_one_text: bool, source: Source) -> Document:
    """The segments of one observation are its lines. Among others, it needs its name."""
    lines = []
    for name, run in groupby(segments, lambda each: each.name == "OBX" and each.get(3, 2)):
        own = list(run)
        text = "\n".join(each.text(5 if each.name == "OBX" else 3) for each in own)
        if text.lstrip().startswith("{\\rtf"):
            text = embedded(text.encode(), "text/rtf", "a note", source).text
        is_named = name and (own[0].get(2) == "ST" or not is_one_text) and text.strip()
        lines.append(f"{name}: {text}" if is_named else text)
    return Document("\n".join(lines))


def _results(segments: list[_Segment], label: str) -> Document:
    flow = Flow()

    def row(cells: list[str], look: Look = Look.PLAIN, header: bool = False) -> list[Slot]:
        slots = [Slot(flow.inner(), header=header) for _ in cells]
        for slot, text in zip(slots, cells, strict=True):
            slot.flow.write(text, look)
        return slots

    states = [_OF_OBSERVATION.get(each.get(11), "") for each in segments]
    states = ["" if state in label else state for state in states]
    rows = [row([*_COLUMNS, *["Status"] * any(states)], header=True)]
    for each, state in zip(segments, states, strict=True):
        flags = ", ".join(flag[0] for flag in each.repeats(8) if flag[0])
        # "10^9/L" is often sent with its "^" not escaped.
        unit = each.text(6) if re.match(r"x?10\^\d", each.raw(6)) else each.get(6) or each.get(6, 2)
        cells = [each.get(3, 2) or each.get(3), _value(each), unit, each.text(7), flags]
        look = Look.STRUCK if status.is_error(state) else Look.PLAIN
        rows.append(row([*cells, *[state] * any(states)], look))
    flow.table(rows)
    return written(flow)


def _value(segment: _Segment) -> str:
    kind, repeats = segment.get(2), segment.repeats(5)
    if kind in _CODED:
        return ", ".join(
            "".join(parts[1:2]) or "".join(parts[8:9]) or parts[0] for parts in repeats
        )
    if kind == "SN":  # a comparator, a number, a separator and a number
        return ", ".join("".join(parts).removeprefix("=") for parts in repeats)
    if kind in ("DT", "DTM", "TS"):
        return iso_date(segment.get(5)) or ""
    return segment.text(5)


def _file(segment: _Segment, source: Source) -> Document:
    name = f"observation {segment.get(1)}" if segment.get(1).isdecimal() else "an observation"
    if segment.get(2) == "RP":
        return linked(name)
    encoding, data = segment.get(5, 4).lower(), segment.get(5, 5)
    try:
        decoders = {"base64": from_base64, "hex": bytes.fromhex}
        content = decoders[encoding](data) if encoding in decoders else data.encode()
        return embedded(content, f"{segment.get(5, 2)}/{segment.get(5, 3)}", name, source)
    except ValueError:
        return missing(f"{name}: its data is damaged", "damaged")
