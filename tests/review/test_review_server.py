import itertools
import resource
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException

import pytest
from review_parts import Client, link_for, workspace_of

from medlens.review import database

WORDS = "word " * 2000
FIRST = {"on": "", "makes": "1"}


def span(place, category="problem"):
    return {"start": 5 * place, "end": 5 * place + 4, "category": category, "status": "present"}


def at_work(server, workspace, name, job="highlight"):
    client = Client(server, link_for(workspace, name))
    assert client(f"{job}/next", {}) == (200, {"document": 1})
    return client


def check_sound(workspace):
    with workspace.reading() as db:
        assert db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"


def test_each_sees_and_changes_only_their_own(tmp_path, serve):
    workspace = workspace_of(tmp_path, "Has zorbitis")
    server = serve("--workspace", workspace.folder)
    first = at_work(server, workspace, "A", "explain")
    choice = {"choice": {"kind": "other", "wording": "a sore zorb"}}
    assert first.change("explain/1/words/5", choice)[0] == 200
    requests = {
        "explain/1": None,
        "explain/1/words/5": None,
        "explain/1/answers": None,
        "explain/1/words/6": choice | FIRST,
        "explain/1/state": {"state": "finished"} | FIRST,
        "highlight/1/spans": {"add": [span(0)]} | FIRST,
    }
    revoked = workspace.invite("Gone")
    workspace.revoke("Gone")
    for secret in (None, "guess", revoked):
        others = {"me": None, "explain": None, "explain/next": {}, "agreement": None}
        assert {Client(server, secret)(*it)[0] for it in (requests | others).items()} == {401}
    second = Client(server, workspace.invite("B"))
    lead = Client(server, workspace.invite("L", lead=True))
    assert {second(*it)[0] for it in requests.items()} == {404}
    assert {lead(*it)[0] for it in requests.items()} == {403}
    assert second("agreement")[0] == second("agreement", [])[0] == second("status")[0] == 403

    second("explain/next", {})
    assert "sore" not in str([second("explain/1"), second("explain/1/words/5"), second("explain")])
    second.change("explain/1/words/5", {"choice": None})
    assert first("explain/1")[1]["choices"][0]["wording"] == "a sore zorb"

    bad = [
        ("explain/1/words/3", None),
        ("explain/1/words/999", None),
        ("explain/" + "9" * 30, None),
        ("explain/1/words/0", {"choice": {"kind": "candidate", "wording": "not on the list"}}),
        ("explain/1/words/0", {"choice": {"kind": "other", "wording": "\ud83d"}}),
        ("explain/1/state", {"state": "done"}),
        ("translate/1", None),
    ]
    assert [(first.change if it[1] else first)(*it)[0] for it in bad] == [
        400,
        400,
        422,
        409,
        400,
        422,
        422,
    ]
    assert "zorb" not in server.stop()


def test_a_public_server_has_no_review_pages(tmp_path, serve):
    workspace = workspace_of(tmp_path, WORDS)
    server = serve("--workspace", workspace.folder, "--public")
    assert Client(server, workspace.invite("A"))("me")[0] == 404
    assert "review pages are closed" in server.stop()


def test_eight_reviewers_save_at_once(tmp_path, serve):
    workspace = workspace_of(tmp_path, WORDS)
    server = serve("--workspace", workspace.folder, "--workers", 2)
    clients = [at_work(server, workspace, f"Reviewer {n}") for n in range(8)]

    def work(number):
        changes = ({"add": [span(20 * number + n)]} for n in range(20))
        return {clients[number].change("highlight/1/spans", it)[0] for it in changes}

    with ThreadPoolExecutor(8) as tabs:
        saving = [tabs.submit(work, number) for number in range(8)]
        workspace.backup(tmp_path / "copy")
        assert [each.result() for each in saving] == [{200}] * 8
    for number, client in enumerate(clients):
        assert client("highlight/1")[1]["spans"] == [span(20 * number + n) for n in range(20)]


def test_a_stale_change_is_refused_and_a_repeated_one_does_no_harm(tmp_path, serve):
    workspace = workspace_of(tmp_path, WORDS)
    server = serve("--workspace", workspace.folder)
    changes = {
        "highlight/1/spans": [{"add": [span(0)]}, {"remove": [span(0)]}],
        "explain/1/words/0": [{"choice": {"kind": "unknown"}}, {"choice": None}],
    }
    for path, (change, undoing) in changes.items():
        job = path.partition("/")[0]
        client = at_work(server, workspace, "A", job)
        saved = client(path, change | FIRST)
        assert (saved[0], client(path, change | FIRST)) == (200, saved)
        assert client(f"{job}/1/state", {"state": "finished", "on": "1", "makes": "2"})[0] == 200
        stale = {"on": "1", "makes": "3"}
        assert client(path, undoing | stale)[0] == 409
        assert client(f"{job}/1/state", {"state": "skipped"} | stale)[0] == 409
        assert client(path, undoing)[0] == 422
        assert client(f"{job}/1/answers")[1] == saved[1] | {"state": "finished", "version": "2"}
    for wrong in (span(0, "time"), span(50, "time") | {"status": "absent"}):
        assert client.change("highlight/1/spans", {"add": [wrong]})[0] == 400


def test_what_was_confirmed_outlives_kill_9(tmp_path, serve):
    workspace = workspace_of(tmp_path, WORDS)
    secret, confirmed, places = workspace.invite("A"), [], itertools.count()
    journal = workspace.folder / f"{database.NAME}-journal"

    def work(client, enough):
        with suppress(OSError, HTTPException, ValueError):  # the server has gone
            for place in places:
                if client.change("highlight/1/spans", {"add": [span(place)]})[0] == 200:
                    confirmed.append(span(place))
                    enough.release()

    for _ in range(20):
        server = serve("--workspace", workspace.folder)
        client, enough = Client(server, secret), threading.Semaphore(0)
        client("highlight/next", {})
        with ThreadPoolExecutor(1) as tab:
            working = tab.submit(work, client, enough)
            for _ in range(10):
                enough.acquire(timeout=60)
            while not (journal.exists() or working.done()):
                pass
            server.process.kill()
        server.stop()
        if journal.exists():
            break
    else:
        pytest.fail("the server was never killed in mid-write")
    saved = Client(serve("--workspace", workspace.folder), secret)("highlight/1")[1]["spans"]
    assert len(confirmed) >= 10
    assert all(each in saved for each in confirmed)
    check_sound(workspace)


def test_a_disk_that_fills_up_refuses_saves_and_loses_none(tmp_path, serve):
    workspace = workspace_of(tmp_path, WORDS)
    server = serve("--workspace", workspace.folder)
    client = at_work(server, workspace, "A")
    # No file may grow, so a write fails partway, as it does on a full disk.
    size = (workspace.folder / database.NAME).stat().st_size
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, limits[1]))
    confirmed = []
    for first in range(0, 2000, 20):
        spans = [span(first + n) for n in range(20)]
        status, reply = client.change("highlight/1/spans", {"add": spans})
        if status != 200:
            break
        confirmed += spans
    assert (status, reply) == (507, {"error": "the disk is full or failing"})
    assert confirmed
    assert client("highlight/1")[1]["spans"] == confirmed
    check_sound(workspace)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
    assert client.change("highlight/1/spans", {"add": spans})[1]["spans"] == confirmed + spans
