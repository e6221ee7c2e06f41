"""A C-CDA section's coded entries in words, for when it has no narrative."""

from collections.abc import Iterator

from medlens.documents import notices, status
from medlens.documents.dates import iso_date
from medlens.documents.flow import Flow
from medlens.documents.trees import Element, attribute, name_of
from medlens.text.document import Notice

_ACTS = ("act", "observation", "substanceAdministration", "procedure", "encounter", "supply")
_ACT_TAGS = tuple(f"{{*}}{name}" for name in (*_ACTS, "organizer"))
_THINGS = (
    "{*}consumable//{*}code",
    "{*}product//{*}code",
    "{*}participant/{*}participantRole/{*}playingDevice/{*}code",
)
_ALLERGEN = "{*}participant[@typeCode='CSM']/{*}participantRole/{*}playingEntity"
_MOODS = {"INT": "planned", "RQO": "ordered", "PRP": "proposed", "GOL": "goal", "ARQ": "requested"}
_MOODS |= {"APT": "booked", "PRMS": "promised", "RSK": "a risk"}
_STATUSES = {"aborted": "stopped", "cancelled": "cancelled", "obsolete": "superseded"}
_STATUSES |= {"suspended": "on hold", "held": "on hold"}
_NEGATIONS = ("negationInd", "valueNegationInd")
# Codes that say what kind of entry it is, and nothing about the patient.
_WRAPPERS = {"ASSERTION", "CONC", "48765-2"}
_UNNAMED = Notice("a coded entry that has no words for its code", "coded")


def write(section: Element, flow: Flow) -> None:
    for entry in section.iterfind("{*}entry"):
        for act in entry.iterchildren(*_ACT_TAGS):
            _write_act(act, flow, 1)


def subject_of(element: Element) -> str | None:
    """Whom a section or an entry is about, where that is not the patient."""
    if (subject := element.find("{*}subject/{*}relatedSubject")) is None:
        return None
    return _name(subject.find("{*}code")) or "relative"


def _write_act(act: Element, flow: Flow, level: int) -> None:
    code = attribute(act, "{*}statusCode", "code")
    if status.is_error(status.OF_HL7_V3.get(code)):
        flow.miss(notices.WITHDRAWN)
        return
    inner = [each for link in act for each in link.iterchildren(*_ACT_TAGS)]
    words, remarks = _words(act, flow), list(_remarks(act, code))
    if _is_negated(act):
        # What it holds, such as a reaction, would read as present.
        words, inner = words and f"No {words}", []
    if words or (inner and code in _STATUSES):
        with flow.block(level, "•"):
            flow.write(f"{words} ({', '.join(remarks)})" if remarks else words)
        level += 1
    for each in inner:
        _write_act(each, flow, level)


def _is_negated(act: Element) -> bool:
    return any(each.get(name) == "true" for each in (act, act.getparent()) for name in _NEGATIONS)


def _words(act: Element, flow: Flow) -> str:
    code = next((it for it in act.iterfind("{*}code") if it.get("code") not in _WRAPPERS), None)
    kind = _name(code)
    named = [*act.iterfind("{*}value"), *(it for path in _THINGS for it in act.findall(path)[:1])]
    named += act.findall(_ALLERGEN) if name_of(act) == "observation" else []
    things = [_value(each) for each in named]
    lost = any(_is_coded(each) and not said for each, said in zip(named, things, strict=True))
    is_bare = any(each.get("value") for each in named) or not any(things)  # a number says nothing
    if lost or (code is not None and _is_coded(code) and not kind and is_bare):
        flow.miss(_UNNAMED)
        return ""
    said = ", ".join(dict.fromkeys(filter(None, [*things, *_directions(act)])))
    said = said or _plain(act.find("{*}text"))
    if _is_negated(act):
        return ": ".join(filter(None, things)) or kind
    return f"{kind}: {said}" if kind and said and kind != said else said or kind


def _is_coded(element: Element) -> bool:
    return bool(element.get("code") or attribute(element, "{*}code", "code"))


def _directions(act: Element) -> Iterator[str]:
    if dose := _value(act.find("{*}doseQuantity")):
        yield f"dose {dose}"
    yield _name(act.find("{*}routeCode"))
    if period := _value(act.find("{*}effectiveTime/{*}period")):
        yield f"every {period}"
    if condition := _name(act.find("{*}precondition/{*}criterion/{*}value")):
        yield f"as needed for {condition}"


def _remarks(act: Element, code: str) -> Iterator[str]:
    owners = (act, *act.iterancestors(*_ACT_TAGS))
    if subject := next(filter(None, map(subject_of, owners)), None):
        yield f"about the patient's {subject}"
    # A medicine list is written as intentions.
    if name_of(act) != "substanceAdministration" and act.get("moodCode") in _MOODS:
        yield _MOODS[act.get("moodCode")]
    if code in _STATUSES:
        yield _STATUSES[code]
    if flag := _name(act.find("{*}interpretationCode")):
        yield flag
    for usual in act.findall("{*}referenceRange/{*}observationRange")[:1]:
        if said := _value(usual.find("{*}value")) or _plain(usual.find("{*}text")):
            yield f"range {said}"
    for path, word in (("", ""), ("/{*}low", "from "), ("/{*}high", "to ")):
        if date := iso_date(attribute(act, "{*}effectiveTime" + path, "value")):
            yield word + date


def _value(element: Element | None) -> str:
    if element is None:
        return ""
    if (number := element.get("value")) is not None:
        unit = element.get("unit", "1")
        number = {"true": "yes", "false": "no"}.get(number, number)
        return str(number if unit == "1" else f"{number} {unit}")
    low, high = (_value(element.find(f"{{*}}{end}")) for end in ("low", "high"))
    if low or high:
        return f"{low} to {high}" if low and high else f"from {low}" if low else f"up to {high}"
    if name_of(element) == "playingEntity":
        return _name(element.find("{*}code")) or _plain(element.find("{*}name"))
    return _name(element) or _plain(element)


def _name(code: Element | None) -> str:
    if code is None:
        return ""
    named = code.get("displayName") or _plain(code.find("{*}originalText"))
    return str(named or attribute(code, "{*}translation", "displayName")).strip()


def _plain(element: Element | None) -> str:
    if element is None or element.get("representation") == "B64":
        return ""
    return " ".join("".join(element.itertext()).split())
