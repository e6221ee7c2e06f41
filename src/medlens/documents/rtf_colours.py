"""Whether RTF text has the colour of what is behind it."""

import re
from collections.abc import Mapping

from medlens.documents import colours

BEHIND = ("highlight", "chcbpat", "cb", "cbpat")  # the first that is set lies on top
WORDS = ("cf", *BEHIND)

_TABLE = re.compile(rb"\{\\colortbl([^}]*)")
_PARTS = [re.compile(rb"\\%b(\d{1,3})" % name) for name in (b"red", b"green", b"blue")]
# Which text a shape, a pattern or a style's shading lies behind is not worked out.
_BACKDROP = re.compile(rb"\\(?:shp|do|background)\b|\\(?:ch)?shd?(?:ng|ading)[1-9]")
_SHADED_CELL = re.compile(rb"\\(?:clcbpat(?:raw)?|trcbpat|tscellcbpat|clshdng)[1-9]")


class Palette:
    def __init__(self, data: bytes) -> None:
        table = _TABLE.search(data)
        self._colours = dict(enumerate(map(_colour, table[1].split(b";") if table else ())))
        self._has_backdrop = bool(_BACKDROP.search(data))
        self._has_shaded_cell = bool(_SHADED_CELL.search(data))

    def hides(self, settings: Mapping[str, int], in_table: bool) -> bool:
        """`settings` has the number of the colour that each of `WORDS` last chose."""
        if not settings.get("cf") or self._has_backdrop:
            return False
        behind = (self._colours.get(settings[word]) for word in BEHIND if settings.get(word))
        page = None if in_table and self._has_shaded_cell else colours.WHITE
        return colours.is_unseen(self._colours.get(settings["cf"]), next(behind, page))


def _colour(entry: bytes) -> colours.Colour | None:
    parts = tuple(int(found[1]) for part in _PARTS if (found := part.search(entry)))
    return parts if len(parts) == len(_PARTS) else None
