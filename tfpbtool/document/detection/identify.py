"""The order in which a file's type is sought: the user's orders, its header, then its content."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tfpbtool.document.detection import lookalikes
from tfpbtool.document.detection.contest import Contest
from tfpbtool.document.detection.identity import (
    Identity,
    as_wanted,
    identity_of_ambiguous,
    identity_of_empty,
    identity_of_lookalike,
)
from tfpbtool.document.detection.readings import Reader
from tfpbtool.document.detection.sample import Sample
from tfpbtool.document.kind import Lookalike
from tfpbtool.document.orders import Orders
from tfpbtool.encoding.encodings import GENERAL_ENCODINGS, TEXT
from tfpbtool.errors import Trouble
from tfpbtool.files.source import Source
from tfpbtool.schema.reflect import value_field

_HEADER = r"(?:\s*#[^\n]*\n)*?\s*#\s*proto-message:[ \t]*([\w.]+)"


def identify(source: Source, orders: Orders, expected: Sequence[str] = ()) -> Identity:
    """The file's type and encoding. `expected` are the types that the command works on."""
    sample, catalog, wanted = Sample(source), orders.catalog, orders.wanted
    named = [found for found in catalog.types.values() if found.is_named_by(source.plain_name)]
    if not sample.head:
        identity = identity_of_empty(source, catalog, named, wanted, orders.encoding)
    else:
        identity = _by_orders(sample, orders) or _by_content(sample, orders, expected)
    if document := identity.document:
        is_named_so = len(named) == 1 and named[0].descriptor == document.descriptor
        document.is_type_stated = is_named_so or wanted is not None
    return identity


def _by_orders(sample: Sample, orders: Orders) -> Identity | None:
    """--type with --from wins, wherever something can be read that way."""
    if orders.wanted is None or orders.encoding not in GENERAL_ENCODINGS:
        return None
    reader = Reader(sample, orders.catalog, [orders.wanted])
    document = reader.read_as_ordered(orders.wanted, orders.encoding)
    return Identity(document, document.encoding) if document else None


def _by_content(sample: Sample, orders: Orders, expected: Sequence[str]) -> Identity:
    text = sample.text or ""
    header = re.match(_HEADER, text) if "proto-message" in text else None
    if header and not orders.wanted and orders.encoding in (None, TEXT):
        return _by_header(sample, orders, header[1])
    is_ordered = orders.wanted and orders.encoding
    lookalike = None if is_ordered else lookalikes.by_first_bytes(sample, orders.catalog)
    if lookalike:
        identity = identity_of_lookalike(lookalike)
    else:
        identity = Contest(sample, orders, expected).decide()
    if orders.wanted:
        is_users = orders.wanted in orders.user_types
        return (is_users and _by_user_types(sample, orders)) or as_wanted(identity, orders.wanted)
    if orders.user_types and not expected:
        return _by_user_types(sample, orders, identity) or identity
    return identity


def _by_header(sample: Sample, orders: Orders, name: str) -> Identity:
    """Text that names its own type."""
    # Inside Google, TensorFlow's types have longer packages.
    name = re.sub(r"^.*\btensorflow\.", "tensorflow.", name)
    try:
        descriptor = orders.find_type(name)
    except Trouble:
        what = f"a {name} by its header, which is not a known type"
        return identity_of_lookalike(Lookalike(b"", TEXT, what, "Give its schema with --schema."))
    stated = replace(orders, wanted=descriptor, encoding=TEXT)
    return _by_orders(sample, stated) or as_wanted(Contest(sample, stated).decide(), descriptor)


def _by_user_types(
    sample: Sample, orders: Orders, otherwise: Identity | None = None
) -> Identity | None:
    """A type of the user's that fits, which goes before any of ours."""
    types = [orders.wanted] if orders.wanted else orders.user_types
    if otherwise and (ours := otherwise.document):
        types = [found for found in types if found.full_name == ours.descriptor.full_name] or types
    reader = Reader(sample, orders.catalog, types)
    for encoding in [orders.encoding] if orders.encoding else sample.likely_encodings():
        tried = (reader.read(found, encoding) for found in types)
        readings = [reading for reading in tried if reading and reading.evidence]
        whole = [reading for reading in readings if reading.is_clean and not reading.fault]
        if not whole and not (otherwise and otherwise.document):
            whole = readings
        parts = {value_field(field).message_type for found in types for field in found.fields}
        outermost = [reading for reading in whole if reading.document.descriptor not in parts]
        best = outermost or whole
        if len(best) == 1:
            return Identity.of(best[0])
        if best:
            names = [reading.document.descriptor.full_name for reading in best]
            return identity_of_ambiguous(names, encoding)
    return None
