"""Run metadata, step stats and a graph's debug info as a kind of file."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tfpbtool.document.kind import Evidence, FileType, Kind, are_words, grade

if TYPE_CHECKING:
    from collections.abc import Iterable

    from tfpbtool.document.batches import MessageBatch
    from tfpbtool.document.results import NotFinite
    from tfpbtool.schema.generated.config_pb2 import RunMetadata
    from tfpbtool.schema.generated.graph_debug_info_pb2 import GraphDebugInfo
    from tfpbtool.schema.generated.step_stats_pb2 import StepStats


def judge_step_stats(stats: StepStats) -> Evidence:
    devices = stats.dev_stats
    has_timed_nodes = any(each.device.startswith("/") and each.node_stats for each in devices)
    return grade(devices and are_words(*(each.device for each in devices)), has_timed_nodes)


def judge_run_metadata(metadata: RunMetadata) -> Evidence:
    by_stats = judge_step_stats(metadata.step_stats)
    nodes = (node for graph in metadata.partition_graphs for node in graph.node[:1])
    has_placed_nodes = any(node.op and node.device.startswith("/") for node in nodes)
    return Evidence.STRONG if has_placed_nodes else by_stats


def judge_debug_info(info: GraphDebugInfo) -> Evidence:
    has_traces = info.traces or info.traces_by_id or info.name_to_trace_id
    # In proto2 a string that is not UTF-8 parses, and comes as bytes.
    are_paths = all(isinstance(file, str) and re.search(r"[./<]", file) for file in info.files)
    return grade(info.files and are_paths and are_words(*info.files), has_traces)


class SessionKind(Kind):
    """What is left beside a graph: run metadata, step stats and debug info."""

    types = (
        FileType("StepStats", "step_stats", judge_step_stats, r".*step_?stats\.pb(txt)?"),
        FileType("RunMetadata", "config", judge_run_metadata, r".*run_?metadata\.pb(txt)?"),
        FileType("GraphDebugInfo", "graph_debug_info", judge_debug_info, r".*debug_info\.pb(txt)?"),
    )

    def find_not_finite(self, batches: Iterable[MessageBatch]) -> list[NotFinite]:
        """These hold times and names, and none of a run's values."""
        return []
