from argparse import Namespace

import medlens
from medlens.cli.options import Subparsers
from medlens.cli.views import show

MESSAGE = (
    "Hi, I'm 34, female. Bad headake for 3 days and I keep throwing up, no fever or stiff neck. "
    "Took tylenol 500mg twice a day, didnt help. I'm allergic to penicillin. "
    "Could it be a migraine?"
)
NOTE = (
    "s/p CABG, admitted with dyspnea and atrial fibrillation. No evidence of pneumothorax. "
    "Continue metoprolol 25 mg p.o. b.i.d. and acetaminophen q4-6h p.r.n."
)


def add_to(subparsers: Subparsers) -> None:
    subparsers.add_parser("demo", help="show both jobs on made-up examples").set_defaults(run=run)


def run(_: Namespace) -> int:
    show(
        [
            (
                medlens.highlight_conversation(MESSAGE),
                medlens.Document(MESSAGE, title="For a doctor"),
            ),
            (medlens.explain(NOTE), medlens.Document(NOTE, title="For a patient")),
        ]
    )
    print("\nTo try both in your browser, run: medlens serve --open")
    return 0
