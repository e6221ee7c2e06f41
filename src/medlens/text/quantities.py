"""A number with all that belongs to it: its point, sign, comparator, range and unit."""

import re
from functools import cache

from medlens.text.typography import PADDING

_GAP = rf"[ \xa0\u2009\u202f{PADDING}]{{0,12}}+"
_FRACTION = "¼½¾⅐-⅞"
_NUMBER = rf"""(?:\d++(?:[.,·:'’/⁄]\d++|{_GAP}/{_GAP}\d++|[ \xa0\u2009\u202f]\d{{3}}\b(?![.,/]\d))*+
               (?:\ \d/\d\b|{_GAP}[{_FRACTION}]|e[-+]?\d++|\^-?\d++|[⁻⁰¹²³⁴-⁹]++)?+
             | [{_FRACTION}])(?:\[\?\])?+"""
_MEASURES = r"""(?:mc|[kmµμunpfdc])?(?:g|l|mol|eq|iu|u|m|osm)s?|mmhg|cmh2o|kpa|ccs?|lbs?|oz|ft|st|k
    | (?:kilo|milli|micro|centi)?(?:grams?|lit(?:er|re)s?|met(?:er|re)s?)|kilos?|pounds?|ounces?
    | stone|inch(?:es)?|feet|foot|bpm|k?cal|calories|percent|degrees?|celsius|fahrenheit|[fc]
    | units?|tab(?:let)?s?|cap(?:sule)?s?|pills?|puffs?|drops?|sprays?|tb?sp|(?:tea|table)spoons?
    | doses?|cells|x|times
    | sec(?:ond)?s?|min(?:ute)?s?|h(?:ou)?rs?|h|d(?:ays?)?|w(?:ee)?ks?|mos?|months?|y(?:ea)?rs?"""
_ONE_UNIT = rf"(?:%|[°º]{_GAP}[cf]\b|[°º℃℉]|(?:{_MEASURES})[²³23]?(?![^\W\d_]|['’]\w))"
_PER = rf"{_GAP}(?:/|per\ ){_GAP}(?:{_NUMBER}{_GAP})?(?:{_ONE_UNIT}|hpf\b|dose\b)"
_UNIT = rf"(?:(?:-?{_GAP}{_ONE_UNIT}|(?={_PER}))(?:{_PER}){{0,3}}|\+(?!{_GAP}[\d/]))"
_BETWEEN = rf"{_GAP}(?:[-‐–—~×x*±]|\+/-|to\ |or\ |out\ of\ |over\ ){_GAP}[-−+<>≤≥]?\.?"
_FLAGS = re.IGNORECASE | re.VERBOSE

# From its first digit, and not from one inside a name such as B12.
_REST = rf"{_NUMBER}(?:{_UNIT}?{_BETWEEN}{_NUMBER}){{0,4}}{_UNIT}?"
_FIRST_DIGIT = re.compile(rf"[0-9{_FRACTION}](?<![^\W_qQxX].)(?<!\w\w.)")
_AND_UPPER_END = rf"\ and\ [-−]?\.?{_NUMBER}{_UNIT}?"
_DOSE = re.compile(rf"\d+{_GAP}(?:mc?g|ml)\b", _FLAGS)
_LEADING = re.compile(
    rf"""(?:(?:(?:{PADDING}*+[<>≤≥≦≧⩽⩾~≈±]/?=?|=[<>]|\+/-
            | \b(?:no\ |not\ )?(?:(?:less|more|greater|fewer|lower|higher)\ than)
            | \b(?:at\ least|at\ most|up\ to|under|over|above|below|between|minus)\b){_GAP}))?
         (?:(?<![\w%)+\-])[-‐–+]|−\ ?)?(?:(?<![\w.)\]])[.·]|\b[qx])?\Z""",
    _FLAGS,
)
_LONGEST_LEADING = 32
_CAN_LEAD = re.compile(r"[^\w ] *\Z|[qx]\Z|(?:[ae]n|st|to|er|ve|ow|us) +\Z", re.IGNORECASE)


def quantities(text: str) -> list[tuple[int, int]]:
    """The start and end of each, in order. `text` has been through `typography.repaired`."""
    found, end = [], 0
    while digit := _FIRST_DIGIT.search(text, end):
        first, done = digit.start(), end
        start, end = (
            first,
            rest.end() if (rest := _compiled(_REST).match(text, first)) else first + 1,
        )
        if _CAN_LEAD.search(text, max(0, first - 6), first):
            start = _LEADING.search(text, max(done, first - _LONGEST_LEADING), first).start()  # type: ignore[union-attr]
            if start == first > done and text[first - 1] == "." and _DOSE.match(text, first):
                start -= 1  # "Xanax.5 mg"
            elif text[start : start + 7].lower() == "between":
                end = upper.end() if (upper := _compiled(_AND_UPPER_END).match(text, end)) else end
        found.append((start, end))
    return found


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """On first use: these are large enough to slow the start-up."""
    return re.compile(pattern, _FLAGS)
