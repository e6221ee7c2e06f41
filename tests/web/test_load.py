"""Clients that leave, stall or ask much. Each test waits for an event, and none for a time."""

import asyncio
import json
import socket
import threading
import time
from contextlib import ExitStack, suppress
from urllib.parse import urlsplit

import psutil
import pytest
import requests
import uvicorn

from medlens.web import connections, runner
from medlens.web import requests as kinds
from medlens.web.app import create_app
from medlens.web.settings import Settings


@pytest.fixture
def started(monkeypatch):
    """Serves from a thread of this process, so that a test can stand in for the work."""
    monkeypatch.setattr(connections, "PATIENCE", 1)
    with ExitStack() as stack:

        def start(**settings):
            app, protocol = create_app(Settings(**settings)), connections.ImpatientProtocol
            server = uvicorn.Server(uvicorn.Config(app, http=protocol, log_config=None))
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            (thread := threading.Thread(target=server.run, args=[[listener]])).start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            server.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            return server

        yield start


def connect(server, sent=b""):
    connection = socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=60)
    connection.sendall(sent)
    return connection


def post(path, **fields):
    body = json.dumps(fields).encode()
    return (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n".encode()
        + body
    )


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_work_for_a_client_that_has_gone_is_stopped(serve):
    server = serve()
    assert requests.post(f"{server.url}/v1/explain/file", b"dyspnea").ok
    (helper,) = psutil.Process(server.process.pid).children()
    idle = helper.cpu_times().user
    with connect(server, post("/v1/conversation", text="no fever but a cough. " * 40_000)):
        wait_until(lambda: helper.cpu_times().user > idle + 0.3)
    wait_until(lambda: not helper.is_running())
    assert requests.post(f"{server.url}/v1/explain/file", b"dyspnea").ok
    assert "Error" not in server.stop()


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        (kinds.Explain, "/v1/explain"),
        (kinds.Highlight, "/v1/highlight"),
        (kinds.HighlightConversation, "/v1/conversation"),
    ],
)
def test_a_short_request_that_is_slow_holds_up_no_health_check(started, monkeypatch, kind, path):
    begun, may_end = threading.Event(), threading.Event()
    monkeypatch.setattr(kind, "shown", lambda *_: begun.set() or {"ended": may_end.wait(60)})
    server = started()
    with connect(server, post(path, text="a cough")) as slow:
        assert begun.wait(60)
        assert requests.get(f"{server.url}/healthz", timeout=30).ok
        assert requests.post(f"{server.url}/v1/look-up", json={"text": "a", "offset": 0}).ok
        may_end.set()
        assert slow.recv(12) == b"HTTP/1.1 200"


def test_a_stalled_connection_is_closed_but_not_one_that_waits_for_work(started, monkeypatch):
    may_end = threading.Event()
    monkeypatch.setattr(kinds.Explain, "shown", lambda *_: {"ended": may_end.wait(60)})
    monkeypatch.setattr(kinds.Highlight, "shown", lambda *_: {"long": "a" * 30_000_000})
    server, request = started(), post("/v1/explain", text="dyspnea")
    with ExitStack() as stack:
        waiting, *_ = (
            stack.enter_context(connect(server, sent))
            for sent in (request, b"", request[:30], request[:-3], post("/v1/highlight", text="a"))
        )
        with connect(server, b"GET /") as trickling, suppress(ConnectionError):
            wait_until(lambda: trickling.sendall(b"a"))
        wait_until(lambda: len(server.server_state.connections) == 1)
        may_end.set()
        assert waiting.recv(12) == b"HTTP/1.1 200"


def test_a_chat_with_its_spans_is_short_work_and_many_empty_texts_are_not():
    span = {"start": 2, "end": 7, "text": "cough", "category": "problem", "status": "present"}
    message = {"role": "patient", "text": "a cough", "spans": [span | {"score": 1}] * 8}
    chat, many = json.dumps({"messages": [message] * 20}), json.dumps({"texts": [""] * 1500})
    assert len(many) < runner.LONGEST_SHORT_WORK < len(chat)
    assert runner._weighed(kinds.HighlightConversation, chat)[1] < runner.LONGEST_SHORT_WORK
    assert runner._weighed(kinds.ConversationMany, many)[1] > runner.LONGEST_SHORT_WORK


def test_a_stranger_has_one_helper_at_a_time(monkeypatch):
    at_work = []

    async def held(call, *arguments, **_):
        if call is runner._answer:
            at_work.append(arguments[1]._content)
            await asyncio.Event().wait()

    async def upload_all():
        service = runner.Runner(Settings())
        tasks = [
            asyncio.create_task(service.answer_upload(kinds.ExplainFile, {}, name, "file", name))
            for name in [b"greedy"] * 8 + [b"other"]
        ]
        async with asyncio.timeout(30):
            while b"other" not in at_work:
                await asyncio.sleep(0)
        return len(tasks)

    monkeypatch.setattr(runner.to_process, "run_sync", held)
    asyncio.run(upload_all())
    assert at_work == [b"greedy", b"other"]


def test_the_rate_limit_counts_a_conversation_by_its_cost(started):
    server, body = started(public=True, rate_limit=4), {"text": "a" + " " * 7000}
    paths = ["highlight", "conversation", "conversation", "highlight"]
    statuses = [requests.post(f"{server.url}/v1/{it}", json=body).status_code for it in paths]
    assert statuses == [200, 200, 200, 429]


def test_a_root_path_needs_nothing_deprecated(serve):
    server = serve("--root-path", "/portal")
    assert requests.get(f"{server.url}/openapi.json").json()["servers"] == [{"url": "/portal"}]
    assert "eprecat" not in server.stop()
