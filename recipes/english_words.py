"""Make the list by which a word broken at a line's end, or a message's language, is judged.

python recipes/english_words.py CORPORA
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from medlens.explaining.language import languages
from medlens.text.english import PATH
from medlens.training.terms import glossary_terms

CORPORA = ("mtsamples", "aci-notes", "medlineplus", "meqsum", "osce", "primock57", "mts-dialog")
FEWEST_TEXTS = 3


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub("['’]", "", text.lower())))


def main(corpora: Path) -> None:
    texts: Counter[str] = Counter()
    for name in CORPORA:
        for row in map(json.loads, (corpora / f"{name}.jsonl").read_bytes().splitlines()):
            texts.update(words_in(" ".join(each["text"] for each in row.get("messages", [row]))))
    words = {word for word, count in texts.items() if count >= FEWEST_TEXTS}
    words |= languages()["en"].everyday | words_in(" ".join(glossary_terms()))
    PATH.write_text("\n".join(sorted(words)) + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
