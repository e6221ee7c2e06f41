"""Where the work runs: on this machine's cores or on a Dask cluster, behind one ordered map."""

import ipaddress
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import NamedTuple, TypeVar
from urllib.parse import urlsplit

from medlens.errors import MedlensError, needs_extra

Task = TypeVar("Task")
Done = TypeVar("Done")

_AHEAD = 3  # tasks for each worker, so that none waits for the reader or for a slow neighbour
_LOST = "lost the workers; run the same command again to resume"
_PATIENCE = 60  # seconds to wait for a cluster's first worker, or for its scheduler to answer


class Workers(NamedTuple):
    executor: Executor | None  # None does the work in this process
    size: Callable[[], int]  # asked again as it goes, since a cluster can grow
    local: bool = True

    def map(self, function: Callable[[Task], Done], tasks: Iterable[Task]) -> Generator[Done]:
        """In order and, unlike `Executor.map`, reading only a few tasks ahead."""
        tasks = iter(tasks)
        head = list(islice(tasks, 2))
        if self.executor is None or (self.local and len(head) < 2):
            yield from map(function, chain(head, tasks))
            return
        running: deque[Future[Done]] = deque()
        try:
            for task in chain(head, tasks):
                running.append(self.executor.submit(function, task))
                while len(running) > _AHEAD * self.size() or (running and running[0].done()):
                    yield self._result(running.popleft())
            while running:
                yield self._result(running.popleft())
        except (BrokenExecutor, CancelledError):
            raise MedlensError(_LOST) from None
        finally:
            for future in running:
                future.cancel()

    def _result(self, future: Future[Done]) -> Done:
        # Dask may never end a future whose scheduler has gone; `size` raises once it has.
        while not wait([future], timeout=1).done:
            self.size()
        return future.result()


@contextmanager
def cores(count: int | None = None) -> Iterator[Workers]:
    """Worker processes on this machine: by default, one for each core that it may use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    size = (usable or 1) if count is None else count
    if size < 1:
        raise MedlensError("the number of workers must be at least 1")
    if size == 1:
        yield Workers(None, lambda: 1)
        return
    # ONNX Runtime's threads do not survive a fork.
    with ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _follow_parent) as pool:
        yield Workers(pool, lambda: size)


def _follow_parent() -> None:
    """Ctrl-C is the parent's to handle, and a killed parent must leave no workers behind."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def cluster(
    address: str,
    *,
    ca_file: str | None = None,
    cert: str | None = None,
    key: str | None = None,
    allow_unencrypted: bool = False,
) -> Iterator[Workers]:
    """The workers of a Dask scheduler. TLS files that are not named come from Dask's settings."""
    address = checked_address(address, bool(ca_file or cert or key), allow_unencrypted)
    with needs_extra("batch"):
        import distributed
        from distributed.comm.core import CommClosedError

    files = {"tls_ca_file": ca_file, "tls_client_cert": cert, "tls_client_key": key}
    security = None
    if address.startswith("tls://"):
        named = {name: file for name, file in files.items() if file}
        security = distributed.Security(require_encryption=True, **named)
        if not all(getattr(security, name) for name in ("tls_ca_file", "tls_client_cert")):
            raise MedlensError("a tls:// scheduler needs --tls-ca-file and --tls-cert")
    try:
        client = distributed.Client(
            address, security=security, set_as_default=False, direct_to_workers=False
        )
    except OSError as error:
        cause = error.__cause__ or error
        raise MedlensError(f"cannot connect to the scheduler at {address}: {cause}") from None

    def threads() -> int:
        with suppress(OSError):  # the scheduler may go between the two calls
            if client.status == "running":
                return max(sum(client.nthreads(callback_timeout=_PATIENCE).values()), 1)
        raise MedlensError(_LOST)

    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise MedlensError(f"the scheduler at {address} has no workers") from None
        try:
            yield Workers(client.get_executor(pure=False), threads, local=False)
        except (CommClosedError, TimeoutError):
            raise MedlensError(_LOST) from None
        except distributed.KilledWorker:
            raise MedlensError("workers keep dying on one chunk: see their logs") from None
        except ModuleNotFoundError as error:
            raise MedlensError(f"{error.name} is not installed on the cluster") from None


def checked_address(address: str, has_tls_files: bool, allow_unencrypted: bool) -> str:
    """The address with its protocol. Patient text leaves this host in the clear only by choice."""
    if "://" not in address:
        address = ("tls://" if has_tls_files else "tcp://") + address
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("tcp", "tls") and parts.hostname and parts.port
    except ValueError:
        valid = False
    if not valid or "@" in address or address != f"{parts.scheme}://{parts.netloc}":
        raise MedlensError(f"{address} is not a scheduler's address, such as tls://HOST:8786")
    if parts.scheme == "tcp" and has_tls_files:
        raise MedlensError("TLS files need an address that starts with tls://")
    if parts.scheme == "tcp" and not allow_unencrypted and not _is_this_host(str(parts.hostname)):
        raise MedlensError(
            f"{address} would carry patient text unencrypted; use tls://, or --allow-unencrypted"
        )
    return address


def _is_this_host(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"
