"""Finds a note's instructions, and keeps those that the rest of the note leaves standing."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from medlens.explaining.directions.medicines import Medicines
from medlens.explaining.directions.passage import Found, Passage
from medlens.explaining.directions.pieces import UNREAD, Cutter, Piece
from medlens.explaining.directions.sections import KINDS, Sections
from medlens.explaining.directions.sentence import STOPS, Composer
from medlens.explaining.grammar import Grammar
from medlens.explaining.language import Language
from medlens.explaining.lexicon import shipped_lexicon
from medlens.text.marks import is_unsure
from medlens.text.results import Direction
from medlens.text.tokens import TokenCache

_LETTERS = re.compile(r"[^\W\d_]+(?:\.[^\W\d_](?![^\W\d_]))*")
_LONGEST_PASSAGE = 2500  # characters
_MOST_SENTENCES = 12  # in one instruction
_SURELY, _PERHAPS = "tells_when", "may_tell_when"  # patterns of the grammar
_NEAR = 70  # characters a side in which another mention of a medicine is read


class DirectionReader:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._grammar = Grammar(self._language, "directions")
        self._medicines = Medicines(self._language, self._grammar)
        self._cutter = Cutter(self._language, self._grammar, self._medicines)
        self._composer = Composer(self._grammar, self._medicines)
        self._narrates = frozenset(self._grammar.table["narrating"].split())
        self._prescribes = frozenset(self._grammar.table["prescribing"].split())
        self._clues = frozenset(self._grammar.table["clues"].split())
        self._clue_openings = (*self._clues, *self._cutter.variants(self._clues))
        self._heading_kinds = TokenCache(self._heading_kind)
        self._is_plain = TokenCache(self._plain).__getitem__
        self._tells_when = TokenCache(self._when).__getitem__
        self._called = TokenCache(self._medicines.called).__getitem__

    def is_clue(self, token: str) -> bool:
        """Whether a token may be in an instruction: a medicine's name, or the unit of a dose."""
        if token.isalpha() and not token.lower().startswith(self._clue_openings):
            return bool(self._medicines.called(token))  # the quick way, for nearly every word
        letters = _LETTERS.search(token)
        if not letters:
            return False
        unit = self._cutter.spelt[letters[0]][0]
        return bool(self._called(letters[0]) or unit in self._clues)

    def read(self, text: str, clues: list[int]) -> list[Direction]:
        """`clues` are the offsets of the tokens for which `is_clue` holds."""
        worded = []
        for found in self._instructions(text, clues):
            if plain := self._composer.sentence(text, found.instruction):
                worded.append((found, plain))
        if not worded:
            return []
        standing = self._standing(text, [found for found, _ in worded], clues)
        return [
            Direction(found.start, found.end, text[found.start : found.end], plain)
            for found, plain in worded
            if found.start in standing
        ]

    def _instructions(self, text: str, clues: list[int]) -> Iterator[Found]:
        grammar, done = self._grammar, 0
        for clue in clues:
            if clue < done or (clue > _NEAR and grammar["bare_verb"].match(text, clue)):
                continue
            if not self._has_a_time(text[max(done, clue - _NEAR // 2) : clue + 2 * _NEAR]):
                continue
            start, end = self._sentence_start(text, done, clue), self._sentence_end(text, clue)
            done = end
            if end - start > _LONGEST_PASSAGE or clue - start >= _LONGEST_PASSAGE:
                continue
            if self._is_no_order(text[start:end]):
                continue
            if not (self._has_a_time(text[start:end]) or grammar["goes_on"].match(text, end)):
                continue
            pieces = self._cutter.cut(text, start, end)
            pieces, done, is_amended = self._with_later_sentences(text, pieces, end)
            if is_unsure(text, start, done):
                continue
            passage = Passage(self._grammar, text, pieces, self._is_plain)
            if not passage.names and not self._stands_alone(text, start):
                continue
            yield from (
                each for each in passage.instructions() if not (is_amended and each.is_last)
            )

    def _has_a_time(self, passage: str) -> bool:
        signs = set(map(self._tells_when, passage.split()))
        return _SURELY in signs or (
            _PERHAPS in signs and bool(self._grammar["has_a_number"].search(passage))
        )

    def _is_no_order(self, sentence: str) -> bool:
        """A quick look, which spares most of a note's story from being parsed."""
        words = sentence.split()
        is_past = not self._narrates.isdisjoint(words) and self._prescribes.isdisjoint(words)
        return is_past or bool(self._grammar["opens_with_a_condition"].match(sentence))

    def _with_later_sentences(
        self, text: str, pieces: list[Piece], end: int
    ) -> tuple[list[Piece], int, bool]:
        """Adds the sentences that carry an instruction on. True if one does so in unread words."""
        grammar = self._grammar
        for _ in range(_MOST_SENTENCES):
            gap = grammar["next_sentence"].match(text, end)
            if not gap or gap.end() == len(text):
                return pieces, end, False
            start, stop = gap.end(), self._sentence_end(text, gap.end())
            words = text[start:stop].split()
            if self._names_a_medicine(" ".join(words[:3])) and not grammar["amends"].match(
                words[0]
            ):
                return pieces, end, False
            may_amend = grammar["amends"].search(text[start:stop])
            if not (may_amend or grammar["goes_on"].match(text, end)):
                return pieces, end, False
            later = [Piece("stop_mark", end, end, ".", ""), *self._cutter.cut(text, start, stop)]
            more = Passage(grammar, text, later, self._is_plain)
            if more.names:
                return pieces, end, False
            if any(piece.kind == UNREAD for piece in more.pieces):
                is_apart = gap["new_item"] or grammar["is_a_heading"].match(text, start)
                return pieces, end, bool(may_amend and not is_apart)
            body = [piece for piece in more.pieces if piece.kind != "marker"]
            pieces, end = [*pieces, *body], stop
        return pieces, end, True

    def _stands_alone(self, text: str, start: int) -> bool:
        """Directions with no name are read only where no earlier words could be about them."""
        return not text[max(0, start - _NEAR) : start].strip()

    def _sentence_start(self, text: str, done: int, offset: int) -> int:
        start = max(done, offset - _LONGEST_PASSAGE)
        # Most sentences are short, so the search starts near and widens.
        for first in (max(start, offset - 200), start):
            ends = self._grammar["sentence_end"].finditer(text, first, offset + 40)
            if before := [end.end() for end in ends if end.end() <= offset]:
                return before[-1]
        return start

    def _sentence_end(self, text: str, offset: int) -> int:
        limit = min(len(text), offset + _LONGEST_PASSAGE + 1)
        end = self._grammar["sentence_end"].search(text, offset, limit)
        return (end.start() + (text[end.start()] != "\n")) if end else limit

    def _standing(self, text: str, found: list[Found], clues: list[int]) -> set[int]:
        """The starts of the instructions that no heading or other mention takes back."""
        sections = Sections(self._grammar, text, self._heading_kinds.__getitem__)
        by_medicine: dict[str, list[Found]] = defaultdict(list)
        for each in found:
            if self._may_stand(text, each, sections):
                by_medicine[each.instruction.medicine].append(each)
        ended = self._ended(text, found, clues, sections, by_medicine)
        standing = set()
        for medicine, own in by_medicine.items():
            last = own[-1]
            for each in own:
                lead = each.instruction.lead
                is_outdated = (
                    each is not last
                    and bool(medicine)
                    and (
                        last.instruction.lead in (*STOPS, "increase", "decrease", "change")
                        or sections.at(each.start)[0] != sections.at(last.start)[0]
                    )
                )
                is_new = each.is_explicit and lead != "continue"
                ends_at = ended.get(medicine, -1)
                is_ended = ends_at >= 0 and (ends_at > each.start or not is_new)
                if lead in STOPS or not (is_outdated or is_ended):
                    standing.add(each.start)
        return standing

    def _may_stand(self, text: str, found: Found, sections: Sections) -> bool:
        instruction, section = found.instruction, sections.at(found.start)[1]
        if section == "allergy":
            return False
        if instruction.lead == "order" and not found.is_explicit:
            grammar, near = self._grammar, max(0, found.start - 2 * _NEAR)
            if grammar["tells_of_a_stay"].search(text, near, found.start):
                return False
            has_no_verb = grammar["by_drip"].search(text, found.start, found.end)
            if sections.is_of_a_ward(found.start) and not has_no_verb:
                return False
        if section == "ended":
            return instruction.lead in STOPS or (found.is_explicit and instruction.lead != "report")
        if section == "if_needed":
            return any(piece.kind == "needed" for piece in instruction.pieces)
        if section == "history" and instruction.lead == "report":
            return True
        return found.is_explicit or section not in ("closed", "history")

    def _ended(
        self,
        text: str,
        found: list[Found],
        clues: list[int],
        sections: Sections,
        wanted: dict[str, list[Found]],
    ) -> dict[str, int]:
        """For each medicine, the last place that says it is stopped, changed or an allergy."""
        grammar, ended = self._grammar, {}
        orders = [each for each in found if each.instruction.lead not in STOPS]
        ends = [each.end for each in orders]
        for clue in clues:
            name = _LETTERS.search(text, clue)
            medicine = self._called(name[0]) if name else None
            if medicine is None or medicine not in wanted:
                continue
            section = sections.at(clue)[1]
            index = bisect_left(ends, clue)
            is_ordered = index < len(orders) and orders[index].start <= clue
            if is_ordered and orders[index] in wanted[medicine][-_MOST_SENTENCES:]:
                continue
            start = self._sentence_start(text, max(0, clue - _NEAR), clue)
            clause = text[start : min(clue + _NEAR, self._sentence_end(text, clue))]
            if section == "allergy" or grammar["allergic"].search(clause):
                ended[medicine] = len(text)
            elif section == "ended" or grammar["ended"].search(clause):
                ended[medicine] = max(clue, ended.get(medicine, 0))
        return ended

    def _heading_kind(self, words: str) -> str | None:
        kinds = (kind for kind in KINDS if self._grammar[f"{kind}_heading"].search(words))
        return None if self._names_a_medicine(words) else next(kinds, None)

    def _names_a_medicine(self, words: str) -> bool:
        return any(map(self._called, _LETTERS.findall(words)))

    def _plain(self, word: str) -> bool:
        """Whether a word is everyday or in the glossary, and so no unlisted medicine."""
        glossary = shipped_lexicon(self._language).glossary
        return self._language.is_everyday(word) or bool(glossary.base_key(word))

    def _when(self, chunk: str) -> str | None:
        """How surely what stands between two spaces says when a medicine is taken."""
        bare = chunk.strip(".,;")
        if bare != chunk:
            return self._tells_when(bare)
        forms = {
            bare,
            *(form for word in _LETTERS.findall(bare) for form in self._cutter.spelt[word]),
        }
        for sign in (_SURELY, _PERHAPS):
            if any(map(self._grammar[sign].fullmatch, forms)):
                return sign
        return None
