"""Rebuild the shipped glance, on two CPU cores: python recipes/glance/build.py CORPORA GOLD"""

import argparse
import sys
from itertools import pairwise
from pathlib import Path

import data
import numpy as np
from encoder import Encoder
from export import export
from train import held_out_losses, train_epoch

from medlens.glance.network import SHIPPED

RECIPES = Path(__file__).parents[1]
sys.path += [str(RECIPES), str(RECIPES / "highlighter")]

from gold import Gold  # noqa: E402
from labelled import split  # noqa: E402

EPOCHS = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("gold", type=Path, help="lines that are nearly its own are dropped")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    options = parser.parse_args()

    gold, chats = Gold(options.gold), data.labelled(options.corpora)
    held_out = list(filter(data.is_held_out, chats))
    chats = [
        chat
        for chat in chats
        if not data.is_held_out(chat) and not gold.is_near(*(turn.text for turn in chat.turns))
    ]
    # The corpora's messages have the glance's own labels, and some of those are held out.
    seen = {turn.text for chat in chats + held_out for turn in chat.turns}
    marked = [each for each in split(options.corpora, gold).own if each.text not in seen]

    encoder = Encoder()
    train_epoch(encoder, list(map(data.from_spans, marked)), seed=0, rates=(1, 0.6))
    for seed, rates in enumerate(pairwise(np.linspace(1, 0, options.epochs + 1).tolist()), 1):
        train_epoch(encoder, data.for_an_epoch(chats, seed), seed, rates)
        print(held_out_losses(encoder, held_out))
    export(encoder, options.output)


if __name__ == "__main__":
    main()
