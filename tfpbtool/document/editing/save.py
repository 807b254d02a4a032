"""Taking a result to its destination: the input, -o, a copy of a folder, or standard output."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from tfpbtool.document.editing.results import Destination, EncodedFile, Outcome, StdoutContent
from tfpbtool.document.kind import Catalog
from tfpbtool.document.loading import Loader
from tfpbtool.errors import Refused, Trouble, listing
from tfpbtool.files import atomic, places
from tfpbtool.files.atomic import hold_lock
from tfpbtool.files.compression import Compression, compress
from tfpbtool.files.guard import Permissions
from tfpbtool.files.source import CHUNK_BYTES, Source

# Each lock is an open file. For the files beyond these, another edit is noticed and not waited for.
_MAX_LOCKS = 64


class OutputWriter:
    """Writes what one command makes, and keeps the account of it in `outcome`."""

    def __init__(self, catalog: Catalog, destination: Destination) -> None:
        self._catalog = catalog
        self.destination = destination
        self.outcome = Outcome()
        self._place = ""
        self._output_folder: str | None = None
        self._locked: dict[str, atomic.Version] = {}

    @property
    def is_copying_folder(self) -> bool:
        """Whether the input is a folder, and -o names a copy of it."""
        return self._output_folder is not None

    @contextmanager
    def lock_inputs(self, place: str, files: Sequence[str]) -> Iterator[None]:
        """Settle where the results of `files` go, and wait for other edits of those replaced.

        The files are `place` itself, or lie below it.
        """
        self._place = place
        self._output_folder = self._find_output_folder(files)
        replaced = [file for file in files if self._replaces(file)]
        # In one order everywhere, so that two edits cannot wait for each other.
        by_real_path = {os.path.realpath(file): file for file in replaced}
        with ExitStack() as locks:
            for real_path in sorted(by_real_path)[:_MAX_LOCKS]:
                locks.enter_context(hold_lock(by_real_path[real_path]))
            self._locked = {file: atomic.Version.of(file) for file in replaced}
            yield

    def will_replace(self, file: str) -> bool:
        """Whether the result takes the place of this input."""
        return file in self._locked

    def require_other_file(self, file: str) -> None:
        """Refuse an -o that names `file`, for a command whose output is of another kind."""
        if self._is_output(file):
            raise Refused("-o names the input, which would be lost", "Name another file.", file)

    def save(self, files: Sequence[EncodedFile]) -> None:
        """Write the edited files, or preview them, or leave them for standard output."""
        if self.destination.dry_run:
            self._preview(files)
        elif self._locked:
            self._replace(files)
        elif self._output_folder:
            edited = {file.source.place: file for file in files}
            _copy_folder(self._catalog, self._place, self._output_folder, edited)
            self.outcome.saved.append(self._output_folder)
        else:
            for file in files:
                self._send_file(file)

    def send(self, content: StdoutContent) -> None:
        """Write content that is no message to -o, or leave it for standard output."""
        self._send(content, self.destination.choose_compression(), type_name=None)

    def _replaces(self, file: str) -> bool:
        in_place = self.destination.in_place
        if in_place and self.destination.output:
            raise Trouble("-i and -o cannot be used together", "Choose one.")
        is_special = os.path.exists(file) and not os.path.isfile(file)
        if in_place and (file == "-" or places.is_url(file) or is_special):
            raise Trouble("-i needs a local file", "Use -o FILE.", file)
        is_output = self._is_output(file) or self._is_output(self._place)
        return (in_place or (is_output and os.path.isfile(file))) and not self.destination.dry_run

    def _is_output(self, place: str) -> bool:
        output = self.destination.output_path
        return output is not None and os.path.realpath(output) == os.path.realpath(place)

    def _find_output_folder(self, files: Sequence[str]) -> str | None:
        """Give the directory that -o names, if the input is one and the result is its copy."""
        place, output = self._place, self.destination.output_path
        if files == [place] or self.destination.in_place or not places.is_directory(place):
            return None
        kinds = self._catalog.kinds
        needs_folder = len(files) > 1 or any(kind.belongs_in_folder(files[0]) for kind in kinds)
        if not output:
            if needs_folder and not self.destination.dry_run:
                cause = "an edit of this directory needs -i, --dry-run or -o DIRECTORY"
                raise Refused(cause, file=place)
            return None
        if needs_folder and os.path.isfile(output):
            raise Refused("is a file, but the result is a directory", file=output)
        self._guard_if_inside(output)
        is_new_folder = not os.path.exists(output) and not os.path.splitext(output)[1]
        return output if needs_folder or is_new_folder or os.path.isdir(output) else None

    def _guard_if_inside(self, output: str) -> None:
        """Count a file in the folder that is read, such as a model's weights, as an input."""
        folder = os.path.join(os.path.abspath(self._place), "")
        is_inside = os.path.abspath(output).startswith(folder)
        if is_inside and os.path.isfile(output) and os.path.getsize(output):
            Loader(self._catalog).identify(Source(output))

    def _send_file(self, file: EncodedFile) -> None:
        chunks = file.chunks
        if self.destination.output_path is None and not isinstance(chunks, Sequence):
            chunks = _spool(chunks)
        content = StdoutContent(chunks, file.encoding.is_binary, file.preview)
        self._send(content, self.destination.choose_compression(file), file.type_name)

    def _send(
        self, content: StdoutContent, compression: Compression | None, type_name: str | None
    ) -> None:
        output = self.destination.output_path
        if output is None:
            chunks = compress(content.chunks, compression)
            is_binary = content.is_binary or compression is not None
            self.outcome.printouts.append(StdoutContent(chunks, is_binary, content.preview))
            return
        with atomic.write_together() as batch:
            batch.write(output, content.chunks, compression, holds=type_name)
        self.outcome.saved.append(output)

    def _preview(self, files: Sequence[EncodedFile]) -> None:
        for file in files:
            for _ in file.chunks:  # which refuse what a real run would
                pass
            if file.preview:
                self.outcome.previews.append(file.preview())

    def _replace(self, files: Sequence[EncodedFile]) -> None:
        changed = []
        with atomic.write_together() as batch:
            for file in files:
                source = file.source
                compression = self.destination.choose_compression(file)
                if self._output_folder and not self.destination.compression_name:
                    compression = source.compression  # -o names the folder, and not this file
                if compression != source.compression or not file.is_unchanged():
                    batch.write(source.place, file.chunks, compression, is_edit=True)
                    changed.append(source)
            for source in changed:
                atomic.require_unchanged(source.place, self._locked[source.place])
        self.outcome.saved += [source.name for source in changed]
        self.outcome.unchanged += [file.source.name for file in files if file.source not in changed]


