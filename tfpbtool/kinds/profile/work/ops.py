"""The work by op, kernel or layer, with each piece counted once."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from tfpbtool.encoding.binary.columns import Ints
from tfpbtool.kinds.profile.listing import Codes, count_occurrences, encode_column, sum_by
from tfpbtool.kinds.profile.resources import Resource
from tfpbtool.kinds.profile.work import vocabulary as words
from tfpbtool.kinds.profile.work.devices import Device, Work
from tfpbtool.kinds.profile.work.host import Host
from tfpbtool.kinds.profile.work.tracks import Spans, Track

NO_LAYER = "(no layer)"

_TELLING_SHARE = 0.05  # where no op takes as much, the kernels that they share say more
_OFTEN_OPTIMISED_AWAY = {"BiasAdd", "Cast", "Conv2D", "MatMul"}
_TRANSFORM = re.compile(r"(?:jvp|transpose|vmap|checkpoint|remat\w*)\((.*)\)")
_PLUMBING = re.compile(
    r"(p?jit|pmap|xla_pmap|shard_map)\(.*|gradient_tape|gradients(_\d+)?|replica_\d+|\w+_grad"
    r"|(Stateful)?PartitionedCall(_\d+)?|while(_\d+)?|body|closed_call|checkpoint|shard_map|_\d+"
    r"|rematted_computation|.*->.*|"
)

Grouping = Literal["op", "kernel", "layer"]

# Where a kernel's op is named, the best first.
_OP_STATS = ("level 0", "annotation", "name", "tf_op", "hlo_op")


def find_layers(paths: Collection[str]) -> dict[str, str]:
    """By path, which is like `gradient_tape/dense/MatMul:MatMul` or `jit(f)/jvp(a)/dot`."""
    ops = {path: words.TF_OP.search(path) for path in paths}
    types = {found[2] for found in ops.values() if found} | _OFTEN_OPTIMISED_AWAY
    return {path: _find_layer(found[1] if found else path, types) for path, found in ops.items()}


def _find_layer(path: str, op_types: set[str]) -> str:
    scopes = []
    for scope in re.split(r"/(?![^(]*\))", path)[:-1]:
        while inner := _TRANSFORM.fullmatch(scope):
            scope = inner[1]
        if not _PLUMBING.fullmatch(scope):
            scopes.append(scope)
    # TensorFlow names a gradient or a read after the op that it serves, which is no layer.
    while scopes and re.sub(r"_\d+$", "", scopes[-1]) in op_types:
        scopes.pop()
    return "/".join(scopes) or NO_LAYER


class OpTime(NamedTuple):
    """The time of one op, kernel or layer."""

    name: str
    count: int  # type: ignore[assignment]
    total_ps: int
    mean_ps: int
    share: float


class Ops(NamedTuple):
    """What `profile ops` prints.

    `notes` say what the profile cannot tell.
    """

    ops: list[OpTime]
    grouping: Grouping
    limit: int | None
    notes: list[str]


class _WorkPiece(NamedTuple):
    """What some work is called. `path` is its op with the scopes around it."""

    kernel: str
    op: str
    path: str
    is_in_graph: bool = False


def rank_ops_of_hosts(
    hosts: Sequence[Host],
    chosen: Collection[Resource] | None,
    grouping: Grouping,
    limit: int | None,
) -> Ops:
    """The work of the devices that ran the model, or else of those with `chosen` resources."""
    devices = []
    for host in hosts:
        cpus = [host.cpu] if host.cpu else []
        if chosen is None:
            devices += host.devices or ([] if host.lacks_its_accelerator else cpus)
        else:
            devices += [d for d in host.accelerators + cpus if d.tracks[0].resource in chosen]
    return rank_ops(dict.fromkeys(devices), grouping, limit)


def rank_ops(
    windows: Mapping[Device, Spans | None], grouping: Grouping = "op", limit: int | None = None
) -> Ops:
    """The work of each device that lies in its window, or with no window, all of it."""
    counts: Counter[_WorkPiece] = Counter()
    times: Counter[_WorkPiece] = Counter()
    for device, window in windows.items():
        for work in device.work:
            for piece, count, time in _sum_pieces(work, window, grouping):
                counts[piece] += count
                times[piece] += time
    if grouping == "layer":
        layers = find_layers({piece.path for piece in counts})
        names = {piece: layers[piece.path] for piece in counts}
    else:
        names = {piece: piece.op if grouping == "op" else piece.kernel for piece in counts}
    sums = {name: [0, 0] for name in names.values()}
    for piece, name in names.items():
        sums[name][0] += counts[piece]
        sums[name][1] += times[piece]
    whole = times.total() or 1
    found = [
        OpTime(name, n, time, time // (n or 1), time / whole) for name, (n, time) in sums.items()
    ]
    found.sort(key=lambda op: (-op.total_ps, op.name))
    return Ops(found, grouping, limit, _list_notes(names))


def rank_telling_ops(windows: Mapping[Device, Spans | None]) -> Ops:
    """The work by op, or by kernel where no op stands out."""
    ops = rank_ops(windows)
    return rank_ops(windows, "kernel") if ops.ops and ops.ops[0].share < _TELLING_SHARE else ops


def _list_notes(names: dict[_WorkPiece, str]) -> list[str]:
    if not names:
        return ["No kernels or ops were recorded; `tfpbtool profile top` ranks what was."]
    if any(piece.is_in_graph for piece in names):
        return [
            "Kernels in a CUDA graph have no op or layer. To get those, record with "
            "XLA_FLAGS=--xla_gpu_enable_command_buffer= (an empty value)."
        ]
    if set(names.values()) == {NO_LAYER}:
        return ["The ops of this profile are recorded without their scopes, so it has no layers."]
    return []


def _sum_pieces(
    work: Work, window: Spans | None, grouping: Grouping
) -> Iterator[tuple[_WorkPiece, int, int]]:
    """Each piece with its count and time."""
    track, positions = work.track, work.find_positions()
    if window and not track.aggregates:
        starts, ends = track.starts[positions], track.ends[positions]
        positions = positions[window.meets(starts, ends)]
    durations = work.measure_times(positions)
    if track.resource.accelerator == "GPU" and grouping != "kernel":
        pieces, codes = _name_kernel_pieces(track, positions)
    else:
        kinds, codes = encode_column(track.codes[positions])
        pieces = [_name_piece(track, kind) for kind in kinds]
    aggregates = {
        int(np.searchsorted(positions, n)): number
        for n, number in track.aggregates.items()
        if track.codes[n] in work.natures
    }
    columns = (
        count_occurrences(codes, len(pieces), aggregates),
        sum_by(codes, len(pieces), durations),
    )
    return zip(pieces, *columns, strict=True)


def _name_piece(track: Track, code: int) -> _WorkPiece:
    name, display = track.labels[code]
    if track.resource.accelerator == "TPU":
        op = display or re.sub(r"(?s)^%(\S+) = .*", r"\1", name)
        return _WorkPiece(name, op, track.first_stats[code].get("tf_op", "").rstrip(":"))
    return _WorkPiece(name, words.EAGER_OP.sub(r"\1", name), name)


def _name_kernel_pieces(track: Track, positions: Ints) -> tuple[list[_WorkPiece], Codes]:
    """One kernel serves many ops, so each launch is asked for its own."""
    ops = np.full(len(positions), "", object)
    for stat in _OP_STATS:
        unnamed = np.flatnonzero(ops == "")
        texts = track.resource.read_stat(stat, positions[unnamed])
        if any(texts):
            ops[unnamed] = ["" if text.startswith("XlaModule") else text for text in texts]
    known: dict[tuple[int, str], int] = {}
    pairs = zip(track.codes[positions].tolist(), ops.tolist(), strict=True)
    codes = np.array([known.setdefault(pair, len(known)) for pair in pairs], np.int32)
    pieces = []
    for code, op in known:
        kernel = track.labels[code].name
        if words.CUDA_GRAPH.search(op):
            pieces.append(_WorkPiece(kernel, kernel, "", is_in_graph=True))
        else:
            pieces.append(_WorkPiece(kernel, op or kernel, op))
    return pieces, codes
