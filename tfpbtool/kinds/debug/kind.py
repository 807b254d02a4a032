"""Debugger V2 dumps and their messages as a kind of file."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from google.protobuf.message import Message

from tfpbtool.document.kind import FolderOverview, Kind, LoadDocument, Overview, PendingWrite
from tfpbtool.errors import warn
from tfpbtool.files import places
from tfpbtool.kinds.debug.types import (
    DEBUG_TYPES,
    LOST_TO_DAMAGE,
    SOURCE_FILE,
    SUFFIXES,
    DumpPart,
    is_dump_file,
    parse_dump_part,
)

if TYPE_CHECKING:
    from tfpbtool.document.document import Document


class DebugKind(Kind):
    """Debugger V2 dumps, and the messages in them."""

    types = DEBUG_TYPES
    folder_noun = "debugger dump"

    def find_files(self, folder: str) -> list[str]:
        names = filter(is_dump_file, places.list_files_below(folder))
        return [places.join(folder, name) for name in names]

    def find_missing_files(self, files: Sequence[str]) -> list[str]:
        """A lone `.metadata` or `.graphs` file under another name may be any program's."""
        parts = list(filter(None, map(parse_dump_part, map(places.show_location, files))))
        counts = Counter(part.prefix for part in parts)
        in_runs = (p for p in parts if counts[p.prefix] > 1 or is_dump_file(".".join(p)))
        prefixes = dict.fromkeys(part.prefix for part in in_runs)
        needed = (DumpPart(prefix, suffix) for prefix in prefixes for suffix in SUFFIXES)
        return [".".join(part) for part in needed if part not in parts]

    def make_overview(self, document: "Document") -> Overview | None:
        if document.descriptor.name != SOURCE_FILE.name:
            return None
        from tfpbtool.kinds.debug.sources.recorded import Excerpt, find_in_events

        (file,) = find_in_events(None, document.read_messages())
        return Overview(document, Excerpt(file, slice(None)), only_for_people=True)

    def make_folder_overview(
        self, folder: str, files: Sequence[str], load: LoadDocument
    ) -> FolderOverview:
        from tfpbtool.kinds.debug.runs import find_runs
        from tfpbtool.kinds.debug.summary import summarise

        return FolderOverview(summarise(find_runs(folder)))

    def describe_unread_values(self, document: "Document") -> str | None:
        if not document.source.plain_name.endswith((".execution", ".graph_execution_traces")):
            return None
        return "its recorded values were not looked at; `tfpbtool debug nan` judges those"

    def belongs_in_folder(self, file: str) -> bool:
        return is_dump_file(file)

    def make_placeholder(self, plain_name: str, record: Message | None) -> Message | None:
        """Stack frames name a source file by its position, and nothing else would show that an
        eager op is lost. One in the metadata stands for any record of the run."""
        from tfpbtool.schema.generated.debug_event_pb2 import DebugEvent

        part = parse_dump_part(plain_name)
        suffix = part.suffix if part else None
        recorded_path = getattr(getattr(record, "source_file", None), "file_path", "")
        if suffix in ("source_files", "metadata") or recorded_path:
            return DebugEvent(source_file={"file_path": LOST_TO_DAMAGE})
        return DebugEvent(execution={"op_type": LOST_TO_DAMAGE}) if suffix == "execution" else None

    def find_loss_log(self, file: str) -> str | None:
        """The run's metadata, since TensorFlow's reader would fail on a placeholder for a trace."""
        part = parse_dump_part(file)
        if part is None or places.is_url(file):
            return None
        suffixes = ("metadata", "metadata.gz", "METADATA", "METADATA.GZ")
        return next(filter(places.exists, (f"{part.prefix}.{each}" for each in suffixes)), None)

    def check_write(self, write: PendingWrite) -> None:
        if is_dump_file(write.document.source.plain_name):
            write.require_same_encoding()

    def check_repair(self, document: "Document") -> None:
        if document.is_stream:
            warn(
                "what was dropped stays lost, so the dump can no longer show that its run was clean"
            )
