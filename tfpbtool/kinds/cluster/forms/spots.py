"""Where the jobs, addresses and task of a cluster are in its text."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from tfpbtool.encoding.text import spans
from tfpbtool.kinds.cluster.forms.literal import WrappedLiteral
from tfpbtool.kinds.cluster.forms.shapes import is_tf_config

# The index of a character, by what a finding has as its `where`.
Spots = dict[str, int]
_TOKEN = rf"#[^\n]*|[rRuU]?(?:{spans.OPEN_STRING})|[\w.+-]+|\S"


class Spot(NamedTuple):
    """The first token of the value to which the keys and indices of `path` lead."""

    path: tuple[object, ...]
    start: int
    end: int


def find_literal_spots(text: str) -> Iterator[Spot]:
    """Each value of a JSON or Python literal that is known to parse."""
    path: list[object] = []  # None where an object's key comes next
    in_object: list[bool] = []
    for token in re.finditer(_TOKEN, text):
        word = token[0]
        if word[0] in "#:" or (word in ",}])" and not path):
            continue
        if word in "}])":
            path.pop()
            in_object.pop()
        elif word == ",":
            path[-1] = None if in_object[-1] else int(str(path[-1])) + 1
        elif path and path[-1] is None and word not in "{[(":
            path[-1] = word.strip("\"'")
        else:
            yield Spot(tuple(path), *token.span())
            if word in "{[(":
                path.append(None if word == "{" else 0)
                in_object.append(word == "{")


def find_spots_in_literal(literal: WrappedLiteral) -> Spots:
    """Find where each part of the cluster is written.

    For a TF_CONFIG or a dict of jobs. Of a key that is there twice, the last counts.
    """
    jobs = ("cluster",) if is_tf_config(literal.value) else ()
    spots = {}
    for path, index, _ in find_literal_spots(literal.text):
        start = literal.find_outer_index(index)
        if path[: len(jobs)] == jobs and len(path) > len(jobs):
            spots[":".join(map(str, path[len(jobs) :]))] = start
        elif len(path) == 1:
            spots[str(path[0])] = start
    return spots


def find_spots_in_proto3(text: str) -> Spots:
    """Find where each part of the cluster is written in a message as JSON."""
    found = list(find_literal_spots(text))
    spots = {}
    names = {}
    for path, start, end in found:
        if path[-3:-2] == ("job",) and path[-1] == "name" and text[start] == '"':
            names[path[:-1]] = json.loads(text[start:end])
            spots[names[path[:-1]]] = start
        elif len(path) == 1 and str(path[0]) in _SERVER_FIELDS:
            spots[_SERVER_FIELDS[str(path[0])]] = start
    for path, start, _ in found:
        if path[:-2] in names and path[-2] == "tasks":
            spots[f"{names[path[:-2]]}:{path[-1]}"] = start
    return spots


_SERVER_FIELDS = {
    "job_name": "task",
    "jobName": "task",
    "protocol": "rpc_layer",
    "default_session_config": "device_filters",
    "defaultSessionConfig": "device_filters",
}


def find_spots_in_text_format(text: str) -> Spots:
    top = spans.read_entries(text)
    spots = {
        _SERVER_FIELDS[entry.name]: entry.start for entry in top if entry.name in _SERVER_FIELDS
    }
    clusters = [top, *_find_messages(top, "cluster"), *_find_messages(top, "cluster_def")]
    for job in (job for cluster in clusters for job in _find_messages(cluster, "job")):
        name, start = _find_scalar(text, job, "name")
        spots[name] = start
        for task in _find_messages(job, "tasks"):
            index = _find_scalar(text, task, "key")[0] or "0"
            spots[f"{name}:{index}"] = _find_scalar(text, task, "value")[1] or start
    return spots


def _find_messages(entries: list[spans.Entry], name: str) -> list[list[spans.Entry]]:
    named = (entry for entry in entries if entry.name == name)
    return [each.children or [] for entry in named for each in entry.elements or [entry]]


def _find_scalar(text: str, entries: list[spans.Entry], name: str) -> tuple[str, int]:
    for entry in entries:
        if entry.name == name:
            return text[entry.value : entry.end].strip("\"'"), entry.value
    return "", 0
