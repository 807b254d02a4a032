"""A cluster's addresses, what is wrong with one, and proxies that would capture the traffic."""

import ipaddress
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from tfpbtool.errors import about, listing
from tfpbtool.kinds.cluster.cluster import (
    Cluster,
    has_unknown,
    make_host_key,
    split_address,
    split_known_parts,
)

_BYTE = r"(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])"
_SOUND = (
    rf"(?:[A-Za-z][\w-]*(?:\.[\w-]+)*|(?:{_BYTE}\.){{3}}{_BYTE})"
    r":(?:[1-9][0-9]{0,3}|[1-5][0-9]{4})"
)
# What an unknown part of an address might turn out to be.
_GUESSES = ("1", "h", "", "::1", "h:1", ":1")


def find_fault(address: str, alone: bool) -> str | None:
    """The code of the first rule that the address breaks. `alone`: it is the only task."""
    if re.fullmatch(_SOUND, address) or address.startswith("/bns/"):
        return None
    if has_unknown(address):
        return _find_certain_fault(address, alone)
    host, port = split_address(address)
    number = int(port.lstrip("0")[:10] or 0)
    faults = {
        "address-whitespace": re.search(r"\s", address),
        "address-scheme": "://" in address,
        "comma-in-address": "," in address,
        "user-in-address": "@" in address,
        "missing-port": not port or (_is_ipv6(address) and not _is_ipv6(host)),
        "empty-host": not host,
        "port-range": number > 65535,
        "port-zero": number == 0 and not alone,
        "unbracketed-ipv6": _is_ipv6(host),
        "bad-host": not _is_host(host),
    }
    return next((code for code, applies in faults.items() if applies), None)


def _find_certain_fault(address: str, alone: bool) -> str | None:
    """The fault of an address that is wrong whatever the run puts in its unknown parts."""
    *head, tail = split_known_parts(address)
    faults = [
        find_fault(inner.join(head) + last + tail, alone)
        for inner, last in product(_GUESSES, repeat=2)
    ]
    return faults[0] if all(faults) else None


def _is_ipv6(host: str) -> bool:
    return ":" in host and _is_host(f"[{host}]")


def _is_host(host: str) -> bool:
    try:
        if host.startswith("[") and host.endswith("]"):
            ipaddress.IPv6Address(host[1:-1])
        elif re.fullmatch(r"[0-9]+(\.[0-9]+){3,}", host):
            ipaddress.IPv4Address(re.sub(r"\b0+(?=[0-9])", "", host))
        else:
            return re.fullmatch(r"[\w-]+(\.[\w-]+)*\.?", host) is not None
    except ValueError:
        return False
    return True


class Addresses(NamedTuple):
    """The addresses that `cluster addresses` prints."""

    addresses: list[str]


def list_addresses(cluster: Cluster, job: str | None) -> Addresses:
    """The addresses of one job, or of all, in rank order."""
    with about(cluster.name):
        jobs = cluster.jobs.values() if job is None else [cluster.get_job(job)]
    return Addresses([address for tasks in jobs for address in tasks.values()])


def list_proxy_warnings(cluster: Cluster, environment: Mapping[str, str]) -> Iterator[str]:
    """gRPC reads only the lower-case variables, and proxies loopback traffic too."""
    proxy = _find_proxy_variable(environment)
    if proxy is None:
        return
    exemptions = "no_grpc_proxy" if "no_grpc_proxy" in environment else "no_proxy"
    entries = [entry.strip() for entry in environment.get(exemptions, "").split(",") if entry]
    hosts = dict.fromkeys(
        make_host_key(split_address(address)[0]) for _, address in cluster.iter_tasks()
    )
    suffixes = {entry.lower() for entry in entries}
    subnets = [entry for entry in entries if "/" in entry]
    captured = [host for host in hosts if not _is_exempt(host, suffixes, subnets)]
    if captured:
        upper = " (NO_PROXY in upper case does not count)" if "NO_PROXY" in environment else ""
        yield (
            f"gRPC would send traffic for {listing(captured, 3)} through ${proxy}, and start-up "
            f"may hang. Add the hosts to {exemptions}{upper}."
        )


def _find_proxy_variable(environment: Mapping[str, str]) -> str | None:
    """The first that is set decides, even when it is empty, and only an http:// URL is used."""
    for name in ("grpc_proxy", "https_proxy", "http_proxy"):
        if name in environment:
            return name if re.match(r"http://[^/]", environment[name]) else None
    return None


def _is_exempt(host: str, suffixes: set[str], subnets: list[str]) -> bool:
    """An entry matches the end of a host, with no wildcards, or is a subnet."""
    if any(host[start:] in suffixes for start in range(len(host) + 1)):
        return True
    for subnet in subnets:
        with suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(subnet, strict=False):
                return True
    return False
