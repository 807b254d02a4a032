"""A variable's values in row order, however it is sliced and whatever its byte order."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tfpbtool.errors import Unreadable
from tfpbtool.kinds.checkpoint.index import StoredPiece, Variable
from tfpbtool.kinds.checkpoint.shards import Shards
from tfpbtool.kinds.weights.inventory import Weight
from tfpbtool.schema.dtypes import get_item_bytes
from tfpbtool.schema.varints import encode_varint

if TYPE_CHECKING:
    from tfpbtool.schema.tensors import Array


def describe_gap(variable: Variable) -> str:
    return f"the slices of '{variable.name}' do not make up the whole of it"


class VariableReader:
    """Reads the weights of one checkpoint from its shards."""

    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        self._variables = {variable.name: variable for variable in shards.index.variables}

    def read_chunks(self, weight: Weight) -> Iterator[bytes]:
        """Only strings, and a variable that is sliced across its rows, are held in memory."""
        variable = self._get_variable(weight)
        is_numeric = get_item_bytes(variable.dtype) is not None
        if variable.dtype == "string":
            yield from (encode_varint(len(text)) + text for text in self._assemble(weight).flat)
        elif is_numeric and any(piece.shape[1:] != variable.shape[1:] for piece in variable.pieces):
            yield self._assemble(weight).tobytes()
        else:
            for piece in variable.pieces:
                yield from self._read_little_endian(variable, piece)

    def _assemble(self, weight: Weight) -> "Array":
        """All slices as one array of strings, or of the bytes of each number."""
        import numpy as np

        variable = self._get_variable(weight)
        parts = [self._read_piece(variable, piece) for piece in variable.pieces]
        whole = np.zeros(variable.shape, parts[0].dtype)
        for piece, part in zip(variable.pieces, parts, strict=True):
            axes = zip(piece.corner, piece.shape, strict=True)
            region = tuple(slice(start, start + size) for start, size in axes)
            whole[region or ...] = part.reshape(piece.shape)
        return whole

    def _get_variable(self, weight: Weight) -> Variable:
        variable = self._variables[weight.key]
        if variable.has_gap:
            raise Unreadable(describe_gap(variable), file=self._shards.index.file)
        return variable

    def _read_piece(self, variable: Variable, piece: StoredPiece) -> "Array":
        import numpy as np

        if variable.dtype == "string":
            return np.array(self._shards.read_strings(variable, piece), object)
        content = b"".join(self._read_little_endian(variable, piece))
        return np.frombuffer(content, f"V{get_item_bytes(variable.dtype)}")

    def _read_little_endian(self, variable: Variable, piece: StoredPiece) -> Iterator[bytes]:
        chunks = self._shards.read_chunks(variable, piece)
        width = get_item_bytes(variable.dtype)
        if width is None or self._shards.index.byte_order == "little":
            return chunks
        import numpy as np

        number = f"u{width // 2 if variable.dtype.startswith('complex') else width}"
        return (np.frombuffer(chunk, number).byteswap().tobytes() for chunk in chunks)
