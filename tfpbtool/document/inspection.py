"""Reading all of a file to find its damage, and what can be saved."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from google.protobuf.message import Message

from tfpbtool.document.detection.result import Detection
from tfpbtool.document.document import split_records
from tfpbtool.document.kind import Catalog
from tfpbtool.document.loading import Loader
from tfpbtool.encoding.binary.codec import salvage
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.encodings import BINARY, TFRECORD
from tfpbtool.encoding.json.literal import BadSyntax
from tfpbtool.encoding.records.framing import Record, describe_break, fill_gaps, number_records
from tfpbtool.errors import Unreadable, about
from tfpbtool.files.compression import Break
from tfpbtool.files.source import Source


@dataclass
class Inspection:
    """A reading of a whole file that finds its damage, and what can be saved.

    `iter_intact_pieces` gives the repaired file, and fills in the counts and `damage` as it goes.

    `source` is what can be read of the file `stored`, whose compressed data may be broken.
    """

    catalog: Catalog
    stored: Source
    source: Source
    detection: Detection
    records: int = 0
    saved_bytes: int = 0
    damage: list[Damage] = field(default_factory=list)
    has_placeholder: bool = False  # one of the pieces stands for a lost record
    ends_in_placeholder: bool = False  # it is to get one more, for what another file has lost

    @property
    def has_lost_records(self) -> bool:
        return any(damage.rescued is None for damage in self.damage)

    def iter_intact_pieces(self) -> Iterator[bytes]:
        with about(self.source.name):
            yield from (
                self._salvage_stream()
                if self.detection.encoding.is_stream
                else self._salvage_single()
            )

    def restart(self) -> "Inspection":
        """One that has read nothing yet, for a second pass."""
        return replace(self, records=0, saved_bytes=0, damage=[])

    def _salvage_stream(self) -> Iterator[bytes]:
        encoding = self.detection.encoding
        frame = encoding.framing.frame

        def placeholder(after_gap: tuple[bytes, Message | None]) -> tuple[bytes, None] | None:
            found = self.catalog.make_placeholder(self.source.plain_name, after_gap[1])
            self.has_placeholder |= found is not None
            return None if found is None else (encoding.make_codec().render(found), None)

        known_damage = 0
        for payload, _ in fill_gaps(number_records(self._count_records()), placeholder):
            known_damage = len(self.damage)
            self.saved_bytes += len(piece := frame(payload))
            yield piece
        has_lost_end = any(damage.rescued is None for damage in self.damage[known_damage:])
        if (has_lost_end or self.ends_in_placeholder) and (last := placeholder((b"", None))):
            yield frame(last[0])

    def _count_records(self) -> Iterator[tuple[bytes, Message | None] | Damage]:
        """Each payload, with its message if the type is known."""
        document = self.detection.document
        items = document.scan() if document else split_records(self.source, self.detection.encoding)
        for item in items:
            if isinstance(item, Damage) and item.payload is not None:
                item = Record(item.offset, item.length, item.payload)
            if isinstance(item, Damage):
                self.damage.append(item)
                yield item if item.rescued is None else (item.rescued, None)
                continue
            self.records += 1
            record, message = (item, None) if isinstance(item, Record) else item
            yield record.payload, message

    def _salvage_single(self) -> Iterator[bytes]:
        document, fault = self.detection.document, self.detection.fault
        data = self.source.read()
        if document and document.encoding == BINARY:
            if document.parsed is None:
                data, damage = salvage(data, document.descriptor)
                self.damage += damage
        elif fault and not self.detection.candidates:
            offset = fault.character if isinstance(fault, BadSyntax) else fault.offset
            self.damage.append(Damage(offset or 0, len(data), fault.cause))
        self.records = 0 if self.damage else 1
        self.saved_bytes = len(data)
        yield data


def inspect(loader: Loader, source: Source) -> Inspection:
    """The finished inspection. Raises if the file is something else, or of another --type."""
    stored = source
    broken: list[Damage] = []
    try:
        detection = loader.identify(source)
    except Unreadable:  # broken compressed data: go on with what comes before the break
        data, broken = _read_to_break(source)
        if not broken:
            raise
        source = Source(source.place, data)
        detection = loader.identify(source)
        if (known := detection.document) and known.is_stream:  # which can read on after a break
            source, broken = stored, []
            known.source = stored
    # Only checksums can vouch for records that are not understood.
    is_judged = not detection.is_foreign or (
        detection.encoding == TFRECORD and not loader.forced_type
    )
    if detection.fault and not is_judged and not broken:
        with about(source.name):
            raise detection.fault
    inspection = Inspection(loader.catalog, stored, source, detection, damage=broken)
    deque(inspection.iter_intact_pieces(), maxlen=0)
    if detection.encoding == TFRECORD:
        inspection.damage += find_early_stop(source)
    return inspection


def find_early_stop(source: Source) -> list[Damage]:
    """Give the place at which TensorFlow would stop in a file that has been read to its end."""
    stop = source.early_stop
    return [Damage(stop.offset, 0, stop.cause, records=0)] if stop else []


def _read_to_break(source: Source) -> tuple[bytes, list[Damage]]:
    """Give the content before the first break in compressed data, and the damage there."""
    content = bytearray()
    chunks = source.read_chunks_and_breaks()
    for chunk in chunks:
        if isinstance(chunk, Break):
            damage = describe_break(chunk, len(content))
            may_hide_data = damage.may_hide_data or next(chunks, None) is not None
            return bytes(content), [damage._replace(may_hide_data=may_hide_data)]
        content += chunk
    return bytes(content), []
