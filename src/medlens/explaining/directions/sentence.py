"""Puts the pieces of one instruction together, step by step, into a sentence."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from medlens.explaining.directions.contradictions import (
    are_times_at_odds,
    is_over_its_limit,
    is_sum_wrong,
)
from medlens.explaining.directions.medicines import Medicines
from medlens.explaining.directions.pieces import SEPARATORS, Piece
from medlens.explaining.grammar import Grammar

DOSES = frozenset({"amount", "count", "number", "schedule", "turns"})
STOPS = frozenset({"stop", "hold"})
OF_THE_NAME = frozenset({"descriptor", "form", "strength"})
_VERBS = STOPS | {"verb", "change"}
_TIMING = frozenset(
    {"frequency", "time", "needed", "duration", "period", "schedule", "turns", "once"}
)
_ONCE_A_STEP = frozenset({"frequency", "needed", "duration", "period", "route", "once"})
_AFTERWORDS = frozenset({"limit", "remark", "supply"})
_WHAT_WAS_TAKEN = DOSES | {"route", "frequency", "needed"}
_MOST_AT_A_TIME = 4  # a bare number over this is a strength, and no count
_WIDEST_RANGE = 4  # times: 25-100 mg is a range, and 5-325 mg is two ingredients


class DoubtError(Exception):
    """The instruction can be read in more than one way, or not whole."""


@dataclass
class Step:
    joiner: str = ""  # the wording that joins it to the step before
    verb: Piece | None = None
    dose: Piece | None = None
    parts: list[Piece] = field(default_factory=list)
    kinds: set[str] = field(default_factory=set)

    def add(self, piece: Piece) -> None:
        self.parts.append(piece)
        self.kinds.add(piece.kind)


@dataclass
class Instruction:
    name: str  # as written; empty where only the directions are
    medicine: str
    name_end: int
    pieces: list[Piece]  # those before the name that belong to it, then those after it
    lead: str  # what its opening words do: order, continue, report, stop, hold, increase...
    is_several: bool = False


class Composer:
    def __init__(self, grammar: Grammar, medicines: Medicines) -> None:
        self._grammar, self._medicines = grammar, medicines

    def sentence(self, text: str, instruction: Instruction) -> str | None:
        try:
            label, pieces = self._labelled(text, instruction)
            words = f"{label.lower()} {' '.join(piece.words for piece in instruction.pieces)} "
            if is_sum_wrong([each for each in instruction.pieces if each not in pieces], pieces):
                raise DoubtError
            pieces = self._with_od_decided(self._with_supply(pieces), words, instruction.medicine)
            steps = self._steps(pieces, instruction.lead)
            self._check(steps, instruction)
        except DoubtError:
            return None
        said = "".join(
            step.joiner + self._step(step, step is steps[0], instruction, words) for step in steps
        )
        for pattern, replacement in self._tidying:
            said = pattern.sub(replacement, said)
        sentence = f"{label}: {said}." if label else f"{said}."
        return sentence[0].upper() + sentence[1:]

    def _labelled(self, text: str, instruction: Instruction) -> tuple[str, list[Piece]]:
        """The name with its form and strength, as written, and the pieces that are left."""
        before = [piece for piece in instruction.pieces if piece.start < instruction.name_end]
        after, size = instruction.pieces[len(before) :], 0
        for index, piece in enumerate(after if instruction.name else ()):
            if piece.kind in OF_THE_NAME or self._is_strength(after, index, instruction):
                size = index + 1
            elif piece.kind not in SEPARATORS or piece.kind == "and":
                break
        label = instruction.name + text[instruction.name_end : after[size - 1].end if size else 0]
        label += ")" * (label.count("(") - label.count(")"))
        return " ".join(label.replace("|", " ").split()), before + after[size:]

    def _is_strength(self, pieces: list[Piece], index: int, instruction: Instruction) -> bool:
        """Whether a quantity says what the medicine holds, and not how much of it to take."""
        piece, rest = pieces[index], pieces[index + 1 :]
        if piece.kind == "number":
            is_first = not any(each.kind in ("amount", "strength") for each in pieces[:index])
            is_counted = self._grammar["counts"].match(
                " ".join(each.words for each in pieces[index:])
            )
            is_first = is_first and not any(each.kind == "number" for each in pieces[:index])
            if any(following.kind == "amount" for following in rest[:1]):
                return False
            is_large = max(_numbers(piece.words)) > _MOST_AT_A_TIME
            is_a_digit = piece.end - piece.start == len(piece.words)
            return is_first and (
                is_large or (is_a_digit and not is_counted and " " not in piece.words)
            )
        if piece.kind != "amount" or self._grammar["per_weight"].search(piece.words):
            return False
        is_second = any(each.kind in ("amount", "strength") for each in pieces[:index])
        if is_second and [each.words for each in rest[:1]] == ["="]:
            return False  # "500 mg tablet, 1000 mg = 2 tablets"
        if _is_pair(piece.words, instruction.medicine):
            return True
        for place, following in enumerate(rest):
            if following.kind in ("form", "descriptor"):
                return True
            if following.kind in DOSES:
                between = {each.kind for each in rest[:place]}
                return following.kind != "amount" or bool(between & _VERBS)
            if following.kind in _TIMING or following.kind in ("then", "or", "to", "od", "change"):
                break
        named = " ".join([instruction.name.lower(), *(each.words for each in pieces[:index])])
        return bool(self._grammar["metered"].search(f"{named} {piece.words}"))

    def _with_supply(self, pieces: list[Piece]) -> list[Piece]:
        """Among fields, "1 tab, PO, daily, 30 tab", a count that comes last is the supply."""
        doses = [index for index, piece in enumerate(pieces) if piece.kind in DOSES]
        if len(doses) < 2:
            return pieces
        earlier, last = doses[-2:]
        between = [piece.kind for piece in pieces[earlier + 1 : last]]
        is_in_fields = between[:3] == ["comma", "route", "comma"] and between[-1] == "comma"
        is_last = all(piece.kind in SEPARATORS | {"supply"} for piece in pieces[last + 1 :])
        if not (is_in_fields and is_last and _TIMING.intersection(between)):
            return pieces
        if pieces[last].kind != "count" and not pieces[last].words.endswith(" g"):
            return pieces
        says = self._grammar.say("supply", amount=pieces[last].says)
        return [
            *pieces[:last],
            pieces[last]._replace(kind="supply", says=says),
            *pieces[last + 1 :],
        ]

    def _with_od_decided(self, pieces: list[Piece], words: str, medicine: str) -> list[Piece]:
        """OD is once a day, the right eye, or an overdose."""
        kinds, grammar = {piece.kind for piece in pieces}, self._grammar
        if "od" not in kinds:
            return pieces
        is_elsewhere, may_be_eye = (grammar[name].search(words) for name in ("not_eye", "eye"))
        # "OD at night" is no help: it may be once a day, at night.
        has_frequency = "frequency" in kinds or any(
            piece.kind == "time" and piece.words.startswith("q") for piece in pieces
        )
        # A dose by weight of a medicine that has no form for the eye is a tablet or an injection.
        is_weighed = grammar["by_weight"].search(words) and not may_be_eye
        doses = " ".join(piece.words for piece in pieces if piece.kind in DOSES)
        if grammar["overdose"].search(doses):
            raise DoubtError
        if grammar["surely_eye"].search(words) and not is_elsewhere and has_frequency:
            kind, says = "route", grammar.say("right_eye")
        elif is_elsewhere or (is_weighed and self._medicines.is_never_for_the_eye(medicine)):
            kind, says = "frequency", grammar.say("once_a_day")
        else:
            raise DoubtError
        return [p._replace(kind=kind, says=says) if p.kind == "od" else p for p in pieces]

    def _steps(self, pieces: list[Piece], lead: str) -> list[Step]:
        say, steps, link = self._grammar.say, [Step()], None
        if lead in STOPS:
            steps[0].verb = Piece(lead, 0, 0, "", "")
        for index, piece in enumerate(pieces):
            step, kind = steps[-1], piece.kind
            if kind in SEPARATORS or kind == "or":
                link = link if link and link.kind in ("and", "or") else piece
                continue
            linked, link = link.kind if link else "", None
            if linked == "or" and not (step.parts and step.parts[-1].kind == kind):
                raise DoubtError
            if linked == "cell_mark" and (
                kind == "number" or (kind == "time" and step.kinds & _TIMING)
            ):
                raise DoubtError  # the column may be a quantity, or the time of the last dose
            if kind in ("period", "time") and step.dose and _labels_a_dose(pieces, index, linked):
                steps.append(step := Step(say("then" if kind == "period" else "and")))
            if kind in ("except", "extra"):
                if not step.kinds & _TIMING:
                    raise DoubtError
                steps.append(Step(piece.says))
            elif kind == "then":
                steps.append(Step(say("then")))
            elif kind in _VERBS:
                if kind == "verb" and step.verb and step.verb.kind in STOPS:
                    raise DoubtError
                if step.kinds & _TIMING and kind != "verb":
                    if not (step.kinds & {"duration", "period", "once"} or kind == "change"):
                        raise DoubtError
                    steps.append(step := Step(say("then")))
                step.verb = step.verb if step.verb and kind == "verb" else piece
            elif kind == "by":
                if step.verb or step.dose or lead not in ("increase", "decrease"):
                    raise DoubtError
                step.verb = piece._replace(kind="change", says=say(f"{lead}_by"))
            elif kind == "to":
                if (
                    len(steps) > 1
                    or step.dose
                    or step.parts
                    or lead not in ("increase", "decrease", "change")
                ):
                    raise DoubtError
                step.verb = piece._replace(kind="change", says=say(lead, before=piece.says))
            elif kind in DOSES:
                self._add_dose(steps, piece, linked)
            elif kind == "form" and index and not step.dose and step.verb:
                step.dose = piece._replace(kind="count")
            elif kind in OF_THE_NAME and step.dose and not step.kinds & _TIMING:
                step.add(piece._replace(says=f"({_as_written(piece.words)})"))
            elif kind == "form" and step.dose:
                step.add(piece._replace(says=f"({piece.words})"))
            elif kind in OF_THE_NAME:
                raise DoubtError
            elif kind == "before_change":  # "(was 5 mg)" is sure only after a change
                if not (step.verb and step.verb.kind == "change"):
                    raise DoubtError
                step.add(piece._replace(kind="remark"))
            elif kind != "filler":
                self._add_part(steps, piece, linked)
        if link and link.kind == "or":
            raise DoubtError
        return steps

    def _add_dose(self, steps: list[Step], piece: Piece, linked: str) -> None:
        step, numbers = steps[-1], _numbers(piece.words)
        if piece.kind not in _TIMING and _is_pair(piece.words, ""):
            raise DoubtError
        if piece.kind == "number" and max(numbers) > _MOST_AT_A_TIME and len(steps) == 1:
            raise DoubtError
        if step.dose and not step.kinds & _TIMING:
            # The same dose said twice: "2 tablets (50 mg)".
            if {step.dose.kind, piece.kind} != {"count", "amount"} or linked != "bracket":
                raise DoubtError
            step.dose = step.dose._replace(says=f"{step.dose.says} ({piece.says})")
            return
        if step.dose:
            is_over = step.kinds & {"duration", "once", "period"} and linked != "and"
            steps.append(step := Step(self._grammar.say("then" if is_over else "and")))
        elif step.kinds & _TIMING - {"period"} and any(each.dose for each in steps):
            raise DoubtError
        step.dose = piece
        if piece.kind in _TIMING:
            step.kinds.add(piece.kind)
        if piece.kind == "schedule":
            step.dose = piece._replace(says=self._schedule(piece))

    def _add_part(self, steps: list[Step], piece: Piece, linked: str) -> None:
        step, kind = steps[-1], piece.kind
        if linked == "bracket" and any(part.says == piece.says for part in step.parts):
            return  # "BID (2 times a day)"
        if kind == "limit" and not (step.dose or step.parts or step.verb):
            raise DoubtError  # "up to 8 tablets 4 times a day" is a dose, and no daily limit
        if kind == "repeats":  # "x3" is doses only after "every 5 minutes"
            if not any(self._grammar["minutes"].search(part.words) for part in step.parts):
                raise DoubtError
        elif kind in _ONCE_A_STEP and kind in step.kinds and linked != "or":
            follows_on = kind == "frequency" and step.parts[-1].kind == "duration"
            if not (follows_on or kind == "period"):
                raise DoubtError
            steps.append(step := Step(self._grammar.say("then")))
            linked = ""
        is_listed = bool(step.parts) and step.parts[-1].kind == kind == "time" and linked == "comma"
        if step.parts and kind not in _AFTERWORDS and (linked in ("and", "or") or is_listed):
            piece = piece._replace(says=self._grammar.say(f"linked_by_{linked}", part=piece.says))
        step.add(piece)

    def _schedule(self, piece: Piece) -> str:
        """1-0-1, or 1+1+0: how many at each time of day."""
        *counts, unit = piece.says.split("|")
        counts = [count for count in counts if count]
        times = self._grammar.table["times_of_day"][str(len(counts))]
        said = [
            " ".join(f"{count} {unit} {time}".split())
            for count, time in zip(counts, times, strict=True)
            if count != "0"
        ]
        if not said:
            raise DoubtError
        *others, last = said
        return (
            f"{', '.join(others)} {self._grammar.say('linked_by_and', part=last)}"
            if others
            else last
        )

    def _check(self, steps: list[Step], instruction: Instruction) -> None:
        first, joined_by_and = steps[0], self._grammar.say("and")
        if instruction.lead in ("increase", "decrease", "change") and not first.verb:
            raise DoubtError
        for step, before in zip(steps, [None, *steps], strict=False):
            stops = step.verb and step.verb.kind in STOPS
            if stops and instruction.is_several and (step.dose or step.kinds & _WHAT_WAS_TAKEN):
                raise DoubtError
            is_opening_dose = not before and step.dose and len(steps) > 1 and steps[1].dose
            is_changed = step.verb and step.verb.kind == "change" and (step.dose or step.parts)
            if not (
                stops
                or is_changed
                or step.kinds & _TIMING
                or (before and step.parts)
                or (step.dose and "condition" in step.kinds)
                or is_opening_dose
            ):
                raise DoubtError
            if before and before.verb and before.verb.kind in STOPS and not step.verb:
                step.verb = Piece("change", 0, 0, "", self._grammar.say("take"))
            if before and step.joiner == joined_by_and:
                if step.parts and [p.says for p in step.parts] == [p.says for p in before.parts]:
                    raise DoubtError  # two doses for one time
                for each in (before, step):
                    is_daily = self._grammar["daily"].fullmatch
                    if "time" in each.kinds and any(
                        part.kind == "frequency"
                        and not is_daily(part.words)
                        and part.start < each.dose.start
                        for part in each.parts
                        if each.dose
                    ):
                        raise DoubtError  # "twice a day (1 in the morning, 1 at night)"
                    if not each.kinds & {"time", "needed", "period", "once"}:
                        raise DoubtError
            if are_times_at_odds(self._grammar, step.parts) or is_over_its_limit(
                step.dose, step.parts
            ):
                raise DoubtError
            # "Twice a day tomorrow" may mean from tomorrow on.
            if len(steps) == 1 and {"once", "frequency"} <= step.kinds and not stops:
                raise DoubtError
            if step.kinds & {"schedule", "turns"} and "frequency" in step.kinds:
                frequency = next(part for part in step.parts if part.kind == "frequency")
                if not self._grammar["daily"].fullmatch(frequency.words):
                    raise DoubtError
        says_how = first.dose or (
            "frequency" in first.kinds and (first.verb or "route" in first.kinds)
        )
        if not instruction.name and not (says_how and first.kinds & _TIMING):
            raise DoubtError
        if len(steps) == 1 and first.kinds & _TIMING == {"once"} and instruction.lead not in STOPS:
            # A single injection is one given on the spot; "Potassium 3.1 today" is a result.
            routes = [part.words for part in first.parts if part.kind == "route"]
            if not first.dose or any(map(self._grammar["by_a_nurse"].search, routes)):
                raise DoubtError
        if not (first.dose or first.verb) and first.kinds & _TIMING == {"duration"}:
            raise DoubtError  # "Keflex for a week" tells of a course more often than it orders one
        if (
            not first.dose
            and "needed" in first.kinds
            and self._grammar["needs_a_dose"].search(instruction.name)
        ):
            raise DoubtError
        # A daily dose of these is far likelier a slip than an order, and can kill.
        if instruction.medicine in self._grammar.table["weekly_medicines"]:
            words = " ".join(piece.words for piece in instruction.pieces)
            is_stopped = first.verb and first.verb.kind in STOPS
            if not (is_stopped or self._grammar["weekly"].search(words)):
                raise DoubtError

    def _step(self, step: Step, is_first: bool, instruction: Instruction, words: str) -> str:
        say, dose = self._grammar.say, step.dose.says if step.dose else ""
        parts = [part for part in step.parts if part.kind not in _AFTERWORDS]
        parts.sort(key=lambda part: part.kind != "route")
        after = "".join(part.says for part in step.parts if part.kind in _AFTERWORDS)
        it = say("them" if instruction.is_several else "it")
        if step.verb and step.verb.kind in STOPS:
            taken = _WHAT_WAS_TAKEN | (
                {"time"} if step.dose or "frequency" in step.kinds else set()
            )
            was = " ".join([dose, *(part.says for part in parts if part.kind in taken)]).strip()
            when = [part.says for part in parts if part.kind not in taken]
            is_timed = any(part.kind not in taken | {"reason"} for part in parts)
            verb = say(
                "hold_until" if step.verb.kind == "hold" and is_timed else step.verb.kind, it=it
            )
            return " ".join(filter(None, [verb, was and f"({was})", *when])) + after
        verb = step.verb.says if step.verb and (is_first or step.verb.kind == "change") else ""
        if is_first and not verb and instruction.lead != "report":
            usual = (said for pattern, said in self._verbs if pattern.search(words))
            verb = next(usual, say("take" if dose else "use"))
        if is_first and instruction.lead == "continue":
            verb = self._grammar.table["continuing"].get(verb, verb)
        if is_first and verb and not dose and not (step.verb and step.verb.kind == "change"):
            dose = it
        return " ".join(filter(None, [verb, dose, *(part.says for part in parts)])) + after

    @cached_property
    def _verbs(self) -> list[tuple[re.Pattern[str], str]]:
        return self._grammar.pairs("verbs")

    @cached_property
    def _tidying(self) -> list[tuple[re.Pattern[str], str]]:
        return self._grammar.pairs("tidying")


def _labels_a_dose(pieces: list[Piece], index: int, linked: str) -> bool:
    """Whether a time belongs to the dose after it, as in "days 4-6: 10 mg"."""
    kinds = [piece.kind for piece in pieces[index + 1 : index + 3]]
    is_next = bool(kinds) and kinds[0] in DOSES
    is_after_colon = len(kinds) == 2 and kinds[0] == "label_mark" and kinds[1] in DOSES
    return is_after_colon or (is_next and bool(linked))


def _as_written(words: str) -> str:
    return re.sub(r" ([/%-]) ?", r"\1", words)


def _numbers(words: str) -> list[float]:
    found = re.findall(r"\d+(?:[.,]\d+)?", re.sub(r",(?=\d{3}\b)", "", words))
    return [float(number.replace(",", ".")) for number in found] or [0]


def _is_pair(words: str, medicine: str) -> bool:
    """Whether two numbers with a hyphen cannot be a range: 5-325 mg, or 1-1/2 tablets."""
    if not re.search(r"\d - \d", words):
        return False
    low, high = (_numbers(half) for half in words.split(" - ", 1))
    least = low[0] / low[1] if len(low) == 2 else low[0]
    return "/" in medicine or not least < high[0] <= _WIDEST_RANGE * least
