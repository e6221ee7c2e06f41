"""What a filled-in form answers: its tick boxes, its Yes and No options, and its columns."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from medlens.text.marks import BETWEEN_CELLS


class Said(Enum):
    YES = auto()
    NO = auto()
    UNSURE = auto()  # also two answers at once, or a mark under no one column
    NOTHING = auto()  # an empty box, on a form where others are ticked


class Answer(NamedTuple):
    start: int  # of the label that is answered
    end: int
    said: Said
    mark: tuple[int, int]  # what says so: the box with its word, or the X
    options: tuple[int, int]  # all the boxes, and any Yes and No beside them


_TICKED = r"[☒☑✅⊠⌧🗵🗹🗷]\ufe0f?|\[ ?[xX×✓✔√✗✘*] ?\]|\( ?[xX×✓✔√✗✘] ?\)|(?<!_)_++[xX✓✔]_++"
_EMPTY = r"[☐□◻◽▢❏❐❑❒⬜🔲🞎]\ufe0f?|\[(?:\s{0,3}|_{1,3})\]|\((?: {1,3}|_{1,3})\)"
# These are also bullets or blanks to write in, so they count only beside Yes and No, or a box.
_FILLED, _HOLLOW = r"[●◉⦿■◼✓✔]\ufe0f?|\([•*]\)", r"[○◯]|(?<!_)_{2,}+(?![xX✓✔]_)"
_BOX = rf"(?:(?P<ticked>{_TICKED}|{_FILLED})|{_EMPTY}|{_HOLLOW})"
_WORDS = {
    Said.YES: "yes|y|present|kyllä",
    Said.NO: "no|n|none|never|absent|denies|denied|ei",
    Said.UNSURE: "unsure|not sure|unknown|(?:don['’]?t|do not) know|maybe|n/a|en tiedä",
}
_WORD = re.compile(rf"(?i:{'|'.join(reversed(_WORDS.values()))})(?![\w'’/-])")
_GAP = r"[^\S\r\n]{0,40}+"
_BOX_THEN_WORD = re.compile(rf"{_BOX}{_GAP}(?P<word>{_WORD.pattern})")
_WORD_THEN_BOX = re.compile(rf"\b(?P<word>{_WORD.pattern}):?{_GAP}{_BOX}")
_BETWEEN_OPTIONS = re.compile(r"[\s|/,;]{0,80}+")
_ENDS_FIELD = re.compile(rf"{_GAP}(?:[\r\n|]|$|{_BOX})")
_BOXES = re.compile(_BOX)
_ANY_BOX = re.compile(f"{_TICKED}|{_EMPTY}")
_ANY_TICK = re.compile(f"{_TICKED}|[✓✔■◼]")
_LINE = re.compile(r"[^\r\n]+")
_LETTER = re.compile(r"[^\W\d_]")
_DENIAL = re.compile(r"\b(?:no|not|never|denie[sd]|negative)\b|n['’]t\b", re.IGNORECASE)
_ENDS_LABEL = re.compile(r"[.!?] (?=[A-Z])")
_CELL_MARK = re.compile(rf"{_TICKED}|{_FILLED}|[xX✗✘×*+•]|(?i:checked|ticked)")
_CELL_BLANK = re.compile(rf"(?:{_EMPTY}|{_HOLLOW}|[-–—_.])?")
_SPACED_CELL = re.compile(rf"{_TICKED}|{_EMPTY}|\S+(?: (?![xX](?: |$)|(?i:yes|no)\b)[^\W_]\S*)*")
_OPENS_BOX = re.compile(r"[\[(_\u2200-\U0001f5ff]")  # a quick test, which most texts fail
_HEADS = re.compile(
    r"(?i:\b(?:yes|y|present)\W+(?:no|n|absent)|\b(?:no|n|absent)\W+(?:yes|y|present))\b"
)
_SEPARATORS = (BETWEEN_CELLS, "\t", ";", ",")
_ASIDE = 3  # characters by which an X may miss its column's heading


class _Cell(NamedTuple):
    start: int
    end: int
    text: str


def answers(text: str) -> list[Answer]:
    """In the order of their labels. `text` has been through `typography.repaired`."""
    has_lines = "\n" in text or "\r" in text
    found = list(_in_columns(text)) if has_lines and _HEADS.search(text) else []
    if _OPENS_BOX.search(text) and _BOXES.search(text):
        found += _in_options(_without(text, found))
        found += _in_boxes(_without(text, found), is_filled_in=bool(_ANY_TICK.search(text)))
    if {answer.said for answer in found} == {Said.NOTHING} and not _ANY_TICK.search(text):
        # With no tick at all, the ticks may have been lost, or the boxes may be bullets.
        found = [answer._replace(said=Said.UNSURE) for answer in found]
    return sorted(found, key=lambda answer: answer.start)


def _without(text: str, found: Sequence[Answer]) -> str:
    """With what has been read turned into line breaks."""
    characters = list(text)
    for answer in found:
        for start, end in (answer[:2], answer.options):
            characters[start:end] = "\n" * (end - start)
    return "".join(characters)


def _meaning(word: str) -> Said | None:
    return next((said for said, words in _WORDS.items() if re.fullmatch(words, word, re.I)), None)


def _chosen(ticked: Sequence[Said]) -> Said:
    return Said.UNSURE if len(ticked) > 1 else ticked[0] if ticked else Said.NOTHING


def _in_options(text: str) -> Iterator[Answer]:
    """ "Chest pain ☐ Yes ☒ No", with each box before or after its word."""
    groups = list(_option_groups(text))
    done = 0
    for number, group in enumerate(groups):
        options = (group[0].start(), group[-1].end())
        limit = groups[number + 1][0].start() if number + 1 < len(groups) else len(text)
        before = text[done : options[0]]
        line_before = re.split(r"[\r\n]", before)[-1]
        after = re.split(r"[\r\n]", text[options[1] : limit], maxsplit=1)[0]
        if _LETTER.search(line_before):
            start, end = options[0] - len(line_before), options[0]
        elif _LETTER.search(after) and not re.match(r"\s*[:(,]", after):
            start, end = options[1], options[1] + len(after)
        else:  # the question is on the line above
            end = done + len(before.rstrip())
            start = end - len(re.split(r"[\r\n]", before.rstrip())[-1])
        ticked = [option for option in group if option["ticked"]]
        said = _chosen([_meaning(option["word"]) or Said.UNSURE for option in ticked])
        yield Answer(start, end, said, ticked[0].span() if len(ticked) == 1 else options, options)
        done = max(end, options[1])


def _option_groups(text: str) -> Iterator[list[re.Match[str]]]:
    """Each run of different options. One alone must end its field: "☒ No fever" is a label."""
    done = 0
    for box in _BOXES.finditer(text):
        if box.start() < done:
            continue
        earlier = _WORD_THEN_BOX.search(text, max(done, box.start() - 24), box.end())
        firsts = (earlier, _BOX_THEN_WORD.match(text, box.start()))
        group = max((_run(first) for first in firsts if first), key=len, default=[])
        if len(group) > 1 or (group and _is_lone_option(group[0])):
            done = group[-1].end()
            yield group


def _is_lone_option(option: re.Match[str]) -> bool:
    before = option.string[max(0, option.start() - 80) : option.start()].rpartition("\n")[2]
    has_label = _LETTER.search(before) and not _BOXES.search(before)
    return bool(has_label and _ENDS_FIELD.match(option.string, option.end()))


def _run(first: re.Match[str]) -> list[re.Match[str]]:
    text, group = first.string, [first]
    while gap := _BETWEEN_OPTIONS.match(text, group[-1].end()):
        option = first.re.match(text, gap.end())
        if not option or _meaning(option["word"]) in [_meaning(each["word"]) for each in group]:
            break
        group.append(option)
    return group


def _in_boxes(text: str, is_filled_in: bool) -> Iterator[Answer]:
    """ "☐ Fever ☒ Cough", or "Fever ☐ Cough ☒"."""
    ticked = Said.YES
    for line in _LINE.finditer(text) if _ANY_BOX.search(text) else ():
        boxes = [box for box in _BOXES.finditer(text, *line.span()) if _is_box(box, is_filled_in)]
        heading = text[line.start() : boxes[0].start() if boxes else line.end()].strip()
        if heading.endswith(":"):  # a tick under "I have never had:" asserts nothing
            ticked = Said.UNSURE if _DENIAL.search(heading) else Said.YES
        if not boxes:
            continue
        gaps = [line.start(), *(edge for box in boxes for edge in box.span()), line.end()]
        labels = list(zip(gaps[::2], gaps[1::2], strict=True))
        boxes_follow = _LETTER.search(text, *labels[0]) and not _LETTER.search(text, *labels[-1])
        is_mid_sentence = heading[-1:].isalpha() and not boxes_follow
        if is_mid_sentence and all(box[0].isascii() for box in boxes):
            continue  # brackets in prose
        for box, (start, end) in zip(boxes, labels if boxes_follow else labels[1:], strict=False):
            said, mark = ticked if box["ticked"] else Said.NOTHING, box.span()
            if not boxes_follow and (stop := _ENDS_LABEL.search(text, start, end)):
                end = stop.start()
            yield Answer(start, end, said, mark, mark)


def _is_box(box: re.Match[str], is_filled_in: bool) -> bool:
    """A blank to write in is a box only where it opens a line of a form ticked like "_X_"."""
    if box[0].startswith("__") and not box["ticked"]:
        return is_filled_in and box.string[box.start() - 1 : box.start()] in ("", "\n")
    return box[0][0] not in "●○◯"


def _in_columns(text: str) -> Iterator[Answer]:
    """Rows with an X under a heading of Yes or No."""
    heads: list[_Cell] = []
    head_line, separator = 0, None
    for line in _LINE.finditer(text):
        own = next((each for each in _SEPARATORS if each in line[0]), None)
        cells = _cells(line, own)
        meanings = {_meaning(cell.text) for cell in cells}
        if {Said.YES, Said.NO} <= meanings and not _BOXES.search(line[0]):
            heads, head_line, separator = cells, line.start(), own
        elif heads and separator and separator in line[0]:
            yield from _in_row(heads, _cells(line, separator))
        elif heads:
            yield from _in_spaced_row(heads, line.start() - head_line, _cells(line, None))


def _cells(line: re.Match[str], separator: str | None) -> list[_Cell]:
    if separator is None:
        found = _SPACED_CELL.finditer(line.string, *line.span())
        return [_Cell(*cell.span(), cell[0]) for cell in found]
    cells, start = [], line.start()
    for cell in line[0].split(separator):
        first = start + len(cell) - len(cell.lstrip())
        cells.append(_Cell(first, first + len(cell.strip()), cell.strip()))
        start += len(cell) + 1
    return cells


def _in_row(heads: list[_Cell], cells: list[_Cell]) -> Iterator[Answer]:
    """A table may hold several sets of columns side by side, each after its own labels."""
    meanings = [_meaning(head.text) for head in heads]
    if meanings[0] and len(cells) > len(heads) and _LETTER.search(cells[0].text[1:]):
        meanings.insert(0, None)  # the labels have no heading
    sets = [run.span() for run in re.finditer("o+", "".join("o" if m else " " for m in meanings))]
    for number, (first, stop) in enumerate(sets):
        label = cells[sets[number - 1][1] if number else 0 : first]
        if not any(cell.text for cell in cells[: sets[0][0]]):  # the options come first
            label = cells[stop : sets[number + 1][0] if number + 1 < len(sets) else None]
        options = list(zip(cells[first:stop], meanings[first:stop], strict=False))
        marked = [pair for pair in options if not _CELL_BLANK.fullmatch(pair[0].text)]
        if not (label and options) or not all(_is_mark(*pair) for pair in marked):
            continue
        said = _chosen([meaning or Said.UNSURE for _, meaning in marked])
        if marked and len(cells) > len(meanings):
            said = Said.UNSURE
        whole = (options[0][0].start, options[-1][0].end)
        mark = marked[0][0][:2] if len(marked) == 1 else whole
        yield Answer(label[0].start, label[-1].end, said, mark, whole)


def _is_mark(cell: _Cell, heading: Said | None) -> bool:
    return bool(_CELL_MARK.fullmatch(cell.text)) or _meaning(cell.text) == heading


def _in_spaced_row(heads: list[_Cell], shift: int, cells: list[_Cell]) -> Iterator[Answer]:
    """Columns lined up with spaces. `shift` is from the start of their line to that of this one."""
    marks = [cell for cell in cells if _CELL_MARK.fullmatch(cell.text) and cell.text not in "*•+"]
    words = [
        cell for cell in cells if _LETTER.search(cell.text) and not _CELL_MARK.fullmatch(cell.text)
    ]
    if not (marks and words) or words[0].start < marks[0].start < words[-1].start:
        return  # no mark, or one inside a sentence: "cough x 3 days"
    place = marks[0].start - shift
    under = [head for head in heads if head.start - _ASIDE < place < head.end + _ASIDE - 1]
    # Where the spaces were lost, a label runs on under the headings.
    columns = [head for head in heads if _meaning(head.text)]
    is_aligned = (
        words[-1].end - shift < columns[0].start or words[0].start - shift > columns[-1].end
    )
    said = _meaning(under[0].text) if is_aligned and len(under) == len(marks) == 1 else None
    yield Answer(words[0].start, words[-1].end, said or Said.UNSURE, marks[0][:2], marks[0][:2])
