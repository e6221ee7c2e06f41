"""Gathers the mentions of one fact, and decides its state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from medlens.glance.mentions import Mention
from medlens.glance.script import Script
from medlens.glance.spans import FACT_KINDS, runs
from medlens.highlighting.network import Floats
from medlens.text.findings import Place
from medlens.text.tokens import words_of

# Probabilities, chosen on the held-out labels.
SURE = 0.75
SURELY_DENIED = 0.8
# For a fact that only the doctor names. A wrong denial hides a complaint, so it needs the most.
SURELY_ANSWERED, SURELY_ANSWERED_NO = 0.8, 0.9
SURELY_ALLERGY = 0.5
SURELY_WHOSE = 0.7
CONTRADICTS = 0.85
CUE = 0.15

CUE_REACH = 30  # tokens
_LATER_WEIGHT = 1.5  # a later mention has seen more of how things ended
_NO_KNOWN_ALLERGIES = ("nka", "nkda", "nkfa", "nkma")
_NO_FACT = ("skip", "void")
DOUBTFUL = "doubtful"  # the model could not tell the state; "unsure" is the patient's own doubt


@dataclass
class Fact:
    mentions: list[Mention]
    details: list[Mention]
    state: str
    is_others: bool
    cue: Place | None

    @property
    def named(self) -> Mention:
        """The mention whose words stand for the fact."""
        stated = [each for each in self.mentions if _is_stated(each)] or self.mentions
        if self.state == "lack":
            return max(stated, key=lambda each: each.states["lack"])
        best = max(each.key for each in stated)
        return next(each for each in stated if each.key >= best / 2)


def name_of(mention: Mention) -> tuple[str, ...]:
    return tuple(word.removesuffix("s") for word in words_of(mention.place.text))


def is_void(mention: Mention) -> bool:
    return mention.states["void"] > 0.5


def find_facts(
    script: Script, mentions: Sequence[Mention], cues: Floats, unchecked: frozenset[int]
) -> Iterator[Fact]:
    for group in _groups(script, [each for each in mentions if each.kind in FACT_KINDS]):
        for agreeing in _without_contradiction(group):
            if any(map(_is_stated, agreeing)):
                yield _decided(script, agreeing, cues, unchecked)


def _is_stated(mention: Mention) -> bool:
    return sum(mention.states[state] for state in _NO_FACT) < 0.5


def _groups(script: Script, mentions: Sequence[Mention]) -> list[list[Mention]]:
    groups: list[list[Mention]] = []
    group_of: dict[Mention, list[Mention]] = {}
    for mention in mentions:
        if mention.earlier and _may_be_one(script, mention, mention.earlier):
            group_of[mention] = group_of[mention.earlier]
        else:
            groups.append(group_of.setdefault(mention, []))
        group_of[mention].append(mention)
    return groups


def _may_be_one(script: Script, mention: Mention, earlier: Mention) -> bool:
    if mention.kind != earlier.kind or (mention.other > 0.5) != (earlier.other > 0.5):
        return False
    if name_of(mention) == name_of(earlier):
        return True
    # Two names may be two drugs, or a double dose of one: neither name may be lost.
    if mention.kind in ("medication", "allergy") or is_void(earlier):
        return False
    # Nor may the doctor's "illnesses" stand for the patient's "diabetes".
    is_asked = script.is_doctors(earlier.place.message)
    if is_asked and set(name_of(mention)).isdisjoint(name_of(earlier)):
        return False
    return max(mention.states, key=mention.states.__getitem__) == max(
        earlier.states, key=earlier.states.__getitem__
    )


def _without_contradiction(group: list[Mention]) -> list[list[Mention]]:
    """A plain yes and a plain no stay apart, so that the doctor sees both."""
    denied = [each for each in group if each.states["denied"] > CONTRADICTS]
    if denied and any(each.states["current"] + each.states["past"] > CONTRADICTS for each in group):
        return [denied, [each for each in group if each.states["denied"] <= CONTRADICTS]]
    return [group]


def _decided(
    script: Script, mentions: list[Mention], cues: Floats, unchecked: frozenset[int]
) -> Fact:
    stated = list(filter(_is_stated, mentions))
    weights = np.linspace(1, _LATER_WEIGHT, len(stated))
    names = [state for state in stated[0].states if state not in _NO_FACT]
    odds = weights @ [[each.states[state] for state in names] for each in stated]
    state, chance = names[odds.argmax()], odds.max() / odds.sum()
    other = float(np.average([each.other for each in stated], weights=weights))
    is_asked = all(script.is_doctors(each.place.message) for each in stated)

    cue = None
    if state == "denied":
        least = SURELY_ANSWERED_NO if is_asked else SURELY_DENIED
    else:
        least = SURELY_ANSWERED if is_asked else SURE
    is_sure = chance >= least and max(other, 1 - other) >= SURELY_WHOSE
    if state in ("denied", "lack"):
        cue = next(filter(None, (_cue(script, each, cues) for each in reversed(stated))), None)
        is_sure &= cue is not None
    elif stated[0].kind == "allergy":
        is_sure &= max(each.allergy for each in stated) >= SURELY_ALLERGY
    if is_asked:
        replies = filter(None, (script.reply(each.place.message) for each in stated))
        is_sure &= any(script.message_of(reply.start) not in unchecked for reply in replies)

    if not is_asked and stated[-1].place.text.lower() in _NO_KNOWN_ALLERGIES:
        state, cue = "denied", stated[-1].place
    elif not is_sure and (is_asked or state != "unsure"):
        state, cue = "open" if is_asked else DOUBTFUL, None
    details = {detail: None for each in mentions for detail in each.details if not is_void(detail)}
    return Fact(mentions, list(details), state, other >= SURELY_WHOSE, cue)


def _cue(script: Script, mention: Mention, cues: Floats) -> Place | None:
    """The patient's "no": near their own words, or in their reply to the doctor's."""
    message = mention.place.message
    if script.is_doctors(message):
        near = script.reply(message)[: 2 * CUE_REACH]
    else:
        first, stop = script.offsets[message : message + 2]
        near = range(max(first, mention.first - CUE_REACH), min(stop, mention.stop + CUE_REACH))
    chances = cues[near.start : near.stop]
    if len(chances) and chances.max() >= CUE:
        is_cue = chances >= min(0.5, chances.max())
        opens_message = np.array([script.offsets[script.message_of(n)] == n for n in near])
        found = [(near[first], near[stop - 1] + 1) for first, stop in runs(is_cue, opens_message)]
        # A denial reaches forward over a list far more often than backward.
        return script.place(
            *min(found, key=lambda cue: max(mention.first - cue[1], 3 * (cue[0] - mention.stop)))
        )
    # "Non-smoker" is its own cue.
    is_own = not script.is_doctors(message) and mention.states["denied"] > CONTRADICTS
    return mention.place if is_own and name_of(mention)[0].startswith("non") else None
