"""Finds the word that denies or doubts a span, among those that the network took for cues."""

from medlens.highlighting.network import Floats
from medlens.text.results import Cue
from medlens.text.tokens import LINE_BREAK, TokenCache, Tokens, normalize

REACH = 40  # tokens
_LAST_RESORT = 12  # a question mark says less than a word does
_LIKELY, _POSSIBLE = 0.0, -3.0  # logits

# What it costs to reach across a token, for a cue before its span and for one after it. A denial
# runs forward over a list's commas, and backward only over a form's colon or question mark.
_CROSSING = {".": (30, 30), LINE_BREAK: (15, 30), ";": (8, 30), ",": (0, 12), "?": (30, 0)}
_CROSSING |= {":": (1, 0), "-": (1, 0)}
_crossing = TokenCache(lambda token: _CROSSING.get(normalize(token), (1, 3)))


def find_cue(text: str, tokens: Tokens, logits: Floats, first: int, last: int) -> Cue | None:
    """The cue of the span from token `first` to token `last`."""
    start = max(0, first - REACH)
    near = logits[start : last + 1 + REACH]
    candidates = {
        start + place
        for place in (near > _POSSIBLE).nonzero()[0].tolist()
        if not first <= start + place <= last and not _is_mere_dash(tokens, start + place)
    }
    if not candidates:
        return None

    def cost(place: int) -> float:
        after = place > last
        between = tokens.texts[last + 1 : place] if after else tokens.texts[place + 1 : first]
        weakness = 10 * max(0.0, _LIKELY - logits.item(place))
        weakness += _LAST_RESORT * ("?" in tokens.texts[place])
        return sum([_crossing[token][after] for token in between]) + after / 2 + weakness

    left = right = min(candidates, key=cost) if len(candidates) > 1 else min(candidates)
    while left - 1 in candidates and logits[left - 1] > _LIKELY:
        left -= 1
    while right + 1 in candidates and logits[right + 1] > _LIKELY:
        right += 1
    start, end = tokens.starts[left], tokens.ends[right]
    return Cue(start, end, text[start:end])


def _is_mere_dash(tokens: Tokens, place: int) -> bool:
    """A dash that opens a line is a bullet, and one that touches a number is its sign."""
    texts = tokens.texts
    if len(texts[place]) > 1 or normalize(texts[place]) != "-":
        return False
    if place + 1 < len(texts) and texts[place + 1][-1].isdigit():
        return tokens.ends[place] == tokens.starts[place + 1]
    return place == 0 or normalize(texts[place - 1]) == LINE_BREAK
