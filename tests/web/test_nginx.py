"""The nginx configuration of docs/embedding.md, in a real nginx."""

import re
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from web_samples import NOTE, TOKEN, pdf_of

DOCS = (Path(__file__).parents[2] / "docs" / "embedding.md").read_text("utf-8")
ARGUMENTS = re.search(r"^medlens serve (.+)", DOCS, re.MULTILINE)[1].split()
LOCATIONS = re.search(r"```nginx\n(.+?)```", DOCS, re.DOTALL)[1]
AROUND = """
daemon off; master_process off; pid nginx.pid; error_log error.log warn;
events {}
http {
    access_log off;
    client_body_temp_path temporary; proxy_temp_path temporary; fastcgi_temp_path temporary;
    uwsgi_temp_path temporary; scgi_temp_path temporary;
    server { listen 127.0.0.1:PORTAL; LOCATIONS }
    server {
        listen 127.0.0.1:9000;
        location = /your-session-check { if ($cookie_session != ok) { return 401; } return 200; }
    }
}
"""


def free_addresses(count):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    addresses = [f"127.0.0.1:{each.getsockname()[1]}" for each in listeners]
    for each in listeners:
        each.close()
    return addresses


@pytest.fixture
def portal(serve, find_program, tmp_path):
    service = urlsplit(serve(*ARGUMENTS, MEDLENS_TOKEN=TOKEN).url).netloc
    front, sessions = free_addresses(2)
    own = {"8000": service, "9000": sessions, "PORTAL": front}
    text = AROUND.replace("LOCATIONS", LOCATIONS).replace("THE-TOKEN", TOKEN)
    (tmp_path / "nginx.conf").write_text(re.sub(r"127\.0\.0\.1:(\w+)", lambda at: own[at[1]], text))
    command = [find_program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "error.log"]
    with subprocess.Popen(command) as nginx:
        try:
            while not (tmp_path / "nginx.pid").exists():  # written once it listens
                assert nginx.poll() is None, (tmp_path / "error.log").read_text()
                time.sleep(0.05)
            yield f"http://{front}/medlens/"
        finally:
            nginx.terminate()


def test_it_admits_only_those_signed_in_and_writes_no_text_to_disk(portal, tmp_path):
    assert requests.get(portal).status_code == 401
    assert requests.post(f"{portal}v1/explain", json={"text": NOTE}).status_code == 401

    user = requests.Session()
    user.headers.update({"Host": "portal.example.org", "Cookie": "session=ok"})
    for path in ("", "reader", "static/medlens.js"):
        page = user.get(portal + path)
        assert page.status_code == 200
        assert TOKEN not in f"{page.headers}{page.text}"
    scan = user.post(f"{portal}v1/explain/file", data=pdf_of(NOTE, padding=3_000_000))
    assert scan.status_code == 200, scan.text
    assert "dyspnea" in [term["text"] for term in scan.json()["results"][0]["terms"]]
    long = user.post(f"{portal}v1/turns", json={"text": NOTE * 20_000})
    assert long.json()["messages"][0]["text"] == NOTE * 20_000
    # nginx warns of each body that it buffers to a temporary file.
    assert (tmp_path / "error.log").read_text() == ""
