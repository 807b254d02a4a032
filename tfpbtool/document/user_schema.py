"""The user's own message types, from a descriptor set or a .proto file."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from importlib import import_module, metadata
from pathlib import Path

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)
from google.protobuf.message import DecodeError

from tfpbtool.encoding import charset
from tfpbtool.errors import Unreadable, about, listing
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.schema.pool import Descriptor, add_nested, register_strict_twin

_IMPORT = re.compile(r"""\bimport\s+(?:(?:public|weak)\s+)?["']([^"'\n]+)["']\s*;""")
_WELL_KNOWN = re.compile(r"google/protobuf/(\w+)\.proto")


def load_types(place: str) -> list[Descriptor]:
    """The message types of a schema and of all that it imports, in a pool of their own."""
    source = Source(place)
    with about(source.name):
        is_text = source.plain_name.endswith(".proto") or _is_proto_text(source)
        files = _parse_files(_compile(source) if is_text else source.read())
        own = [name for name in files if not _WELL_KNOWN.fullmatch(name)]
        pool = _build_pool(files, own)
        if required := [
            field for name in own for field in _find_required(files[name].message_type)
        ]:
            for field in required:
                field.label = field.LABEL_OPTIONAL
            strict, pool = pool, _build_pool(files, own)
            register_strict_twin(pool, strict)
    by_file = (pool.FindFileByName(name).message_types_by_name for name in own)
    return list(add_nested(found for types in by_file for found in types.values()))


def _build_pool(
    files: dict[str, FileDescriptorProto], own: list[str]
) -> descriptor_pool.DescriptorPool:
    pool = descriptor_pool.DescriptorPool()
    for name in files:
        _add(name, files, pool, ())
    message_factory.GetMessageClassesForFiles(own, pool)  # which registers the extensions
    return pool


def _is_proto_text(source: Source) -> bool:
    """Whether the content is .proto source.

    A schema that comes through a pipe has no name to tell.
    """
    return bool(re.search(r"(?m)^\s*message\s+\w+\s*\{", charset.decode_start(source.read()) or ""))


def _parse_files(data: bytes) -> dict[str, FileDescriptorProto]:
    try:
        files = FileDescriptorSet.FromString(data).file
    except DecodeError:
        files = FileDescriptorSet().file
    if not files or not all(file.name and isinstance(file.name, str) for file in files):
        remedy = "Make one with `protoc --include_imports -o FILE`."
        raise Unreadable("this is neither a .proto file nor a descriptor set", remedy)
    return {file.name: file for file in files}


def _add(
    name: str,
    files: dict[str, FileDescriptorProto],
    pool: descriptor_pool.DescriptorPool,
    importers: tuple[str, ...],
) -> None:
    """Add a file to the pool after those that it imports."""
    try:
        pool.FindFileByName(name)
        return
    except KeyError:
        file = files.get(name) or _load_well_known(name, importers[-1])
    if name in importers:
        raise Unreadable(f"{name} imports itself")
    for imported in file.dependency:
        _add(imported, files, pool, (*importers, name))
    try:
        pool.AddSerializedFile(file.SerializeToString())
    except TypeError as error:
        raise Unreadable(f"protobuf does not accept {name}: {error}") from error


def _find_required(messages: Iterable[DescriptorProto]) -> Iterator[FieldDescriptorProto]:
    for message in messages:
        yield from _find_required(message.nested_type)
        yield from (field for field in message.field if field.label == field.LABEL_REQUIRED)


def _load_well_known(name: str, importer: str) -> FileDescriptorProto:
    """One of protobuf's own files, which a descriptor set may leave out."""
    match = _WELL_KNOWN.fullmatch(name)
    if not match:
        remedy = "Make the descriptor set with --include_imports."
        raise Unreadable(f"{importer} imports {name}, which is missing", remedy)
    module = import_module(f"google.protobuf.{match[1]}_pb2")
    return FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb)


def _compile(source: Source) -> bytes:
    """The descriptor set of a .proto file, from buf's compiler."""
    installed = metadata.distribution("buf-bin")
    program = next(file for file in installed.files or () if file.stem == "buf")
    texts = _read_with_imports(source)
    with tempfile.TemporaryDirectory() as folder:
        # buf compiles a whole folder, so it gets one that holds only what is needed.
        for name, text in texts.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text, "utf-8")
        options = ["--as-file-descriptor-set", "--exclude-source-info", "--output", "-"]
        command = [os.path.abspath(str(program.locate())), "build", *options]
        environment = {**os.environ, "BUF_CACHE_DIR": os.path.join(folder, ".cache")}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        first, *_ = done.stderr.decode(errors="replace").splitlines() or [f"exit {done.returncode}"]
        raise _explain_failure(first, texts)
    return done.stdout


def _explain_failure(complaint: str, texts: dict[str, str]) -> Unreadable:
    """The compiler's message, which does not name an import that it misses."""
    cause = f"the schema does not compile: {complaint}"
    imported = {name for text in texts.values() for name in _IMPORT.findall(text)}
    missing = sorted(name for name in imported - texts.keys() if not _WELL_KNOWN.fullmatch(name))
    if missing and "does not exist" in complaint:
        remedy = f"Run this in a folder that holds {listing(missing, 3)}, or give a descriptor set."
        return Unreadable(cause, remedy)
    return Unreadable(cause)


def _read_with_imports(source: Source) -> dict[str, str]:
    """The text of a file, and of each import found from its folder, one above, or this one."""
    own_name = f"{places.get_base_name(source.place).rpartition('.')[0] or 'schema'}.proto"
    texts = {own_name: charset.decode(source.read())}
    roots = [*Path(os.path.abspath(source.place)).parents, Path.cwd()]
    forced_type = _IMPORT.findall(texts[own_name])
    while forced_type:
        name = forced_type.pop()
        stays_inside = not (os.path.isabs(name) or ".." in Path(name).parts)
        found = next((root / name for root in roots if os.path.isfile(root / name)), None)
        if found and stays_inside and name not in texts and not _WELL_KNOWN.fullmatch(name):
            with about(str(found)):
                texts[name] = charset.decode(Source(str(found)).read())
            forced_type += _IMPORT.findall(texts[name])
    return texts
