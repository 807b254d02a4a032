"""Checkpoints that TensorFlow would never write, with checksums that are right all the same."""

from pathlib import Path

import numpy as np
from fastcrc.crc32 import iscsi as crc32c

from tfpbtool.files.checksum import mask
from tfpbtool.schema.generated.tensor_bundle_pb2 import BundleEntryProto, BundleHeaderProto
from tfpbtool.schema.varints import encode_varint

MAGIC = bytes.fromhex("57fb808b247547db")


def block(pairs):
    entries = (
        b"\0" + encode_varint(len(key)) + encode_varint(len(value)) + key + value
        for key, value in pairs
    )
    return b"".join(entries) + bytes(4) + (1).to_bytes(4, "little")


def table(content, compression=0):
    """A table whose one data block has this content."""
    out = bytearray()

    def add(data, compression=0):
        handle, stored = (
            encode_varint(len(out)) + encode_varint(len(data)),
            data + bytes([compression]),
        )
        out.extend(stored + mask(crc32c(stored)).to_bytes(4, "little"))
        return handle

    directory = block([(b"\xff", add(content, compression))])
    footer = add(block([])) + add(directory)
    return bytes(out) + footer.ljust(40, b"\0") + MAGIC


def write_checkpoint(prefix, data, entries, **header):
    """`entries` gives the fields of each variable's entry. By default, each covers all the data."""
    header = BundleHeaderProto(**{"num_shards": 1, "version": {"producer": 1}, **header})
    pairs = [(b"", header.SerializeToString())]
    for name, fields in sorted(entries.items()):
        entry = {"dtype": "DT_FLOAT", "size": len(data), "crc32c": mask(crc32c(data)), **fields}
        entry["shape"] = {"dim": [{"size": size} for size in fields.get("shape", [])]}
        pairs.append((name.encode(), BundleEntryProto(**entry).SerializeToString()))
    Path(f"{prefix}.index").write_bytes(table(block(pairs)))
    Path(f"{prefix}.data-00000-of-{header.num_shards:05}").write_bytes(data)


def write_floats(prefix, values, dtype="<f4", **header):
    array = np.array(values, dtype)
    write_checkpoint(prefix, array.tobytes(), {"w": {"shape": array.shape}}, **header)
