"""Connecting to every task of a cluster, to see which can be reached."""

import asyncio
import socket
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from tfpbtool import progress
from tfpbtool.errors import Trouble, about, warn
from tfpbtool.kinds.cluster.addresses import find_fault, list_proxy_warnings
from tfpbtool.kinds.cluster.cluster import Cluster, Task, explain_no_such_job, split_address

_RETRY_SECONDS = 0.25
_SPARE_FILES = 64  # descriptors that are left for Python and the resolver


# What getaddrinfo gave or raised.
Lookup = Sequence[tuple[int, int, int, str, tuple[object, ...]]] | Exception


class Reach(NamedTuple):
    """What came of connecting to one address."""

    status: Literal["ok", "unresolved", "refused", "timeout", "unreachable", "invalid"]
    milliseconds: float | None = None
    detail: str = ""


class ProbeReport(NamedTuple):
    """What came of connecting to each task."""

    tasks: list[tuple[Task, str, Reach]]

    @property
    def answered(self) -> int:
        return sum(reach.status == "ok" for _, _, reach in self.tasks)


def choose_tasks_to_probe(
    cluster: Cluster, jobs: Sequence[str], skip_self: bool
) -> dict[Task, str]:
    """The addresses of these jobs, or of all. A task that is alone has no peers to wait for."""
    with about(cluster.name):
        for job in jobs:
            if job not in cluster.jobs:  # a plain "no" would say that a task is down
                missing = explain_no_such_job(job, list(cluster.jobs))
                raise Trouble(missing.cause, missing.remedy)
        tasks = {
            task: address for task, address in cluster.iter_tasks() if not jobs or task.job in jobs
        }
        if not tasks:
            raise Trouble("the cluster has no tasks to probe")
        if skip_self and cluster.task is None:
            remedy = "Make one with `cluster tf-config`."
            raise Trouble("--skip-self needs a definition with a task of its own", remedy)
    if skip_self and cluster.task:
        tasks.pop(cluster.task, None)
    return tasks


def probe_cluster(
    cluster: Cluster,
    tasks: Mapping[Task, str],
    timeout: float,
    wait: float,
    environment: Mapping[str, str],
) -> ProbeReport:
    """Connect to some of its tasks, and warn of a proxy that would come between them."""
    for message in list_proxy_warnings(cluster, environment):
        warn(message)
    reached = probe(list(tasks.values()), timeout, wait)
    owners: dict[str, Task] = {}
    rows = []
    for task, address in tasks.items():
        reach, owner = reached[address], owners.setdefault(address, task)
        if reach.status == "ok" and owner != task:  # what answers there is only one of the two
            reach = Reach("invalid", detail=f"also the address of {owner}")
        rows.append((task, address, reach))
    return ProbeReport(rows)


def probe(addresses: list[str], timeout: float, wait: float) -> dict[str, Reach]:
    """Connect to each address, again and again until it answers or `wait` seconds are over."""
    distinct = list(dict.fromkeys(addresses))
    with progress.task("Waiting for tasks", len(distinct)) as advance:
        return asyncio.run(_Prober(timeout, wait, advance).all(distinct))


class _Prober:
    """Connects to many addresses at once, within the limit on open files."""

    def __init__(self, timeout: float, wait: float, advance: progress.Advance) -> None:
        self.timeout, self.deadline, self.advance = timeout, time.monotonic() + wait, advance
        self.sockets = asyncio.Semaphore(_choose_socket_budget())
        self.lookups: dict[str, asyncio.Future[Lookup]] = {}

    async def all(self, addresses: list[str]) -> dict[str, Reach]:
        results = await asyncio.gather(*map(self._until_up, addresses))
        return dict(zip(addresses, results, strict=True))

    async def _until_up(self, address: str) -> Reach:
        host, port = split_address(address)
        if not port or find_fault(address, alone=False) not in (None, "unbracketed-ipv6"):
            return Reach("invalid", detail="not a host and port; see `cluster check`")
        while True:
            async with self.sockets:
                reach = await self._try(host.strip("[]"), int(port))
            if reach.status == "ok" or time.monotonic() >= self.deadline:
                self.advance(reach.status == "ok")
                return reach
            await asyncio.sleep(_RETRY_SECONDS)

    async def _try(self, host: str, port: int) -> Reach:
        try:
            found = await asyncio.wait_for(asyncio.shield(self._look_up(host)), self.timeout)
        except asyncio.TimeoutError:
            return Reach("unresolved", detail=f"no answer from DNS in {self.timeout:g} s")
        if isinstance(found, Exception):
            self.lookups.pop(host, None)  # the name may appear while we wait
            return Reach("unresolved", detail="the name does not resolve")
        for family, *_, place in found:
            reach = await self._connect(family, (place[0], port, *place[2:]))
            if reach.status == "ok":
                break
        return reach

    def _look_up(self, host: str) -> "asyncio.Future[Lookup]":
        """Start to resolve a host name.

        In a daemon thread, because a stuck lookup in asyncio's pool would hold up the exit.
        """
        loop = asyncio.get_running_loop()

        def resolve(future: "asyncio.Future[Lookup]") -> None:
            try:
                result: Lookup = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
            except (OSError, ValueError) as error:
                result = error
            with suppress(RuntimeError):  # the loop has ended
                loop.call_soon_threadsafe(future.set_result, result)

        if host not in self.lookups:
            self.lookups[host] = loop.create_future()
            threading.Thread(target=resolve, args=[self.lookups[host]], daemon=True).start()
        return self.lookups[host]

    async def _connect(self, family: int, place: tuple[object, ...]) -> Reach:
        started = time.monotonic()
        try:
            with socket.socket(family) as connection:
                connection.setblocking(False)
                connecting = asyncio.get_running_loop().sock_connect(connection, place)
                await asyncio.wait_for(connecting, self.timeout)
                if connection.getsockname() == connection.getpeername():
                    raise ConnectionRefusedError  # on loopback a socket can connect to itself
        except (asyncio.TimeoutError, TimeoutError):
            return Reach("timeout", detail=f"no answer in {self.timeout:g} s")
        except ConnectionRefusedError:
            return Reach("refused", detail="nothing listens on the port")
        except OSError as error:
            return Reach("unreachable", detail=error.strerror or str(error))
        return Reach("ok", round((time.monotonic() - started) * 1000, 1))


def _choose_socket_budget() -> int:
    try:
        import resource
    except ImportError:
        return 500
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return max(8, min(limit if limit > 0 else 4096, 4096) - _SPARE_FILES)
