"""What is wrong with a single address."""

import re

from tfpbtool.cluster.model import split_address

_SOUND = re.compile(r"(?:[\w.-]+|\[[\w:.%]+\]):(?:[1-9][0-9]{0,3}|[1-5][0-9]{4})")


def fault_of(address: str, alone: bool) -> str | None:
    """The code of the first rule that the address breaks. `alone`: it is the only task."""
    if _SOUND.fullmatch(address) or address.startswith("/bns/"):
        return None
    host, port = split_address(address)
    number = int(port.lstrip("0")[:10] or 0)
    faults = {
        "address-whitespace": re.search(r"\s", address),
        "address-scheme": "://" in address,
        "comma-in-address": "," in address,
        "user-in-address": "@" in address,
        "missing-port": not port,
        "empty-host": not host,
        "port-range": number > 65535,
        "port-zero": number == 0 and not alone,
        "unbracketed-ipv6": ":" in host and not (host.startswith("[") and host.endswith("]")),
    }
    return next((code for code, applies in faults.items() if applies), None)
