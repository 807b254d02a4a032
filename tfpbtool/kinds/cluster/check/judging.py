"""Judging one file: a bare cluster, or the definitions in a script, manifest or program."""

from collections.abc import Callable, Iterator
from functools import partial

from tfpbtool.document.detection.result import SomethingElse
from tfpbtool.document.document import Document
from tfpbtool.document.loading import Loader
from tfpbtool.encoding import charset
from tfpbtool.encoding.encodings import JSON, TEXT
from tfpbtool.encoding.json.literal import BadSyntax, from_json
from tfpbtool.errors import Position, Unreadable
from tfpbtool.files.source import Source
from tfpbtool.kinds.cluster.check.report import (
    FileVerdict,
    Judged,
    RuleFinding,
    Unjudged,
    apply_rules,
    make_finding,
)
from tfpbtool.kinds.cluster.check.unread import find_unread_places
from tfpbtool.kinds.cluster.cluster import Cluster, as_written
from tfpbtool.kinds.cluster.forms.container import Container
from tfpbtool.kinds.cluster.forms.detection import read_text
from tfpbtool.kinds.cluster.forms.lines import Lines
from tfpbtool.kinds.cluster.forms.literal import read_literal
from tfpbtool.kinds.cluster.forms.shapes import WrongType, is_tf_config
from tfpbtool.kinds.cluster.forms.spots import find_spots_in_literal
from tfpbtool.kinds.cluster.forms.syntax.definition import Definition, Mistake, NotJudged, Role
from tfpbtool.kinds.cluster.forms.syntax.traced import Traced
from tfpbtool.kinds.cluster.load import (
    VARIABLE,
    find_container,
    from_value,
    get_literal,
    open_whole_file,
    read,
)
from tfpbtool.kinds.cluster.rules.rule import Subject
from tfpbtool.kinds.cluster.rules.tasks import find_server_task_fault

_START = Position(1, 1)

_SHOWN_CHARACTERS = 40


def judge_file(loader: Loader, source: Source, strategy: str | None) -> FileVerdict:
    if container := find_container(loader, source):
        verdict = judge_container(source.name, container, strategy)
        if not verdict.definitions and not verdict.unjudged:
            verdict.unjudged.append(Unjudged(source.name, None, container.why_none))
        return verdict
    return judge_whole_file(loader, source, strategy)


def judge_whole_file(loader: Loader, source: Source, strategy: str | None) -> FileVerdict:
    name = source.name
    text = read_text(source)
    verdict = FileVerdict(name, None if text is None else Lines(text))
    try:
        document = open_whole_file(loader, source)
        cluster = read(document)
    except Unreadable as error:
        if isinstance(error, SomethingElse) and name != VARIABLE:
            raise
        judged = Judged(name, Position() if text is None else _START)
        if isinstance(error, WrongType):
            judged.locate = partial(_locate_in_file, text or "", None)
        verdict.add(judged, [report_unreadable(name, error)])
        return verdict
    if document.descriptor.name == "ConfigProto" and not cluster.jobs:
        verdict.unjudged.append(Unjudged(name, None, "it is a ConfigProto without a cluster"))
        return verdict
    judged = Judged(name, Position(), cluster)
    if not document.encoding.is_binary:
        judged = Judged(
            name, _START, cluster, locate=partial(_locate_in_file, text or "", document)
        )
    found = _check_file_is_json(document)
    has_no_cluster = "cluster" not in (cluster.tf_config or ())
    is_bare_variable = name == VARIABLE and not found and "".join((text or "").split()) != "{}"
    if has_no_cluster and (cluster.tf_config is not None or is_bare_variable):
        judged.cluster = None
        verdict.add(judged, [*found, report_missing_cluster(name)])
    else:
        verdict.add(judged, found + apply_rules(cluster, strategy))
    return verdict


def report_missing_cluster(file: str) -> RuleFinding:
    return make_finding(file, "missing-cluster", "cluster", 'no "cluster" key')


def report_unreadable(file: str, error: Unreadable) -> RuleFinding:
    if isinstance(error, WrongType):
        return make_finding(file, "wrong-type", error.where, error.fault)
    if error.position is None or error.line is None:
        found = make_finding(file, "bad-syntax", "file", error.cause)
    else:
        found = make_finding(file, "bad-syntax", str(error.position), error.fault).move_to(
            error.position
        )
    return found._replace(fix=error.remedy or found.fix)


def _check_file_is_json(document: Document) -> list[RuleFinding]:
    """The variable must be a JSON object, and a file named *.json must be JSON."""
    data = document.source.read()
    literal = get_literal(document)
    is_json = literal.is_plain_json if literal else document.encoding == JSON
    if document.name == VARIABLE:
        if is_json and data.lstrip().startswith(b"{"):
            return []
        return [make_finding(VARIABLE, "not-plain-json", "variable", "the value is not plain JSON")]
    if not is_json and document.source.plain_name.endswith(".json"):
        try:
            from_json(charset.decode(data))
        except Unreadable as error:
            found = make_finding(document.name, "not-plain-json", "file", error.fault)
            return [found.move_to(error.position or Position())]
    return []


