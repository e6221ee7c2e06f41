"""RTF, by striprtf's tables. Its own reader flattens superscripts and keeps deleted text."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from striprtf.striprtf import charset_map, destinations, specialchars

from medlens.documents import limits, notices, rtf_colours, symbols
from medlens.documents.decoding import known_charset
from medlens.documents.flow import LEAST_LIFT, LINE, LONGEST_SUPERSCRIPT, PARAGRAPH, Flow, Look
from medlens.documents.rtf_body import Body
from medlens.documents.source import Items, Source
from medlens.documents.texts import one_text
from medlens.documents.writing import written
from medlens.errors import MedlensError
from medlens.text.document import Document, Notice
from medlens.text.marks import TICKED, UNTICKED

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|(?P<hex>(?:\\'[0-9a-fA-F]{2})++)"
    rb"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}]+)",
    re.DOTALL,
)
_ENDINGS = ("par", "sect", "page", "cell", "row", "\n", "\r")
_CHARACTERS = {name: sign for name, sign in specialchars.items() if name not in _ENDINGS}
_CHARACTERS |= {"-": "", "_": "-", "nestcell": LINE, "nestrow": LINE}
_MARGINS = {part + side for part in ("header", "footer") for side in ("", "l", "r", "f")}
_APART = _MARGINS | {"footnote", "annotation", "shptxt", "dptxbxtext"}
_COLLECTED = {"fonttbl", "fldinst", "ffl", "listtext", "pntext"}
_ENTERED = {"field", "fldrslt", "formfield", "shp", "shpinst", "shppict", "do", "result"}
_ENTERED |= {"upr", "ud"}  # a text in the code page, and then the same in Unicode
_SKIPPED = {*destinations, "colortbl", "nonshppict"}
_SWITCHES = {"super": Look.RAISED, "up": Look.RAISED, "v": Look.HIDDEN}
_SWITCHES |= dict.fromkeys(("strike", "striked", "deleted"), Look.STRUCK)
_PICTURE_HEIGHT = re.compile(rb"\\pichgoal(\d{1,9})")
_TALLEST_LOGO = 1700  # twips: 3 cm
_TICK_BOX = 1  # a kind of field
_UNANSWERED = 25  # as its answer, means its default


@dataclass
class _Field:
    instruction: list[str] = field(default_factory=list)
    choices: list[list[str]] = field(default_factory=list)
    settings: dict[str, int] = field(default_factory=dict)
    is_written: bool = False

    def shown(self, font: str) -> str | None:
        """What a symbol, a tick box or a drop-down list draws."""
        answer = self.settings.get("ffres", _UNANSWERED)
        answer = self.settings.get("ffdefres", 0) if answer == _UNANSWERED else answer
        instruction = "".join(self.instruction)
        if self.settings.get("fftype") == _TICK_BOX or "FORMCHECKBOX" in instruction:
            return f" {TICKED if answer else UNTICKED} "
        if 0 <= answer < len(self.choices):
            return "".join(self.choices[answer])
        return symbols.of_field(instruction, font)


@dataclass
class _Group:
    body: Body
    switches: frozenset[str] = frozenset()
    font: int | None = None
    colours: tuple[tuple[str, int], ...] = ()  # as `rtf_colours.WORDS` set them
    skipped: bool = False
    fallback: int = 1  # characters after a \u that stand in for it
    collected: list[str] | None = None  # where its text goes, if not to the body
    in_fonts: bool = False
    in_margin: bool = False
    in_pair: bool = False  # within a \upr
    field: _Field | None = None
    on_close: Callable[[], object] | None = None


def read(source: Source) -> Items:
    return one_text(source, document_of(source.whole()))


def document_of(data: bytes) -> Document:
    return written(_Reader(data).read())


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._position = data, data.index(b"{")
        self._flow = Flow()
        self._groups = [_Group(Body(self._flow))]
        self._encoding, self._to_skip, self._optional = "cp1252", 0, False
        self._font_names: dict[int | None, list[str]] = {}
        self._charsets: dict[int | None, int] = {}
        self._code_pages: dict[int | None, str] = {}
        self._palette = rtf_colours.Palette(data)
        self._default_font = 0
        self._half = ""  # a character beyond the basic plane is written as two halves
        self._margins_shown = _MARGINS - {"headerf", "footerf", "headerl", "footerl"}

    def read(self) -> Flow:
        while token := _TOKEN.match(self._data, self._position):
            self._position = token.end()
            if token["brace"] == b"{":
                self._groups.append(replace(self._groups[-1], on_close=None))
                limits.check(len(self._groups), limits.MARKUP_DEPTH, "levels of nesting")
            elif token["brace"]:
                if on_close := self._groups.pop().on_close:
                    on_close()
                self._to_skip, self._optional = 0, False
                if len(self._groups) == 1:
                    break
            elif token["word"]:
                word = token["word"].decode()
                self._control(word, int(token["number"] or (6 if word == "up" else 1)))
            elif token["symbol"] == b"*":
                self._optional = True
            elif token["symbol"] in (b"\n", b"\r"):
                self._control("par", 1)
            elif token["symbol"]:
                self._write(_CHARACTERS.get(token["symbol"].decode("latin-1"), ""))
            elif token["hex"]:
                self._write_bytes(bytes.fromhex(token["hex"].replace(b"\\'", b"").decode()))
            elif not self._groups[-1].skipped:
                self._write_bytes(token["text"].translate(None, b"\r\n\0"))
        if len(self._groups) > 1:
            raise MedlensError("is damaged or cut short", "damaged")
        if self._data[self._position :].strip(b" \t\r\n\0\x1a}"):
            self._flow.miss(Notice("what follows the end of the RTF document", "damaged"))
        return self._groups[0].body.finish()

    def _control(self, word: str, number: int) -> None:
        group, optional, self._optional = self._groups[-1], self._optional, False
        if word == "bin":
            self._position += max(number, 0)
        elif group.skipped:
            return
        elif word in _APART or word in _COLLECTED or word in _ENTERED:
            self._enter(word, group)
        elif optional or word in _SKIPPED:
            group.skipped = True
            if word == "object":
                group.body.text.skip(notices.EMBEDDED)
            elif word == "pict" and not group.in_margin and not self._is_logo():
                group.body.text.skip(notices.PICTURE)
        elif word in _SWITCHES:
            is_on = number >= LEAST_LIFT if word == "up" else number
            group.switches = group.switches | {word} if is_on else group.switches - {word}
        elif word in rtf_colours.WORDS:
            group.colours = tuple((dict(group.colours) | {word: number}).items())
        elif word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        elif group.field and word in ("fftype", "ffres", "ffdefres"):
            group.field.settings[word] = number
        else:
            self._setting(word, number, group)

    def _setting(self, word: str, number: int, group: _Group) -> None:
        match word:
            case "nosupersub" | "sub":
                group.switches -= {"super"}
            case "dn":
                group.switches -= {"up"}
            case "plain":
                group.switches, group.font = frozenset(), None
                group.colours = tuple(each for each in group.colours if each[0] == "cbpat")
            case "pard" if group.collected is None:
                group.colours = tuple(each for each in group.colours if each[0] != "cbpat")
                group.body.control(word, number)
            case "cpg":
                self._code_pages[group.font] = f"cp{number}"
            case "f":
                group.font = number
                if group.in_fonts:
                    group.collected = self._font_names[number] = []
            case "fcharset":
                self._charsets[group.font] = number
            case "deff":
                self._default_font = number
            case "uc":
                group.fallback = max(number, 0)
            case "u":
                self._write_unit(chr(number % 0x10000))
                self._to_skip = group.fallback
            case "ansicpg":
                self._encoding = {10000: "mac_roman", 0: "cp1252"}.get(number, f"cp{number}")
            case "mac" | "pc" | "pca":
                self._encoding = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}[word]
            case "titlepg" | "facingp":
                side = "f" if word == "titlepg" else "l"
                self._margins_shown |= {f"header{side}", f"footer{side}"}
            case _ if group.collected is None:
                group.body.control(word, number)

    def _enter(self, word: str, group: _Group) -> None:
        """A group whose text does not simply run on with that around it."""
        outer = group.body
        if word in _APART:
            group.skipped = word in _MARGINS and word not in self._margins_shown
            group.in_margin, group.body = word in _MARGINS, Body(self._flow.inner())
            group.switches -= {"super"}
            group.on_close = lambda: _place_apart(word, group.body.finish(), outer)
        elif word == "fonttbl":
            group.in_fonts, group.collected = True, []
        elif word in ("listtext", "pntext"):
            marker = group.collected = []
            group.on_close = lambda: setattr(outer, "marker", _marker("".join(marker)))
        elif word == "field":
            own = group.field = _Field()
            group.on_close = lambda: self._write_field(own)
        elif group.field and word == "fldrslt":
            group.skipped = self._write_field(group.field)
        elif group.field and word == "fldinst":
            group.collected = group.field.instruction
        elif word == "ffl":
            group.collected = []
            (group.field or _Field()).choices.append(group.collected)
        elif word in ("formfield", "upr"):
            group.collected = []
        elif word == "ud":
            around = reversed(self._groups[:-1])
            group.collected = next((it.collected for it in around if not it.in_pair), None)
        group.in_pair |= word == "upr"

    def _write_field(self, own: _Field) -> bool:
        """Whether it is written from its instruction, in place of its stored result."""
        if not own.is_written and (shown := own.shown(self._font_name())) is not None:
            self._put(shown)
            own.is_written = True
        return own.is_written

    def _is_logo(self) -> bool:
        height = _PICTURE_HEIGHT.search(self._data, self._position, self._position + 2000)
        return bool(height and int(height[1]) <= _TALLEST_LOGO)

    def _font(self) -> int:
        font = self._groups[-1].font
        return self._default_font if font is None else font

    def _font_name(self) -> str:
        return "".join(self._font_names.get(self._font(), ())[:9]).partition(";")[0]

    def _write_bytes(self, data: bytes) -> None:
        data, self._to_skip = data[self._to_skip :], max(self._to_skip - len(data), 0)
        charset = self._charsets.get(self._font(), 0)
        usual = known_charset(self._code_pages.get(self._font(), "")) or self._encoding
        encoding = charset_map.get(charset, usual) if charset > 2 else usual
        is_symbols = symbols.is_symbolic(self._font_name())
        self._write(data.decode("latin-1" if is_symbols else encoding, "replace"))

    def _write_unit(self, unit: str) -> None:
        units, self._half = self._half + unit, ""
        if "\ud800" <= unit < "\udc00":
            self._half = unit
        else:
            self._write(units.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))

    def _write(self, text: str) -> None:
        group = self._groups[-1]
        is_code = group.in_fonts or (group.field and group.collected is group.field.instruction)
        self._put(text if is_code else symbols.drawn(text, self._font_name()))

    def _put(self, text: str) -> None:
        group = self._groups[-1]
        if group.skipped or not text:
            return
        if group.collected is not None:
            group.collected.append(text)
        else:
            is_long = len(text.strip()) > LONGEST_SUPERSCRIPT
            looks = {_SWITCHES[it] for it in group.switches if not (it == "up" and is_long)}
            if self._palette.hides(dict(group.colours), group.body.in_row):
                looks.add(Look.HIDDEN)
            group.body.text.write(text, Look(sum(looks)))


def _place_apart(kind: str, inside: Flow, body: Body) -> None:
    if kind in ("footnote", "annotation"):
        if text := " ".join(written(inside).text.split()):
            body.text.write(f" ({text})")
    elif inside.has_text():
        flow = body.text if kind in _MARGINS else body.later
        flow.write(PARAGRAPH)
        flow.extend(inside)
        flow.write(PARAGRAPH)


def _marker(written: str) -> str:
    marker = symbols.plainer(written.strip())
    is_plain_bullet = len(marker) == 1 and marker not in f"{TICKED}{UNTICKED}✓✗0123456789"
    return "•" if is_plain_bullet else marker
