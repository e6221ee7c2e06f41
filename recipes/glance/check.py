"""Print the faults of written conversations, and count their labels: check.py FILE..."""

import sys
from collections import Counter
from pathlib import Path

from marks import ALERTS, read_written


def main() -> None:
    counts: Counter[str] = Counter()
    for name in sys.argv[1:]:
        for chat in read_written(Path(name)):
            for fault in chat.faults:
                print(f"{chat.name}: {fault}")
            marks = [mark for turn in chat.turns for mark in turn.marks]
            counts["conversations"] += 1
            counts["words"] += sum(len(turn.text.split()) for turn in chat.turns)
            counts["with an alert"] += any(mark.kind in ALERTS for mark in marks)
            counts.update("other" if m.other else m.state for m in marks if m.is_fact)
    print(", ".join(f"{count} {name}" for name, count in counts.items()))


if __name__ == "__main__":
    main()
