"""The systems that medlens is timed against. Each takes texts and returns when it is done."""

import json
import sys
from collections.abc import Callable, Sequence

Run = Callable[[Sequence[str]], object]

# A short list, which is where negspacy is at its fastest.
TERMS = """pain fever cough nausea vomiting headache rash diarrhea dizziness fatigue swelling
infection diabetes hypertension asthma cancer pneumonia anemia edema dyspnea aspirin insulin
ibuprofen"""


def medspacy() -> Run:
    import medspacy
    from loguru import logger

    logger.remove()  # it logs every sentence
    pipeline = medspacy.load()
    return lambda texts: [document.ents for document in pipeline.pipe(texts)]


def negspacy() -> Run:
    import negspacy.negation  # noqa: F401  (registers "negex")
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    ruler = pipeline.add_pipe("entity_ruler", config={"phrase_matcher_attr": "LOWER"})
    ruler.add_patterns([{"label": "FINDING", "pattern": term} for term in TERMS.split()])
    pipeline.add_pipe("negex")
    return lambda texts: [[(e.text, e._.negex) for e in each.ents] for each in pipeline.pipe(texts)]


def paper_network() -> Run:
    """The paper's 200 dimensions and 256 cells in PyTorch, batched by length. It is untrained."""
    import torch

    from medlens.text.tokens import tokenize

    torch.set_num_threads(1)
    embedding, output = torch.nn.Embedding(50_000, 200), torch.nn.Linear(512, 1)
    lstm = torch.nn.LSTM(200, 256, bidirectional=True)
    rows: dict[str, int] = {}

    @torch.inference_mode()
    def run(texts: Sequence[str]) -> object:
        lists = sorted((tokenize(text.lower()).texts for text in texts), key=len)
        numbers = [
            torch.tensor([rows.setdefault(t, len(rows) % 50_000) for t in each])
            for each in lists
            if each
        ]
        batches = (
            torch.nn.utils.rnn.pad_sequence(numbers[i : i + 32]) for i in range(0, len(numbers), 32)
        )
        return [(output(lstm(embedding(batch))[0]) > 0).nonzero() for batch in batches]

    return run


def highlight() -> Run:
    import medlens

    return lambda texts: list(medlens.highlight_many(texts))


def explain() -> Run:
    import medlens

    return lambda texts: list(medlens.explain_many(texts))


def glance() -> Run:
    import medlens

    return lambda texts: list(map(medlens.highlight_conversation, texts))


SYSTEMS = {
    each.__name__: each for each in (medspacy, negspacy, paper_network, highlight, explain, glance)
}

if __name__ == "__main__":  # a worker: times each line of texts that it is sent
    from time import process_time

    run = SYSTEMS[sys.argv[1]]()
    for line in sys.stdin:
        texts = json.loads(line)
        start = process_time()
        run(texts)
        print(process_time() - start, flush=True)