def _locate_in_file(text: str, document: Document | None) -> Callable[[str], Position | None]:
    """Make the function that finds where a part of the cluster is written.

    Without a document, the text is a literal with a value of the wrong type.
    """
    from tfpbtool.kinds.cluster.forms import spots

    if document and document.encoding == TEXT:
        offsets = spots.find_spots_in_text_format(text)
    elif document and document.encoding == JSON:
        offsets = spots.find_spots_in_proto3(text)
    elif document is None or get_literal(document):
        offsets = spots.find_spots_in_literal(read_literal(text))
    else:
        offsets = {}
    lines = Lines(text)
    return lambda where: lines.find_position(offsets[where]) if where in offsets else None


def judge_container(name: str, container: Container, strategy: str | None) -> FileVerdict:
    lines = container.lines
    verdict = FileVerdict(name, lines)
    for found in container.found:
        start = lines.find_position(found.offset)
        if isinstance(found, NotJudged):
            verdict.unjudged.append(Unjudged(name, start.line, found.reason))
        elif isinstance(found, Mistake):
            verdict.add(Judged(name, start), [_report_bad_syntax(name, found, lines)])
        else:
            locate = partial(_locate_in_definition, found, lines)
            judged = Judged(name, start, None, found.unknowns, locate, found.stage)
            broken = _check_definition_is_json(name, found, lines)
            if not broken or isinstance(found.literal.value, dict):
                broken += _judge(judged, found, strategy)
            if judged.cluster:
                broken += _check_servers(judged.cluster, found, lines)
            verdict.add(judged, broken)
    for offset, code, fault, is_sure in container.misuses:
        finding = make_finding(name, code, "variable", fault, "error" if is_sure else "warning")
        verdict.findings.append(finding.move_to(lines.find_position(offset)))
    found_lines = set(map(container.find_line, container.found))
    for part in container.list_code():
        verdict.unjudged += list_unread(name, part, lines, found_lines)
    verdict.unjudged = sorted(dict.fromkeys(verdict.unjudged), key=lambda each: each.line or 0)
    return verdict


def list_unread(name: str, code: Traced, lines: Lines, found_lines: set[int]) -> list[Unjudged]:
    """The places in a file's code that define a cluster in a way that is not read."""
    places = find_unread_places(code, lines, found_lines)
    unread = (Unjudged(name, lines.number_at(offset), reason) for offset, reason in places)
    return list(dict.fromkeys(unread))


def _check_servers(cluster: Cluster, definition: Definition, lines: Lines) -> Iterator[RuleFinding]:
    for offset, job, index in definition.servers:
        if fault := find_server_task_fault(Subject(cluster), job, index):
            finding = make_finding(cluster.name, "task-not-in-cluster", "task", fault)
            yield finding.move_to(lines.find_position(offset))


def _report_bad_syntax(name: str, mistake: Mistake, lines: Lines) -> RuleFinding:
    position = lines.find_position(mistake.fault_offset)
    fault = mistake.fault
    if mistake.content:
        shown = " ".join(as_written(mistake.content).split())
        more = "…" if len(shown) > _SHOWN_CHARACTERS else ""
        fault = f"TF_CONFIG gets {shown[:_SHOWN_CHARACTERS]}{more}; {fault}"
    found = make_finding(name, "bad-syntax", str(position), fault).move_to(position)
    if not mistake.content:  # it fails before TensorFlow has anything to parse
        found = found._replace(message=f"{as_written(fault)}. TF_CONFIG never gets this value.")
    if mistake.has_lost_quotes:
        found = found._replace(
            fix="Keep the JSON's double quotes: put single quotes around it all."
        )
    return found._replace(fix=mistake.fix or found.fix)


def _check_definition_is_json(name: str, definition: Definition, lines: Lines) -> list[RuleFinding]:
    if definition.role is Role.NOT_DUMPED:
        return [
            make_finding(name, "not-plain-json", "variable", "the value is not made into JSON once")
        ]
    if definition.role is not Role.VARIABLE or definition.literal.is_plain_json:
        return []
    found = make_finding(name, "not-plain-json", "variable", "the value is not plain JSON")
    try:
        from_json(definition.text.text)
    except BadSyntax as error:
        return [found.move_to(lines.find_position(definition.text.find_offset(error.character)))]
    return [found]


def _judge(judged: Judged, definition: Definition, strategy: str | None) -> list[RuleFinding]:
    """The findings about a definition's value. Its cluster is noted in `judged`."""
    value = definition.literal.value
    if not isinstance(value, dict):
        return [make_finding(judged.file, "wrong-type", "cluster", "the value is not an object")]
    needs_cluster_key = definition.role is not Role.VALUE or is_tf_config(value)
    # An empty object is TensorFlow's own default, which runs one replica as meant.
    if value and needs_cluster_key and "cluster" not in value:
        return [report_missing_cluster(judged.file)]
    try:
        judged.cluster = from_value(value, judged.file)
    except WrongType as error:
        return [report_unreadable(judged.file, error)]
    return apply_rules(judged.cluster, strategy or (definition.strategy if value else None))


def _locate_in_definition(definition: Definition, lines: Lines) -> Callable[[str], Position | None]:
    indices = find_spots_in_literal(definition.literal)

    def position_of(where: str) -> Position | None:
        return (
            lines.find_position(definition.text.find_offset(indices[where]))
            if where in indices
            else None
        )

    return position_of
