"""Time the glance on one core: beside medspaCy, in a live chat, and on very long input.

python benchmarks/glance.py CORPORA --peers peers/bin/python
"""

import argparse
import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from run import MEDLENS, WORKER, cut, run, seconds, texts_of, throughput

import medlens

LONG_INPUTS = """
import sys, time, medlens
words = sys.stdin.read().split()[: int(sys.argv[2])]
turns = [medlens.Message(("doctor", "patient")[n // 5 % 2], " ".join(words[n : n + 5]))
         for n in range(0, len(words), 5)]
medlens.highlight_conversation("a cough")
start = time.process_time()
medlens.highlight_conversation(turns if sys.argv[1] == "turns" else " ".join(words))
peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) // 1024
print(f"{time.process_time() - start:.1f} s, {peak} MB", end="")
"""


def processor_seconds(action: Callable[[], object]) -> float:
    """This process's, and that of the commands that it runs."""

    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = used()
    action()
    return used() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--peers", required=True, help="a Python that has medspaCy")
    given = parser.parse_args()
    messages = texts_of(given.corpora / "meqsum.jsonl")

    print("Messages, one at a time")
    throughput({"glance": sys.executable, "medspacy": given.peers}, messages)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.jsonl")
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in messages))
        command = [*MEDLENS, "batch", "glance", "--workers", "1", str(source), f"{folder}/o.jsonl"]
        rate = len(" ".join(messages).split()) / processor_seconds(lambda: run(command))
    print(f"  batch glance  {rate:10,.0f} words a second, with its start")

    print("Process start to first result")
    for name, python in (("medspacy", given.peers), ("glance", sys.executable)):
        took = seconds(lambda n=name, p=python: run([p, WORKER, n], '["no fever, a cough"]\n'))
        print(f"  {name:14}{took:10.2f} s")

    print("A new message in a chat of 20 turns")
    rows = map(json.loads, (given.corpora / "mts-dialog.jsonl").read_bytes().splitlines())
    chats = [row["messages"][:21] for row in rows if len(row["messages"]) > 20][:100]
    times = [processor_seconds(lambda c=chat: medlens.highlight_conversation(c)) for chat in chats]
    words = median(sum(len(each["text"].split()) for each in chat) for chat in chats)
    print(f"  {1000 * median(times):.0f} ms at the median, for {words:.0f} words")

    print("Long input with no punctuation")
    text = "".join(each for each in cut(messages, 60_000) if each.isalnum() or each.isspace())
    for shape in ("message", "turns"):
        sizes = (
            run([sys.executable, "-c", LONG_INPUTS, shape, n], text) for n in ("5000", "50000")
        )
        print(f"  {shape:8} 5,000 words: {next(sizes)}; 50,000 words: {next(sizes)}")


if __name__ == "__main__":
    main()
