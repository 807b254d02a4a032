"""`cluster check`: finding the files, judging each definition, and comparing them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tfpbtool.document.loading import Loader
from tfpbtool.errors import Trouble, warn
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.cluster.addresses import list_proxy_warnings
from tfpbtool.kinds.cluster.check.judging import judge_file
from tfpbtool.kinds.cluster.check.report import CheckReport, FileVerdict, RuleFinding, Unjudged
from tfpbtool.kinds.cluster.cluster import Cluster
from tfpbtool.kinds.cluster.load import choose_source


class Request(NamedTuple):
    """How to check. With `if_present`, a file without a definition is passed over.

    With `are_changes`, the files that are named are only those that a commit changes.
    """

    strategy: str | None = None
    strict: bool = False
    together: bool = False
    ignored: Sequence[str] = ()
    if_present: bool = False
    judge_all: bool = False
    are_changes: bool = False


def check_all(
    loader: Loader, paths: Sequence[str], request: Request, environment: Mapping[str, str]
) -> CheckReport:
    """Check files and directories, or without any, the TF_CONFIG variable."""
    report = CheckReport(request.strict, request.judge_all)
    if request.together and request.are_changes:  # the job's other tasks are in unchanged files
        paths = list(filter(places.is_directory, paths)) or [os.curdir]
    if not paths and (environment.get("TF_CONFIG", "").strip() or not request.if_present):
        report.add(judge_file(loader, choose_source(None, environment), request.strategy))
        for cluster in filter(None, (judged.cluster for judged in report.definitions)):
            for message in list_proxy_warnings(cluster, environment):
                warn(message)
    for path in paths:
        _check_path(loader, path, request, report)
    if request.together:
        from tfpbtool.kinds.cluster.check.together import check_together

        report.findings += check_together(report.definitions, is_complete=not report.unjudged)
    report.findings = [found for found in report.findings if found.code not in request.ignored]
    return report


def _check_path(loader: Loader, path: str, request: Request, report: CheckReport) -> None:
    judged_before, troubles_before = len(report.definitions), len(report.troubles)
    try:
        is_directory = places.is_directory(path)
    except Trouble as trouble:
        report.troubles.append(trouble)
        return
    may_be_unrelated = is_directory or request.if_present
    for source in _find_sources(path, is_directory, report):
        try:
            report.add(_judge_source(loader, source, request.strategy, may_be_unrelated))
        except Trouble as trouble:
            report.troubles.append(trouble)
    has_answer = len(report.definitions) > judged_before or len(report.troubles) > troubles_before
    if not has_answer and not request.if_present:
        report.unanswered.append(path)
        if is_directory:
            report.unjudged.append(Unjudged(path, None, "it holds no definition to judge"))


def _find_sources(path: str, is_directory: bool, report: CheckReport) -> Iterator[Source]:
    if not is_directory:
        yield Source(path)
        return
    from tfpbtool.kinds.cluster.check.search import search

    found = search(path)
    report.troubles += found.troubles
    report.unjudged += found.unjudged
    yield from map(Source, found.files)


def _judge_source(
    loader: Loader, source: Source, strategy: str | None, may_be_unrelated: bool
) -> FileVerdict:
    if not may_be_unrelated:
        return judge_file(loader, source, strategy)
    from tfpbtool.kinds.cluster.check.search import judge_if_relevant

    return judge_if_relevant(loader, source, strategy)


def check_file(
    loader: Loader, source: Source, strategy: str | None
) -> tuple[Cluster | None, list[RuleFinding]]:
    """The file's last cluster, if it has one that can be read, and the findings about all."""
    verdict = judge_file(loader, source, strategy)
    clusters = [judged.cluster for judged in verdict.definitions if judged.cluster]
    return (clusters[-1] if clusters else None), verdict.findings
