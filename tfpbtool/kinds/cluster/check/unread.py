"""The ways to define a cluster that are not read, which a check must name all the same."""

import re
from collections.abc import Collection, Iterator

from tfpbtool.kinds.cluster.forms.lines import Lines
from tfpbtool.kinds.cluster.forms.syntax.definition import NotJudged
from tfpbtool.kinds.cluster.forms.syntax.traced import Traced

_QUOTE = r"""\\?["']"""


HOST_FLAG = r"--(?:(?:ps|workers?|chief|master|evaluator)[_-]hosts|cluster[_-](?:spec|def))\b"
_RESOLVER = r"(?<!class )\b(?!TFConfig|Simple|Union)[A-Z]\w*ClusterResolver\("
_CLUSTER_DEF = r"\bClusterDef(?:\(|\.newBuilder)"
_REASONS = {
    HOST_FLAG: "its hosts are flags, which only the program can read",
    rf"\bkind(?:{_QUOTE})? *[:=] *(?:{_QUOTE})?TFJob\b|V1TFJob\(": (
        "the operator of a TFJob writes TF_CONFIG, so check its pods"
    ),
    _RESOLVER: "a resolver makes the cluster at run time",
    _CLUSTER_DEF: "the program builds a ClusterDef",
}

# These are read in the usual places, so they count only in a file where nothing was found.
_OTHER_SETTING = re.compile(
    rf"(?<![\w$])TF_CONFIG(?:{_QUOTE}\]?)? *[:?+]?=(?!=)|\bClusterSpec\("
    rf"|(?:define|setx|[nN]ame(?:{_QUOTE})? *[:=]) *(?:{_QUOTE})?TF_CONFIG\b"
    rf"|(?i:put|setenv|env)\({_QUOTE}TF_CONFIG{_QUOTE}, *(?!{_QUOTE}|None)"
    rf"|(?<![\w$])TF_CONFIG: +[\"'{{|>]"
    rf"|(?i:put|setenv)\({_QUOTE}TF_CONFIG|{_QUOTE}TF_CONFIG{_QUOTE} *(?:: *[^\s\\]|->)"
)
# This is a value written out, such as in a file that a script writes, and counts on any other line.
_OTHER_VALUE = re.compile(r"""(?<![\w$])TF_CONFIG(?:=|: +)[\\"']*\{""")
# A line that only reads the variable, or tells of it.
_ONLY_READING = re.compile(
    r"""\s*(?:"\s*)?(?:echo [^>|]*$|print\b|raise |(?:\w+\.)*log\w*\.)"""
    r"""|.*(?:[gG]etenv\(|environ\.get\(|= *(?:json\.loads\()?os\.environ\[)\\?["']TF_CONFIG"""
)
# How far around a match its line is looked at, since a line may be a megabyte of JSON.
_CONTEXT = 200


def find_unread_places(
    source: Traced, lines: Lines, found_lines: Collection[int]
) -> Iterator[NotJudged]:
    """Find what defines a cluster in a way that is not read.

    `found_lines` are those on which the reader of the file's syntax has found a place.
    """
    code = source.text
    for pattern, reason in _REASONS.items():
        for match in re.finditer(pattern, code):
            yield NotJudged(source.find_offset(match.start()), reason)
    for match in (_OTHER_VALUE if found_lines else _OTHER_SETTING).finditer(code):
        before = code[max(match.start() - _CONTEXT, 0) : match.start()].rpartition("\n")[2]
        after = code[match.start() : match.end() + _CONTEXT].partition("\n")[0]
        offset = source.find_offset(match.start())
        if lines.number_at(offset) not in found_lines and not _ONLY_READING.match(before + after):
            yield NotJudged(offset, "it may define a cluster, in a way that is not read")
