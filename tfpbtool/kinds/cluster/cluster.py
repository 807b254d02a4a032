"""A cluster as TensorFlow reads it, with the values that only a run knows.

Each stands in its string as a mark that carries its source text, in hexadecimal so that no
quoting touches it. A cluster with marks is read, compared and edited like any other.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from google.protobuf.message import Message

from tfpbtool.encoding.json.literal import Json
from tfpbtool.errors import NotFound, Refused, did_you_mean
from tfpbtool.schema.generated.cluster_pb2 import ClusterDef
from tfpbtool.schema.reflect import as_type

if TYPE_CHECKING:
    from tfpbtool.schema.generated.tensorflow_server_pb2 import ServerDef


# For each message type, its field that is a ClusterDef, or None for the ClusterDef itself.
CLUSTER_FIELDS = {"ClusterDef": None, "ServerDef": "cluster", "ConfigProto": "cluster_def"}

_MARK = "[⟦⟪]([0-9a-f]*)[⟧⟫]"
_LONGEST_NAME = 200

STRATEGIES = (None, "multi-worker", "parameter-server")
ROLES = ("chief", "worker", "ps", "evaluator")


def get_cluster(message: Message) -> ClusterDef:
    """The ClusterDef in a message."""
    if message.DESCRIPTOR.name not in CLUSTER_FIELDS:
        raise Refused(f"a {message.DESCRIPTOR.name} is not a cluster, so it has no such encoding")
    name = CLUSTER_FIELDS[message.DESCRIPTOR.name]
    return as_type(getattr(message, name) if name else message, ClusterDef)


def get_server(message: Message) -> "ServerDef | None":
    """The message if it is a ServerDef, the only one that has a task of its own."""
    if message.DESCRIPTOR.name != "ServerDef":
        return None
    # Imported here, because its schema is large and most clusters do not need it.
    from tfpbtool.schema.generated.tensorflow_server_pb2 import ServerDef

    return as_type(message, ServerDef)


def mark_unknown_text(source: str) -> str:
    """The mark for a string, or a part of one."""
    return f"⟦{_encode(source)}⟧"


def mark_unknown_values(source: str) -> str:
    """The mark for any value, or in a list, for any number of them."""
    return f"⟪{_encode(source)}⟫"


def _encode(source: str) -> str:
    name = " ".join(as_written(source[: 20 * _LONGEST_NAME]).split())
    return name[:_LONGEST_NAME].encode(errors="replace").hex()


def find_first_unknown(text: str) -> int | None:
    """Where the first mark starts."""
    mark = re.search(_MARK, text)
    return mark.start() if mark else None


def has_unknown(value: object) -> bool:
    return isinstance(value, str) and not value.isascii() and find_first_unknown(value) is not None


def is_unknown(value: object) -> bool:
    """Whether nothing at all is known of a value."""
    return has_unknown(value) and not re.sub(_MARK, "", str(value)).strip()


def is_any_number(value: object) -> bool:
    """Whether an item of a list may be none, or many."""
    return has_unknown(value) and "⟪" in str(value)


def split_known_parts(text: str) -> list[str]:
    """What is before, between and after the marks."""
    return re.split(_MARK, text)[::2]


def find_unknowns(text: str) -> list[str]:
    """The source text of each mark, once."""
    return list(dict.fromkeys(map(_decode, re.findall(_MARK, text))))


def as_written(text: str) -> str:
    """The text for people, with the source of each mark in its place."""
    if text.isascii():
        return text
    return re.sub(_MARK, lambda mark: _decode(mark[1]), text)


def _decode(digits: str) -> str:
    return bytes.fromhex(digits[: len(digits) // 2 * 2]).decode(errors="replace")


class Task(NamedTuple):
    """One process of a cluster, as in `worker:0`."""

    job: str
    index: int  # type: ignore[assignment]

    def __str__(self) -> str:
        return f"{self.job}:{self.index}"


class ServerSettings(NamedTuple):
    """What a ServerDef says besides its cluster, task and protocol."""

    port: int
    device_filters: list[str]


@dataclass
class Cluster:
    """A cluster as TensorFlow reads it.

    `jobs` maps each job, in file order, to its addresses by rising index.
    """

    jobs: dict[str, dict[int, str]]
    task: Task | None = None
    rpc_layer: str = ""
    # What reading passed over: of a repeated job or index only the last is read.
    repeated_jobs: list[str] = field(default_factory=list, repr=False)
    repeated_tasks: list[Task] = field(default_factory=list, repr=False)
    # The whole object, if the form was TF_CONFIG.
    tf_config: dict[str, Json] | None = field(default=None, repr=False)
    server: ServerSettings | None = field(default=None, repr=False)  # if the file is a ServerDef
    name: str = ""  # of its file
    unknowns: list[str] = field(default_factory=list)  # what only the run will know of it

    @property
    def size(self) -> int:
        return sum(map(len, self.jobs.values()))

    def iter_tasks(self) -> Iterator[tuple[Task, str]]:
        """Every task and its address, in rank order."""
        for job, addresses in self.jobs.items():
            for index, address in addresses.items():
                yield Task(job, index), address

    def get_job(self, name: str) -> dict[int, str]:
        """A job's addresses by index."""
        if name not in self.jobs:
            raise explain_no_such_job(name, list(self.jobs))
        return self.jobs[name]


def explain_no_such_job(name: str, jobs: list[str]) -> NotFound:
    return NotFound(f"there is no job '{name}'", did_you_mean(name, jobs))


def explain_no_such_task(task: Task, indices: list[int]) -> NotFound:
    known = did_you_mean("?", map(str, indices))
    return NotFound(f"job '{task.job}' has no task {task.index}", known)


def split_address(address: str) -> tuple[str, str]:
    """The host, and the port if there is one."""
    host, colon, port = address.rpartition(":")
    is_port = port.isdigit() if port.isascii() else is_unknown(port)
    return (host, port) if colon and is_port else (address, "")


def split_host_and_port(typed: str) -> tuple[str, str]:
    """Like split_address, for a host that may come without a port, as in `fe80::1`."""
    is_bare_ipv6 = typed.count(":") > 1 and not typed.startswith("[") and "/" not in typed
    return (typed, "") if is_bare_ipv6 else split_address(typed)


def make_host_key(host: str) -> str:
    """A host name as DNS compares it."""
    return host.strip("[]").lower().rstrip(".")


def is_loopback(host: str) -> bool:
    return re.fullmatch(r"localhost|127(\.\d+){3}|::1", make_host_key(host)) is not None


def is_wildcard(host: str) -> bool:
    return make_host_key(host) in ("0.0.0.0", "::")


def add_port(host: str, port: int | str) -> str:
    """The address, with brackets around an IPv6 host."""
    bracketed = f"[{host}]" if ":" in host and not host.startswith("[") else host
    return f"{bracketed}:{port}" if port != "" else bracketed
