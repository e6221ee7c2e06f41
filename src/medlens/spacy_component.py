"""`nlp.add_pipe("medlens")`. Only spaCy imports this module, by its entry point."""

from collections.abc import Iterable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup

import medlens


class Medlens:
    """Fills three groups of `doc.spans`, and leaves the tokens and `doc.ents` as they are.

    A group's `attrs["results"]` has medlens's own result for each span, with its exact offsets.
    """

    def __init__(self, name: str, model: str | None, threshold: float | None) -> None:
        self.name, self.threshold = name, threshold
        self.highlighter = medlens.Highlighter.load(model)

    def __call__(self, doc: Doc) -> Doc:
        chat = self.highlighter.highlight_conversation(
            [medlens.Message("patient", doc.text)], threshold=self.threshold
        )
        marks = [(span, span.category, span) for span in chat.messages[0].spans]
        findings = [
            (place, finding.category, finding)
            for finding in chat.findings
            for place in finding.mentions
        ]
        _add_group(doc, self.name, marks)
        _add_group(doc, f"{self.name}_findings", findings)
        _add_group(doc, f"{self.name}_alerts", [(each, each.kind, each) for each in chat.alerts])
        doc.spans[f"{self.name}_findings"].attrs["summary"] = chat.summary
        return doc


def _add_group(doc: Doc, name: str, found: Iterable[tuple[Any, str, Any]]) -> None:
    """`found` has the place, label and result of each span."""
    group = SpanGroup(doc, name=name, attrs={"results": []})
    for place, label, result in found:
        concept = getattr(result, "concept", None)
        # Where spaCy's token is wider than ours, as "fever/chills" may be, the span takes it whole.
        span = doc.char_span(
            place.start,
            place.end,
            label=str(label),
            kb_id=concept.name if concept else "",
            alignment_mode="expand",
        )
        assert span is not None  # only the other alignment modes can fail
        group.append(span)
        group.attrs["results"].append(result.to_dict())
    doc.spans[name] = group


@Language.factory(
    "medlens", default_config={"model": None, "threshold": None}, assigns=["doc.spans"]
)
def make_medlens(nlp: Language, name: str, model: str | None, threshold: float | None) -> Medlens:
    return Medlens(name, model, threshold)
