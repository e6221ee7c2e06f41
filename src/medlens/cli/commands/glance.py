from argparse import Namespace

import medlens
from medlens.cli import options
from medlens.cli.inputs import Inputs, add_inputs
from medlens.cli.views import add_format, show
from medlens.render.fhir import bundle
from medlens.render.json import dumps


def add_to(subparsers: options.Subparsers) -> None:
    parser = subparsers.add_parser("glance", help="sum up a patient's message or chat")
    add_inputs(parser)
    add_format(parser, "fhir")
    options.add_model(parser)
    options.add_alerts(parser)
    parser.set_defaults(run=run)


def run(given: Namespace) -> int:
    inputs, phrases = Inputs(given), options.alert_phrases_of(given)
    highlighter = medlens.Highlighter.load(given.model)
    results = highlighter.glance_documents(inputs, alert_phrases=phrases)
    if given.format == "fhir":
        for chat, document in results:
            print(dumps(bundle(chat, document)))
    else:
        show(results, given.format, brief=True)
    return inputs.exit_status
