"""Misspellings, put into each batch as it is trained on."""

import random
from collections.abc import Callable

import torch
from torch import Tensor

from medlens.training.fit import Dataset

TYPO_SHARE = 0.04

_KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"
_SOUNDS = [("ph", "f"), ("ch", "k"), ("c", "s"), ("c", "k"), ("y", "i"), ("ea", "ee"), ("h", "")]
_SOUNDS += [("ing", "in"), ("tion", "shun"), ("ou", "o"), ("ie", "ei"), ("s", "z"), ("ae", "e")]


def with_typos(data: Dataset, words: list[str]) -> Callable[[Tensor], Tensor]:
    """Add misspellings to the dataset's forms, and return what puts them into a batch."""
    chance, known, kinds = random.Random(0), set(words), 6
    table = torch.arange(len(data.forms)).repeat(kinds, 1).numpy()
    for number, form in enumerate(list(data.forms)):
        for kind in range(kinds if form in known and form.isalpha() and len(form) > 3 else 0):
            if (typo := misspelt(form, chance)) not in known:
                table[kind, number] = len(data.forms)
                data.forms.append(typo)
    typos = torch.from_numpy(table)

    def corrupt(tokens: Tensor) -> Tensor:
        slips = torch.rand(tokens.shape) < TYPO_SHARE
        return torch.where(slips, typos[torch.randint_like(tokens, kinds), tokens], tokens)

    return corrupt


def misspelt(word: str, chance: random.Random) -> str:
    place, slip = chance.randrange(1, len(word)), chance.randrange(6)
    before, letter, after = word[:place], word[place], word[place + 1 :]
    if slip == 0:
        return before + after
    if slip == 1:
        return before + after[:1] + letter + after[1:]
    if slip == 2:
        return before + letter * 2 + after
    if slip == 3 and letter in _KEYBOARD:
        key = _KEYBOARD.index(letter)
        return before + chance.choice(_KEYBOARD[max(0, key - 1) : key + 2]).strip() + after
    if slip == 4 and (sounds := [pair for pair in _SOUNDS if pair[0] in word[1:]]):
        return word[0] + word[1:].replace(*chance.choice(sounds), 1)
    place = chance.choice([i for i, each in enumerate(word) if each in "aeiouy"] or [place])
    return word[:place] + chance.choice("aeiou") + word[place + 1 :]
