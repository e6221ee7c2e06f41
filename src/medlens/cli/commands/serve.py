import os
import re
import socket
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable
from ipaddress import ip_address
from pathlib import Path
from threading import Thread

import medlens
from medlens.cli import options
from medlens.errors import MedlensError
from medlens.web.settings import MEGABYTE, Settings

TOKEN = "MEDLENS_TOKEN"
SHORTEST_TOKEN = 16


def add_to(subparsers: options.Subparsers) -> None:
    parser = subparsers.add_parser(
        "serve",
        help="run the HTTP service, the doctor's page and the patient's reader",
        epilog=f"If {TOKEN} is set, API requests need the header `Authorization: Bearer TOKEN`.",
    )
    add = parser.add_argument
    add("--open", action="store_true", help="open the pages in your browser")
    add("--host", default="127.0.0.1", help=f"any but loopback needs {TOKEN} or --public")
    add("--port", type=_whole(0, 65535), default=8000, help="default: 8000; 0 takes a free one")
    add("--workers", type=_whole(1), default=1, metavar="N", help="processes (default: 1)")
    options.add_model(parser)
    options.add_alerts(parser)
    options.add_glossary(parser)
    options.add_space(parser)
    add("--workspace", metavar="DIR", help="serve its review pages, and use what it has learned")
    add("--public", action="store_true", help="let anyone use the endpoints that store nothing")
    add(
        "--rate-limit",
        type=_whole(1),
        default=Settings.rate_limit,
        metavar="N",
        help="requests a minute from one address, under --public (default: %(default)s)",
    )
    add(
        "--max-body",
        type=_whole(1),
        default=Settings.max_body // MEGABYTE,
        metavar="MB",
        help="the largest request (default: %(default)s)",
    )
    add(
        "--allowed-host",
        type=_like(r"[\w.:\[\]-]+", "portal.example.org"),
        action="append",
        default=[],
        metavar="NAME",
        help="a name by which the service is reached; may be repeated",
    )
    add(
        "--allowed-origin",
        type=_like(r"https?://[\w.:\[\]-]+", "https://portal.example.org"),
        action="append",
        default=[],
        metavar="ORIGIN",
        help="a site whose pages may call the API (CORS); may be repeated",
    )
    add(
        "--root-path",
        type=_like(r"(?:/[\w.~-]+)*", "/medlens"),
        default="",
        metavar="PATH",
        help="the prefix under which a proxy serves it",
    )
    parser.set_defaults(run=run)


def run(given: Namespace) -> int:
    import webbrowser

    from medlens.web.engines import load, sources_of
    from medlens.web.server import serve

    if given.space and given.public:
        raise MedlensError("--space cannot be --public: a space holds the words of your notes")
    try:
        family, *_, place = socket.getaddrinfo(given.host, given.port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError):
        raise MedlensError(f"--host {given.host} is not an address of this machine") from None
    address = ip_address(place[0])
    host = f"[{given.host}]" if ":" in given.host else given.host
    settings = Settings(
        model=given.model and Path(given.model),
        alert_phrases=options.alert_phrases_of(given),
        glossary=tuple(medlens.read_glossary(given.glossary)) if given.glossary else (),
        space=given.space and Path(given.space),
        workspace=given.workspace and Path(given.workspace),
        token=_token(needed=not (address.is_loopback or given.public)),
        public=given.public,
        rate_limit=given.rate_limit,
        max_body=given.max_body * MEGABYTE,
        root_path=given.root_path,
        on_loopback=address.is_loopback,
        allowed_hosts=(host, *given.allowed_host),
        allowed_origins=tuple(given.allowed_origin),
    )
    load(sources_of(settings))  # a mistake is reported here, once, and not by each worker
    try:
        listener = socket.create_server(place, family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise MedlensError(f"cannot listen on {host}:{given.port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    shown = "localhost" if address.is_unspecified else host
    url = f"http://{shown}:{listener.getsockname()[1]}{settings.root_path}/"
    print(f"Doctor's page     {url}\nPatient's reader  {url}reader")
    if settings.workspace and settings.public:
        options.complain("under --public the review pages are closed; what was learned is in use")
    print(f"API description   {url}openapi.json\nPress Ctrl+C to stop.", flush=True)
    if given.open:  # a text-mode browser would not return until it is closed
        Thread(target=webbrowser.open, args=[url], daemon=True).start()
    serve(settings, listener, given.workers)
    return 0


def _token(needed: bool) -> str | None:
    token = os.environ.get(TOKEN)
    if token is None:
        if needed:
            raise MedlensError(
                f"other machines could reach this address: set {TOKEN} to an API token, "
                "or pass --public to open the endpoints that store nothing"
            )
        return None
    if not re.fullmatch(rf"[!-~]{{{SHORTEST_TOKEN},}}", token := token.strip()):
        raise MedlensError(f"{TOKEN} must be {SHORTEST_TOKEN} or more ASCII characters, no spaces")
    return token


def _whole(least: int, most: int = 10**9) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not least <= int(text) <= most:
            raise ArgumentTypeError(f"must be from {least} to {most}")
        return int(text)

    return number


def _like(pattern: str, example: str) -> Callable[[str], str]:
    def checked(text: str) -> str:
        if not re.fullmatch(pattern, text := text.rstrip("/")):
            raise ArgumentTypeError(f"write it like {example}")
        return text

    return checked
