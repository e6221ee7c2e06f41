"""On a form, the ticks decide a fact's state, whatever the encoder made of the printed words."""

from medlens.glance.network import Output
from medlens.glance.script import Script
from medlens.highlighting.network import Floats
from medlens.highlighting.outputs import MARK
from medlens.text.forms import Said, answers

_DECISIVE = 30.0  # a logit


def apply_ticks(script: Script, output: Output, hints: Floats) -> None:
    def settle(tokens: slice, head: str, label: str, logit: float = _DECISIVE) -> None:
        column = output.columns[head].start + output.labels[head].index(label)
        output.logits[tokens, column] = logit
        if (head, label) == ("kind", "none"):
            hints[tokens, MARK] = 0

    for number, text in enumerate(script.repaired):
        for answer in answers(text):
            label, mark, options = (
                slice(*script.tokens_of(number, *place))
                for place in (answer[:2], answer.mark, answer.options)
            )
            settle(options, "kind", "none")
            settle(options, "cue", "cue", -_DECISIVE)
            is_worded_as_denial = (output.logits[label, output.columns["cue"]] > 0).any()
            if answer.said == Said.NOTHING:
                settle(label, "kind", "none")
            elif answer.said == Said.UNSURE or (answer.said == Said.NO and is_worded_as_denial):
                settle(label, "state", "unsure")
            elif answer.said == Said.NO:
                settle(label, "state", "denied")
                settle(mark, "cue", "cue")
            elif not is_worded_as_denial:
                for state in ("denied", "unsure", "open", "skip", "void", "lack"):
                    settle(label, "state", state, -_DECISIVE)
            if answer.said in (Said.NO, Said.NOTHING) and not is_worded_as_denial:
                settle(label, "alert", "none")
                settle(options, "alert", "none")
