"""Measures linking on held-out.txt, at several thresholds. `--show` lists the misses."""

import sys

import written

from medlens.concepts import problems
from medlens.concepts.linker import link


def measure(show: bool) -> str:
    right = wrong = phrases = false = others = 0
    for names, line in written.cells(written.HERE / "held-out.txt", 2):
        for phrase in written.listed(line):
            name = concept.name if (concept := link(phrase)) else "-"
            is_right = name in names.split(",")
            if names == "-":
                others, false = others + 1, false + (not is_right)
            else:
                phrases, right = phrases + 1, right + is_right
                wrong += not is_right and name != "-"
            if show and not is_right:
                print(f"  {phrase}: {name}")
    return (
        f"of {phrases} complaints, right {right / phrases:.2f}, wrong {wrong / phrases:.2f}; "
        f"of {others} other phrases, linked {false / others:.2f}"
    )


if __name__ == "__main__":
    print(f"shipped ({problems.NEAR}): {measure('--show' in sys.argv)}")
    for problems.NEAR in (0.75, 0.8, 0.83, 0.85, 0.87, 0.9, 1.01):
        print(f"{problems.NEAR}: {measure(False)}")
