"""What every request passes first: the Host, token, rate and size checks, and the safe headers."""

import hmac
import logging
import math
import time
from collections import Counter
from ipaddress import ip_address, ip_network

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from medlens.web import metrics
from medlens.web.problems import Refusal, frames_of, problem
from medlens.web.settings import MEGABYTE, Settings

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'; "
    "require-trusted-types-for 'script'"
)
_SAFE_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
]
# These need no API token: they hold no patient text, or, like /review, ask for their own secret.
_OPEN = frozenset({"", "reader", "static", "healthz", "openapi.json", "favicon.ico", "review"})
_BYTES_PER_REQUEST = 100_000  # under a rate limit, a large body counts as many requests
_GLANCE_COST = 25  # a byte of a conversation takes about as long as this many of a message
_MOST_OPEN_BODY = 4 * MEGABYTE  # the review pages' bodies are parsed in the event loop

STRANGER = "medlens.stranger"  # in the scope: the address that a rate limit applies to

_log = logging.getLogger("uvicorn.error")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._hosts = {"localhost", "127.0.0.1", "::1"}
        self._hosts.update(_host_name(host) for host in settings.allowed_hosts)
        self._minute_ends = 0.0
        self._spent: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # A proxy may or may not have taken the prefix off.
        root = scope["root_path"] = self._settings.root_path
        if not f"{scope['path']}/".startswith(f"{root}/"):
            scope["path"] = root + scope["path"]
        section = scope["path"][len(root) + 1 :].partition("/")[0]
        cost = _GLANCE_COST if _is_glance(scope["path"][len(root) :]) else 1
        most = self._settings.max_body
        if section in _OPEN:
            most = min(most, _MOST_OPEN_BODY)
        began, status, size, limited = time.perf_counter(), 0, 0, None

        async def receive_counted() -> Message:
            nonlocal size
            message = await receive()
            part = len(message.get("body", b""))
            _check_size(size := size + part, most)
            if limited:
                # One large file may overdraw, but not many of them sent at once.
                self._spend(limited, cost * part, credit=self._settings.max_body)
            return message

        async def send_safely(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                keep = (b"cache-control", b"no-cache" if section == "static" else b"no-store")
                message["headers"] = [*message["headers"], *_SAFE_HEADERS, keep]
            await send(message)

        try:
            headers = Headers(scope=scope)
            self._check_host(headers.get("host", ""))
            if section not in _OPEN and not self._is_trusted(headers):
                limited = scope[STRANGER] = self._admit_stranger(scope, section)
            _check_size(int(headers.get("content-length", 0)), most)
            await self._app(scope, receive_counted, send_safely)
        except Refusal as refusal:
            reply = problem(refusal.status_code, refusal.detail, refusal.headers)
            await reply(scope, receive, send_safely)
        except ClientDisconnect:
            return None
        except Exception as error:
            _log.error("%s in a request\n%s", type(error).__name__, frames_of(error))
            if not status:
                reply = problem(500, "the service failed on this request")
                await reply(scope, receive, send_safely)
        route = getattr(scope.get("route"), "path", "other")
        return metrics.record(route, status, time.perf_counter() - began)

    def _check_host(self, header: str) -> None:
        name = _host_name(header)
        # Only a name can be pointed at this machine by another site, so an address is safe.
        if name not in self._hosts and (self._settings.on_loopback or not _is_address(name)):
            raise Refusal(400, "this Host is not allowed; name it with --allowed-host")

    def _is_trusted(self, headers: Headers) -> bool:
        token = self._settings.token
        if token is None:
            return not self._settings.public
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), token.encode())

    def _admit_stranger(self, scope: Scope, section: str) -> str:
        """Count a request without the token against its sender, who is returned."""
        if not (self._settings.public and section == "v1"):
            raise Refusal(401, "this needs the API token", {"WWW-Authenticate": "Bearer"})
        sender: str = scope["client"][0]
        if ":" in sender and _is_address(sender):  # one subscriber has a whole IPv6 network
            sender = str(ip_network((sender, 64), strict=False))
        self._spend(sender, _BYTES_PER_REQUEST)
        return sender

    def _spend(self, sender: str, size: int, credit: int = 0) -> None:
        if (now := time.monotonic()) >= self._minute_ends:
            self._minute_ends, self._spent = now + 60, Counter()
        if self._spent[sender] >= self._settings.rate_limit * _BYTES_PER_REQUEST + credit:
            wait = str(math.ceil(self._minute_ends - now))
            raise Refusal(429, f"too many requests; wait {wait} s", {"Retry-After": wait})
        self._spent[sender] += size


def _check_size(size: int, most: int) -> None:
    if size > most:
        raise Refusal(413, f"the request is larger than the limit of {most / MEGABYTE:g} MB")


def _is_glance(path: str) -> bool:
    """Not a file, whose size says little of its text."""
    return path.startswith("/v1/conversation") and not path.endswith("/file")


def _host_name(host: str) -> str:
    """Without its port and brackets."""
    name, colon, port = host.lower().rpartition(":")
    return (name if colon and port.isdigit() else host.lower()).strip("[]")


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
