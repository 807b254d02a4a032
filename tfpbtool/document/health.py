"""`verify` and `repair`: what is damaged in any file, and what can be saved."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from tfpbtool.detect.identify import Identity
from tfpbtool.document.loading import Overrides, detect
from tfpbtool.document.model import Document, split
from tfpbtool.encoding import table
from tfpbtool.encoding.records import Record
from tfpbtool.encoding.salvage import Damage, salvage
from tfpbtool.errors import Refused, Unreadable, about
from tfpbtool.files import layout
from tfpbtool.files.source import Source
from tfpbtool.schema.names import file_type
from tfpbtool.schema.pool import class_of


@dataclass
class Health:
    """`pieces` gives the repaired file, and fills in `records` and `damage` as it goes."""

    source: Source
    identity: Identity
    records: int = 0
    damage: list[Damage] = field(default_factory=list)

    def require_repairable(self) -> None:
        descriptor, encoding, fault = self.identity[:3]
        if fault and encoding not in table.STREAMS and not (descriptor and encoding == "binary"):
            by_hand = (
                "Name the type with --type." if encoding == "binary" else "Mend it in an editor."
            )
            raise Refused(
                f"cannot repair: {fault.cause}", fault.remedy or by_hand, self.source.name
            )

    def pieces(self) -> Iterator[bytes]:
        with about(self.source.name):
            yield from self._stream() if self.identity.encoding in table.STREAMS else self._single()

    def _stream(self) -> Iterator[bytes]:
        descriptor, encoding = self.identity.descriptor, str(self.identity.encoding)
        frame = table.framing(encoding).frame
        holds_sources = layout.holds_sources(self.source.plain_name)
        typed = descriptor and Document(self.source, descriptor, encoding).scan()
        lost = 0
        for item in typed or split(self.source, encoding):
            if isinstance(item, Damage):
                self.damage.append(item)
                lost += item.records
                continue
            record, message = (item, None) if isinstance(item, Record) else item
            holds_sources = holds_sources or _is_source_event(message)
            if holds_sources and lost:  # stack frames name a source file by its position
                yield frame(table.codec(encoding).render(_placeholder())) * lost
            lost = 0
            self.records += 1
            yield frame(record.payload)

    def _single(self) -> Iterator[bytes]:
        descriptor, fault = self.identity.descriptor, self.identity.fault
        data = self.source.read()
        if descriptor and self.identity.encoding == "binary":
            data, damage = (data, []) if self.identity.message else salvage(data, descriptor)
            self.damage += damage
        elif fault and not self.identity.candidates:
            self.damage.append(Damage(getattr(fault, "offset", 0), len(data), fault.cause))
        self.records = int(not self.damage)
        yield data


def _is_source_event(message: object) -> bool:
    return bool(getattr(getattr(message, "source_file", None), "file_path", ""))


def _placeholder() -> Any:
    return class_of(file_type("DebugEvent"))(source_file={"file_path": "<lost to damage>"})


def examine(source: Source, overrides: Overrides) -> Health:
    """Raises if the file is something else altogether, or not of the type that the user named."""
    broken = []
    try:
        identity = detect(source, overrides)
    except Unreadable as error:  # broken gzip data: go on with what comes before the break
        data = b"".join(_until_broken(source))
        source, broken = Source(source.name, data), [Damage(len(data), 0, error.cause)]
        identity = detect(source, overrides)
    fault = identity.fault
    if fault and identity.foreign and identity.encoding not in table.STREAMS and not broken:
        fault.file = source.name
        raise fault
    return Health(source, identity, damage=broken)


def _until_broken(source: Source) -> Iterator[bytes]:
    with suppress(Unreadable):
        yield from source.chunks()
