"""A loaded highlighter: it joins the network, the papers' scorers and the glance."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import tee
from pathlib import Path

from medlens.errors import MedlensError
from medlens.glance.messages import Messages, parse_messages
from medlens.highlighting.manifest import SHIPPED, manifest_of
from medlens.highlighting.network import Network, shipped_network
from medlens.highlighting.numbers import with_whole_numbers
from medlens.highlighting.spans import find_spans
from medlens.highlighting.ticks import as_answered
from medlens.papers.highlighting.scorers import Scorer, borrowed_spans, load_scorer, marks
from medlens.text.batches import batches, each_text
from medlens.text.document import Document
from medlens.text.findings import AlertPhrase, Conversation
from medlens.text.folders import StrPath
from medlens.text.forms import answers
from medlens.text.language import ENGLISH, language_of_tokens
from medlens.text.quantities import quantities
from medlens.text.results import Highlights, Status
from medlens.text.tokens import LINE_BREAK, TokenCache, Tokens, normalize, tokens_of_repaired
from medlens.text.typography import repaired

_BATCH_TEXTS = 1024
_closes = TokenCache(lambda token: normalize(token) in (".", LINE_BREAK))


class Highlighter:
    """A loaded model. It is safe to share between threads."""

    def __init__(
        self,
        network: Network,
        threshold: float,
        scorer: Scorer | None = None,
        language: str = ENGLISH,
    ) -> None:
        self.network = network
        self.threshold = threshold
        self.scorer = scorer
        self.language = language  # of the texts that it learned from

    @classmethod
    def load(cls, folder: StrPath | None = None) -> "Highlighter":
        """A model made by `medlens train highlighter`, or else the shipped one."""
        if folder is None:
            return _shipped()
        manifest = manifest_of(folder)
        try:
            scorer = load_scorer(Path(folder), manifest)
            network = shipped_network() if scorer or folder == SHIPPED else Network(Path(folder))
            return cls(network, manifest["threshold"], scorer, manifest["language"])
        except Exception as error:  # ONNX Runtime's errors have no narrower base class
            raise MedlensError(f"the model in {folder} is damaged: {error}") from error

    def highlight(self, text: str, *, threshold: float | None = None) -> Highlights:
        """Highlight the words that score at least `threshold`; a lower one marks more."""
        return self._highlight([text], self._checked(threshold))[0]

    def highlight_many(
        self, texts: Iterable[str], *, threshold: float | None = None
    ) -> Iterator[Highlights]:
        """The same results as `highlight`, in order, and faster. It reads a batch ahead."""
        least = self._checked(threshold)
        groups = batches(each_text(texts, "highlight"), len, _BATCH_TEXTS)
        return (result for batch in groups for result in self._highlight(batch, least))

    def highlight_conversation(
        self,
        messages: Messages,
        *,
        threshold: float | None = None,
        known: Conversation | None = None,
        alert_phrases: Sequence[AlertPhrase] = (),
    ) -> Conversation:
        """Highlight the patient's messages, and give the case at a glance.

        `messages` may be one str: a message, or a pasted transcript. A later message can change
        what an earlier one means, so all are read each time, and `known` changes nothing.
        """
        from medlens.glance.reader import glance  # on first use, so that `highlight` starts sooner

        parsed = parse_messages(messages)
        marked = list(self.highlight_many([text for _, text in parsed], threshold=threshold))
        is_clinics = self.network is not shipped_network() or self.scorer is not None
        return glance(parsed, marked, alert_phrases, is_clinics)

    def highlight_documents(
        self, documents: Iterable[Document], *, threshold: float | None = None
    ) -> Iterator[tuple[Highlights | Conversation, Document]]:
        """Each document from `medlens.read`, as a text or as a conversation, with its result."""
        documents, ahead = tee(documents)
        texts = ("" if document.messages else document.text for document in ahead)
        results = self.highlight_many(texts, threshold=threshold)
        return (
            (self.highlight_conversation(document.messages, threshold=threshold), document)
            if document.messages
            else (result, document)
            for result, document in zip(results, documents, strict=True)
        )

    def glance_documents(
        self, documents: Iterable[Document], *, alert_phrases: Sequence[AlertPhrase] = ()
    ) -> Iterator[tuple[Conversation, Document]]:
        """Each document from `medlens.read` at a glance, be it one message or a conversation."""
        for document in documents:
            messages = document.messages or document.text
            yield self.highlight_conversation(messages, alert_phrases=alert_phrases), document

    def _checked(self, threshold: float | None) -> float:
        if threshold is not None and not 0 <= threshold <= 1:
            raise MedlensError(f"the threshold must be from 0 to 1, not {threshold}")
        return self.threshold if threshold is None else threshold

    def _highlight(self, texts: Sequence[str], threshold: float) -> list[Highlights]:
        repairs = list(map(repaired, texts))
        tokens = list(map(tokens_of_repaired, repairs))
        read = [trimmed(each) for each in tokens]
        logits = self.network.logits([each.texts for each in read])
        scores = self.scorer([each.texts for each in read]) if self.scorer else marks(logits)
        find = borrowed_spans if self.scorer else find_spans
        spans = find(texts, read, logits, scores, threshold)

        results, row = [], 0
        for text, repair, whole, part, found in zip(
            texts, repairs, tokens, read, spans, strict=True
        ):
            own = scores[row : row + len(part.texts)].tobytes().ljust(4 * len(whole.texts), b"\0")
            row += len(part.texts)
            if found and (answered := answers(repair)):
                found = list(as_answered(text, found, answered))
            if found and (numbers := quantities(repair)):
                found = with_whole_numbers(text, found, numbers)
            language = language_of_tokens(whole.texts)
            if language not in (ENGLISH, self.language):  # the network cannot read its denials
                found = [span._replace(status=Status.UNCERTAIN, cue=None) for span in found]
            results.append(Highlights(text, language, tuple(found), own))
        return results


def trimmed(tokens: Tokens) -> Tokens:
    """Without the full stop and line ends at the close of a text, which must change nothing."""
    size = len(tokens.texts)
    while size and _closes[tokens.texts[size - 1]]:
        size -= 1
    if size == len(tokens.texts):
        return tokens
    return Tokens(tokens.texts[:size], tokens.starts, tokens.ends)


@cache
def _shipped() -> Highlighter:
    return Highlighter.load(SHIPPED)
