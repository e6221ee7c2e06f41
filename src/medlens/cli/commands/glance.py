from argparse import Namespace

import medlens
from medlens.cli import options
from medlens.cli.inputs import Inputs, add_inputs
from medlens.cli.views import add_format, show


def add_to(subparsers: options.Subparsers) -> None:
    parser = subparsers.add_parser("glance", help="sum up a patient's message or chat")
    add_inputs(parser)
    add_format(parser)
    options.add_model(parser)
    options.add_alerts(parser)
    parser.set_defaults(run=run)


def run(given: Namespace) -> int:
    inputs, phrases = Inputs(given), options.alert_phrases_of(given)
    highlighter = medlens.Highlighter.load(given.model)
    show(highlighter.glance_documents(inputs, alert_phrases=phrases), given.format, brief=True)
    return inputs.exit_status
