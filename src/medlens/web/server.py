"""Runs the service in uvicorn."""

import gc
import os
import socket
from functools import partial
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from medlens.web import metrics
from medlens.web.app import create_app
from medlens.web.connections import ImpatientProtocol
from medlens.web.settings import Settings


def serve(settings: Settings, listener: socket.socket, workers: int) -> None:
    config = uvicorn.Config(
        partial(_worker_app, settings),
        factory=True,
        workers=workers,
        http=ImpatientProtocol,
        ws="none",
        access_log=False,  # a mistaken client may put a note in its URL
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    if workers == 1:
        uvicorn.Server(config).run([listener])
        return
    with TemporaryDirectory(prefix="medlens-metrics-") as counts:
        os.environ[metrics.SHARED_FOLDER] = counts
        Multiprocess(config, sockets=[listener]).run()


def _worker_app(settings: Settings) -> FastAPI:
    app = create_app(settings)
    app.openapi()  # it is kept, and making it later would stall the event loop
    gc.freeze()  # or each full collection walks the glossary, and stalls every request meanwhile
    return app