def _spool(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Make all the content first, so that a refusal at its end comes before any output."""
    import tempfile

    spool = tempfile.SpooledTemporaryFile(2 * CHUNK_BYTES)  # noqa: SIM115
    with places.explain_errors(tempfile.gettempdir()):
        for chunk in chunks:
            spool.write(chunk)
    spool.seek(0)

    def read_back() -> Iterator[bytes]:
        with spool:
            yield from iter(lambda: spool.read(CHUNK_BYTES), b"")

    return read_back()


def _copy_folder(
    catalog: Catalog, folder: str, target: str, edited: Mapping[str, EncodedFile]
) -> None:
    """Copy `folder` to `target`, all of it or nothing. `edited` has the files that change."""
    names = places.list_files_below(folder, every_name=True)
    originals = {name: places.join(folder, name) for name in names}
    inside_target = os.path.join(os.path.realpath(target), "")
    is_target_inside = inside_target.startswith(os.path.join(os.path.realpath(folder), ""))
    for name, original in list(originals.items()):
        is_earlier_copy = is_target_inside and os.path.realpath(original).startswith(inside_target)
        is_cache = any(kind.is_cache(name) for kind in catalog.kinds)
        if original not in edited and (is_earlier_copy or is_cache or _is_lock(name)):
            del originals[name]
    _require_no_other_work(target, originals, edited)
    with atomic.write_together() as batch:
        for name, original in originals.items():
            _make_folders(batch, folder, target, name)
            copy, like = os.path.join(target, name), _read_permissions(original)
            if file := edited.get(original):
                batch.write(copy, file.chunks, file.source.compression, like=like)
            elif not os.path.exists(copy):
                batch.write(copy, Source(original).read_stored_chunks(), like=like)


def _is_lock(name: str) -> bool:
    base_name = os.path.basename(name)
    return base_name.startswith(".") and base_name.endswith(".lock")


def _require_no_other_work(
    target: str, originals: Mapping[str, str], edited: Mapping[str, EncodedFile]
) -> None:
    """Refuse a target that is neither new, nor empty, nor a whole earlier copy of the folder."""
    present = places.list_files_below(target) if os.path.isdir(target) else []
    others = [name for name in present if name not in originals]
    if present and not others and len(present) < len(originals):
        others = present
    copies = {name: os.path.join(target, name) for name in present}
    atomic.require_no_open_writer([copy for copy in copies.values() if os.path.isfile(copy)])
    others = others or [
        name
        for name, copy in copies.items()
        if not _may_be_copy(copy, originals[name], edited.get(originals[name]))
    ]
    if others:
        cause = f"the directory holds other work: {listing(others, 3)}"
        raise Refused(cause, "Name a new or empty one.", target)


def _may_be_copy(copy: str, original: str, edited: EncodedFile | None) -> bool:
    """An edited file may hold an earlier edit. The files beside it tell whose it is."""
    if edited and not edited.remake:
        return True
    # Not as a `Source`, which would make it an input that must not be replaced.
    with places.explain_errors(copy), open(copy, "rb") as file:
        present = _hash(iter(partial(file.read, CHUNK_BYTES), b""))
    if present == _hash(Source(original).read_stored_chunks()):
        return True
    if edited is None or edited.remake is None:
        return False
    return present == _hash(compress(edited.remake(), edited.source.compression))


def _hash(chunks: Iterable[bytes]) -> bytes:
    from hashlib import sha256  # here, since it is slow to import

    digest = sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.digest()


def _make_folders(batch: atomic.WriteBatch, folder: str, target: str, name: str) -> None:
    """Make the folders that lead to the file `name`, each no more open than its original."""
    batch.make_folder(target, _read_permissions(folder))
    for part in name.split("/")[:-1]:
        folder, target = places.join(folder, part), os.path.join(target, part)
        batch.make_folder(target, _read_permissions(folder))


def _read_permissions(place: str) -> Permissions | None:
    if places.is_url(place):
        return None
    with places.explain_errors(place):
        return Permissions.of(place)
