"""Shares out the pieces of one sentence or line among its medicines."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from medlens.explaining.directions.pieces import MEDICINE, SEPARATORS, UNREAD, Piece
from medlens.explaining.directions.sentence import DOSES, OF_THE_NAME, STOPS, Instruction
from medlens.explaining.grammar import Grammar

LEADS = ("stop", "hold", "increase", "decrease", "change", "report", "continue", "order")
_OPENERS = STOPS | {"verb", "change", "filler", "form", "descriptor"}  # can lead to the next name
_BEFORE_A_NAME = DOSES | OF_THE_NAME | {"route", "needed", "of"}
_BREAKS = frozenset({"stop_mark", "label_mark", "cell_mark"})
_IN_A_REMARK = {UNREAD, "verb", "time", "site", "reason", "remark", "form", "and", "or"}
_LONGEST_NAME = 3  # words


class Found(NamedTuple):
    start: int
    end: int
    instruction: Instruction
    is_explicit: bool  # its own words say that it is ordered now, whatever section it is in
    is_last: bool


class Passage:
    def __init__(
        self, grammar: Grammar, text: str, pieces: list[Piece], is_plain: Callable[[str], bool]
    ) -> None:
        self._grammar, self._text, self._is_plain = grammar, text, is_plain
        named = self._with_whole_names(self._with_unlisted_names(pieces))
        self.pieces = self._with_closing_remark(named)
        self.names = [index for index, piece in enumerate(self.pieces) if piece.kind == MEDICINE]

    def instructions(self) -> Iterator[Found]:
        """Those of which every word is read, and that nothing in the passage takes back."""
        pieces, grammar = self.pieces, self._grammar
        unread = _words([piece for piece in pieces if piece.kind == UNREAD])
        if not self.names:
            body = [piece for piece in pieces if piece.kind != "marker"]
            if body and not unread:
                instruction = Instruction("", "", body[0].start, body, "order")
                yield Found(body[0].start, body[-1].end, instruction, False, True)
            return
        done, inherited, found, spare = 0, None, [], []
        for index, following in zip(self.names, [*self.names[1:], len(pieces)], strict=True):
            if index < done:
                continue
            opening = self._opening(done, index)
            before = self._before_name(opening, index)
            lead = self._lead(pieces[opening:before])
            spare += pieces[done:opening] if lead else pieces[done:index]
            is_explicit = bool(grammar["ordered_now"].search(_words(pieces[opening:before])))
            if not self._is_introduced(pieces[done:opening], is_first=not done, lead=lead):
                lead = None
            elif lead == "none":
                lead = "order" if not done else None if inherited in STOPS else inherited
            last = self._last_of_list(index) if lead in STOPS else index
            following = next((name for name in self.names if name > last), len(pieces))
            end = self._end(last + 1, following)
            inherited = lead if lead in (*STOPS, "report", "continue", None) else "order"
            done = end or last + 1
            if lead and end:
                start = self._start(opening, before, lead)
                instruction = self._instruction(opening, before, index, last, end, lead)
                stop = max(each.end for each in pieces[last:end] if each.kind not in SEPARATORS)
                stop += self._text[stop : stop + 1] == ")" and "(" in self._text[start:stop]
                found.append(Found(start, stop, instruction, is_explicit, following == len(pieces)))
        spare = [piece for piece in (*spare, *pieces[done:]) if piece.kind in (UNREAD, *STOPS)]
        if not grammar["not_an_order"].search(_words(spare)):
            yield from found

    def _instruction(
        self, opening: int, before: int, index: int, last: int, end: int, lead: str
    ) -> Instruction:
        pieces, first = self.pieces, index
        while first > before and pieces[first - 1].kind in OF_THE_NAME:
            first -= 1
        verbs = [piece for piece in pieces[opening:before][-1:] if piece.kind == "verb"]
        own = [
            *(verbs if lead == "order" else ()),
            *(piece for piece in pieces[before:first] if piece.kind != "of"),
            *pieces[last + 1 : end],
        ]
        name = self._text[pieces[first].start : pieces[last].end]
        return Instruction(name, pieces[index].says, pieces[last].end, own, lead, last > index)

    def _start(self, opening: int, before: int, lead: str) -> int:
        """An instruction's text takes in its verb, where the sentence depends on it."""
        if lead not in ("order", "report"):
            for piece in self.pieces[opening:before]:
                if self._grammar[f"{lead}_lead"].search(piece.words):
                    return piece.start
        return self.pieces[before].start

    def _opening(self, done: int, index: int) -> int:
        """Where the words that lead up to a name begin."""
        for place in range(index, done, -1):
            if self.pieces[place - 1].kind in SEPARATORS or self.pieces[place - 1].kind == "marker":
                is_verb_label = place == index and self.pieces[place - 1].kind == "label_mark"
                if not (is_verb_label and place > 1 and self.pieces[place - 2].kind in STOPS):
                    return place
        return done

    def _before_name(self, opening: int, index: int) -> int:
        while index > opening and self.pieces[index - 1].kind in _BEFORE_A_NAME:
            index -= 1
        return index + (self.pieces[index].kind == "of")

    def _lead(self, pieces: list[Piece]) -> str | None:
        """What the words before a name do; "none" if there are none, and None if unknown."""
        words = _words(pieces)
        if not words:
            return "none"
        if self._grammar["no_lead"].fullmatch(words) or not self._grammar["lead"].fullmatch(
            f"{words} "
        ):
            return None
        return next((name for name in LEADS if self._grammar[f"{name}_lead"].search(words)), "none")

    def _is_introduced(self, pieces: list[Piece], is_first: bool, lead: str | None) -> bool:
        """Whether what comes earlier in the sentence sets no condition on the instruction."""
        for place in range(len(pieces), 0, -1):
            if pieces[place - 1].kind == "stop_mark":
                pieces, is_first = pieces[place:], True
                break
        words = _words([piece for piece in pieces if piece.kind != "marker"])
        if not any(map(str.isalnum, words)):
            return "☐" not in words
        if not is_first and lead == "none":  # the next of a list, after one that was not read
            return not self._grammar["reaches_on"].search(words)
        if self._grammar["conditional"].search(words):
            return False
        is_label = pieces[-1].kind in _BREAKS
        return is_label or lead != "none" or bool(self._grammar["lead_in"].match(words))

    def _last_of_list(self, index: int) -> int:
        """In "stop A, B and C" the one verb is said of them all."""
        pieces, last, place = self.pieces, index, index + 1
        while place < len(pieces) and pieces[place].kind in ("comma", "and", MEDICINE):
            if pieces[place].kind == MEDICINE and pieces[place - 1].kind == "and":
                last = place
            place += 1
        return last

    def _end(self, first: int, following: int) -> int | None:
        """Where the instruction that follows a name ends; None if it runs into unread words."""
        pieces, place, cut = self.pieces, first, None
        while place < following and pieces[place].kind != UNREAD:
            cut = place if pieces[place].kind in SEPARATORS else cut
            place += 1
        if place == len(pieces):
            return place
        is_before_name = following < len(pieces)
        if cut is not None:
            rest = pieces[cut + 1 : following]
            before = self._before_name(cut + 1, following) if is_before_name else following
            may_lead = all(piece.kind in _OPENERS for piece in pieces[cut + 1 : min(place, before)])
            is_dosed = any(piece.kind in DOSES for piece in pieces[before:following])
            if is_before_name and may_lead and (lead := self._lead(pieces[cut + 1 : before])):
                is_bare = lead == "none" and cut == first  # "stop A, B 5 mg daily"
                is_unclear = is_dosed and pieces[following - 1].kind != "of"
                return None if is_bare or is_unclear else cut
            if cut + 1 == place:
                words = _words(rest)
                if self._grammar["amends"].search(words):
                    return None
                is_over = pieces[cut].kind == "stop_mark" or self._grammar["moves_on"].match(words)
                is_listed = pieces[cut].kind in ("comma", "and") and not self._is_plain(
                    rest[0].words
                )
                return cut if is_over or (is_listed and len(rest[0].words) > 4) else None
        if place < following:
            return None
        while place > first and pieces[place - 1].kind in _OPENERS:
            place -= 1
        after = pieces[following + 1 : following + 2]
        has_own_dose = bool(after) and after[0].kind in DOSES | OF_THE_NAME
        return place if place > first and has_own_dose else None

    def _with_closing_remark(self, pieces: list[Piece]) -> list[Piece]:
        """A last clause of advice in plain words is copied whole: ", avoid direct sunlight"."""
        last = len(pieces)
        while last and pieces[last - 1].kind in SEPARATORS:
            last -= 1
        first = last
        while first and pieces[first - 1].kind in _IN_A_REMARK:
            first -= 1
        unread = [piece for piece in pieces[first:last] if piece.kind == UNREAD]
        if not first or not unread or pieces[first - 1].kind not in SEPARATORS:
            return pieces
        start, end = pieces[first].start, pieces[last - 1].end
        written = " ".join(self._text[start:end].split())
        remark = self._grammar["closing_remark"].fullmatch(written)
        if not remark or self._grammar["not_an_order"].search(remark["advice"]):
            return pieces
        if not all(self._is_plain(piece.words) for piece in unread):
            return pieces
        says = f"; {written.lower()}"
        return [*pieces[:first], Piece("remark", start, end, written, says), *pieces[last:]]

    def _with_unlisted_names(self, pieces: list[Piece]) -> list[Piece]:
        """Unknown words are a medicine where they open a clause and a medicine's dose follows."""
        named: list[Piece] = []
        for index, piece in enumerate(pieces):
            if piece.kind != UNREAD or not piece.words.isalpha():
                named.append(piece)
                continue
            rest = pieces[index + 1 : index + 4]
            if not rest or rest[0].kind == UNREAD or not self._grammar["dosed"].match(_words(rest)):
                named.append(piece)
                continue
            words = [piece]
            while len(words) < _LONGEST_NAME and named and self._is_in_name(named[-1]):
                words.insert(0, named.pop())
            is_counted = self._grammar["counted_out"].match(_words(rest))
            is_formed = bool(named) and named[-1].kind == "form"
            is_capitalised = self._text[words[0].start].isupper()
            is_strange = any(len(w.words) > 3 and not self._is_plain(w.words) for w in words)
            is_name = is_strange or (is_capitalised and (is_counted or is_formed))
            if named and named[-1].kind == MEDICINE and not is_capitalised:
                is_name = False  # more likely its form, which must not pass for a medicine
            if is_name and self._is_in_name(piece) and all(w.kind == UNREAD for w in words):
                name = _words(words)
                named.append(Piece(MEDICINE, words[0].start, piece.end, "@", name))
            else:
                named += [*words]
        return named

    def _is_in_name(self, piece: Piece) -> bool:
        words, grammar = piece.words, self._grammar
        if piece.kind != UNREAD or not words.isalpha():
            return False
        is_other = grammar["lead"].fullmatch(f"{words} ") or grammar["not_an_order"].search(words)
        is_named = self._text[piece.start].isupper() or not self._is_plain(words)
        return is_named and not (is_other or grammar["not_a_name"].fullmatch(words))

    def _with_whole_names(self, pieces: list[Piece]) -> list[Piece]:
        """One name for "lisinopril/HCTZ", "Lasix (furosemide)" and "Lantus insulin"."""
        whole: list[Piece] = []
        index = 0
        while index < len(pieces):
            piece, index = pieces[index], index + 1
            while piece.kind == MEDICINE and index < len(pieces):
                ahead = pieces[index : index + 7]
                more = self._grammar["more_of_the_name"].match(_words(ahead) + " ")
                size = _count(ahead, more[0]) if more else 0
                if ahead[0].kind == MEDICINE and self._is_one_medicine(piece, ahead[0]):
                    size = 1
                size = size or int(self._ends_a_name(ahead))
                if not size or self._grammar["not_an_order"].search(_words(ahead[:size])):
                    break
                is_combined = ahead[0].words in ("/", "+", "-")
                if ahead[0].words == "-" and ahead[0].start != piece.end:
                    break
                says = f"{piece.says}/{ahead[size - 1].says}" if is_combined else piece.says
                piece, index = piece._replace(end=ahead[size - 1].end, says=says), index + size
            whole.append(piece)
        return whole

    def _ends_a_name(self, ahead: list[Piece]) -> bool:
        """The DM of "Mucinex DM 1 tablet": a capitalised word between a name and its dose."""
        word, grammar = ahead[0], self._grammar
        if len(ahead) < 2 or ahead[1].kind not in DOSES | OF_THE_NAME or not self._is_in_name(word):
            return False
        return self._text[word.start].isupper() and not grammar["unread_shorthand"].fullmatch(
            word.words
        )

    def _is_one_medicine(self, one: Piece, other: Piece) -> bool:
        is_same = one.says in other.says or other.says in one.says
        return is_same and "\n" not in self._text[one.end : other.start]


def _words(pieces: list[Piece]) -> str:
    return " ".join([piece.words for piece in pieces])


def _count(pieces: list[Piece], words: str) -> int:
    """How many whole pieces make up these words; 0 if they end inside one."""
    sizes = range(1, len(pieces) + 1)
    return next((size for size in sizes if _words(pieces[:size]) == words.strip()), 0)
