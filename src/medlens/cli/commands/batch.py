import logging
import sys
from argparse import ArgumentParser, Namespace

import medlens
from medlens.cli import options
from medlens.cli.inputs import add_column


def add_to(subparsers: options.Subparsers) -> None:
    parser = subparsers.add_parser("batch", help="do a job on many documents, in parallel")
    jobs = parser.add_subparsers(metavar="JOB", dest="job", required=True)
    highlight = _add_job(jobs, "highlight", "mark what matters in many messages")
    options.add_model(highlight)
    options.add_threshold(highlight)
    glance = _add_job(jobs, "glance", "sum up many messages or chats")
    options.add_model(glance)
    options.add_alerts(glance)
    explain = _add_job(jobs, "explain", "explain the hard words of many notes")
    options.add_language_and_level(explain)
    options.add_glossary(explain)


def _add_job(jobs: options.Subparsers, name: str, purpose: str) -> ArgumentParser:
    parser: ArgumentParser = jobs.add_parser(name, help=purpose)
    parser.add_argument("input", metavar="INPUT", help="a file, a folder, or a glob in quotes")
    endings = ".jsonl, .parquet or .xlsx" if name == "glance" else ".jsonl or .parquet"
    parser.add_argument("output", metavar="OUTPUT", help=f"a {endings} file")
    add_column(parser)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, metavar="N", help="processes (default: all cores)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler: tls://HOST:8786")
    group = parser.add_argument_group("with --scheduler")
    group.add_argument("--tls-ca-file", metavar="FILE", help="the cluster's certificate authority")
    group.add_argument("--tls-cert", metavar="FILE", help="this client's certificate")
    group.add_argument("--tls-key", metavar="FILE", help="its key, if that is a separate file")
    group.add_argument(
        "--allow-unencrypted", action="store_true", help="send text to another host without TLS"
    )
    parser.set_defaults(run=run)
    return parser


def run(given: Namespace) -> int:
    from medlens import batch

    job: batch.Highlight | batch.Glance | batch.Explain
    if given.job == "highlight":
        job = batch.Highlight(given.model, given.threshold)
    elif given.job == "glance":
        job = batch.Glance(given.model, options.alert_phrases_of(given))
    else:
        glossary = medlens.read_glossary(given.glossary) if given.glossary else ()
        job = batch.Explain(tuple(glossary), given.language, given.level, given.language_hint)
    if given.scheduler is None:
        place = batch.cores(given.workers)
    else:
        place = batch.cluster(
            given.scheduler,
            ca_file=given.tls_ca_file,
            cert=given.tls_cert,
            key=given.tls_key,
            allow_unencrypted=given.allow_unencrypted,
        )
    logging.disable()  # Dask logs tracebacks for what is then told in one line
    try:
        with place as workers:
            summary = batch.run(
                job,
                given.input,
                given.output,
                on_problem=options.complain,
                column=given.column,
                workers=workers,
                progress=sys.stderr.isatty(),
            )
    except KeyboardInterrupt:
        options.complain("interrupted; run the same command again to resume")
        raise
    finally:
        logging.disable(logging.NOTSET)
    counts = (f"{count:,} {what}" for what, count in summary._asdict().items() if count)
    options.complain(f"{given.output}: {', '.join(counts)}")
    return options.USER_ERROR if summary.failed else 0
