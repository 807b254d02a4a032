"""Rules about addresses."""

import re
from collections.abc import Callable, Iterator

from tfpbtool.kinds.cluster.cluster import (
    Task,
    has_unknown,
    is_loopback,
    is_wildcard,
    split_address,
)
from tfpbtool.kinds.cluster.rules.rule import (
    E,
    Hits,
    Rule,
    Severity,
    Subject,
    W,
)

_SERVERS_RAISE = "Every server raises InvalidArgumentError"
_GLUED = r"[^:]:[0-9]{2,}[^:].*:[0-9]+$"


def _make_address_rule(code: str, severity: Severity, fault: str, effect: str, fix: str) -> Rule:
    def describe(address: str) -> str:
        if code == "bad-host" and re.search(_GLUED, address):
            return f"'{address}' looks like two addresses, which need a comma between them"
        return f"'{address}' {fault}"

    def find(subject: Subject) -> Hits:
        faults = subject.address_faults
        return [(str(task), describe(address)) for c, task, address in faults if c == code]

    return Rule(code, (severity, severity, severity), f"An address {fault}", effect, fix, find)


def _find_duplicate_addresses(subject: Subject) -> Iterator[tuple[str, str]]:
    keys = _make_comparable(subject.addresses)
    if len(set(keys)) == len(keys):
        return
    tasks = (Task(job, index) for job, indices in subject.jobs.items() for index in indices)
    owners: dict[str, Task] = {}
    for task, address, key in zip(tasks, subject.addresses, keys, strict=True):
        owner = owners.setdefault(key, task)
        if owner != task and not has_unknown(address):
            yield str(task), f"'{address}' is also the address of {owner}"


def _make_comparable(addresses: list[str]) -> list[str]:
    """In lower case, and with one name for this machine."""
    aliases = ("127.0.0.1:", "[::1]:")
    return [
        "localhost:" + address.rpartition(":")[2]
        if address.startswith(aliases)
        else address.lower()
        for address in addresses
    ]


def _find_beside_remote_hosts(
    is_local: Callable[[str], bool], what: str
) -> Callable[[Subject], Hits]:
    def find(subject: Subject) -> Hits:
        if not re.search(r"localhost|127\.|::|0\.0\.0\.0", "\n".join(subject.addresses).lower()):
            return []
        tasks = [(task, a, split_address(a)[0]) for task, a in subject.cluster.iter_tasks()]
        if not any(_is_remote(host) for _, _, host in tasks):
            return []
        local = [(task, address) for task, address, host in tasks if is_local(host)]
        return [
            (str(task), f"'{address}' is {what}, unlike other hosts") for task, address in local
        ]

    return find


def _is_remote(host: str) -> bool:
    return bool(host) and not (has_unknown(host) or is_loopback(host) or is_wildcard(host))


RULES = [
    Rule(
        "duplicate-address",
        (E, E, E),
        "Two tasks share an address; localhost, 127.0.0.1 and [::1] are one host",
        "One task cannot bind the port, and the other hangs",
        "Give each task its own host or port.",
        _find_duplicate_addresses,
    ),
    _make_address_rule(
        "address-whitespace",
        E,
        "contains whitespace",
        "The server starts, but its peers cannot connect or hang",
        "Remove the whitespace.",
    ),
    _make_address_rule(
        "address-scheme", E, "starts with a scheme", _SERVERS_RAISE, "Write only host:port."
    ),
    _make_address_rule(
        "comma-in-address",
        W,
        "contains a comma",
        "TensorFlow counts it as a single task",
        "Make each address its own string.",
    ),
    _make_address_rule(
        "user-in-address",
        E,
        "contains a user name",
        "Peers probably cannot resolve the host",
        "Remove everything up to the @.",
    ),
    _make_address_rule(
        "missing-port", E, "has no port", _SERVERS_RAISE, "Add one, as in host:2222."
    ),
    _make_address_rule(
        "empty-host",
        E,
        "has no host",
        "Peers probably have nothing to dial",
        "Put the host's name before the port.",
    ),
    _make_address_rule(
        "port-range",
        E,
        "has a port above 65535",
        "TensorFlow takes the port modulo 65536 without a word",
        "Use a port from 1 to 65535.",
    ),
    _make_address_rule(
        "port-zero",
        E,
        "has port 0, and there are other tasks",
        "Peers dial port 0 and raise UnavailableError",
        "Choose a fixed port.",
    ),
    _make_address_rule(
        "unbracketed-ipv6",
        W,
        "has an IPv6 host without brackets",
        "Peers may read the port as part of the host",
        "Write it like [2001:db8::1]:2222.",
    ),
    _make_address_rule(
        "bad-host",
        E,
        "has a host that is no name or IP address",
        "Peers probably cannot resolve it",
        "Write out the host. A shell expands no $NAME inside single quotes.",
    ),
    Rule(
        "wildcard-host",
        (W, W, W),
        "A host is 0.0.0.0 or [::], and others are remote",
        "Tasks on other machines probably dial themselves",
        "Use a name that every machine resolves to that host.",
        _find_beside_remote_hosts(is_wildcard, "a wildcard"),
    ),
    Rule(
        "mixed-loopback",
        (W, W, W),
        "Some hosts are loopback and others are not",
        "Tasks on other machines probably dial themselves",
        "Use a name that every machine resolves to that host.",
        _find_beside_remote_hosts(is_loopback, "loopback"),
    ),
]
