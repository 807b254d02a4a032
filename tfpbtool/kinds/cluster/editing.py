"""Around an edit of a cluster: opening the file for it, and checking what it brings in."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from google.protobuf.message import Message

from tfpbtool.document.document import Document
from tfpbtool.document.editing.editor import EditOptions, Editor
from tfpbtool.document.loading import Loader
from tfpbtool.errors import Refused, about, listing, warn
from tfpbtool.files.source import Source
from tfpbtool.kinds.cluster.check.findings import findings
from tfpbtool.kinds.cluster.cluster import Task
from tfpbtool.kinds.cluster.edits import FORCE, ClusterEditor
from tfpbtool.kinds.cluster.forms.detection import embedded_document
from tfpbtool.kinds.cluster.forms.embedded import EmbeddedCodec
from tfpbtool.kinds.cluster.forms.syntax.definition import NotJudged
from tfpbtool.kinds.cluster.kind import CLUSTER_DEF, TF_CONFIG
from tfpbtool.kinds.cluster.opening import find_container, open_whole_file
from tfpbtool.kinds.cluster.reading import from_message, from_value


@contextmanager
def editing_cluster(
    editor: Editor, file: str | None, force: bool, line: int | None = None
) -> Iterator[ClusterEditor]:
    """An edit of the cluster in `file`, or of a new one."""
    # TensorFlow reads any other JSON in that variable as an empty cluster.
    options = EditOptions(json_encoding=TF_CONFIG)
    if file is None:
        editing = editor.create_message(CLUSTER_DEF.descriptor, options=options)
    else:
        editing = editor.edit_file(file, partial(_open, editor.loader, line), options)
    with editing as edit, _checked(edit.message, force, _claimed(edit.document)) as cluster:
        yield cluster


def _open(loader: Loader, line: int | None, source: Source) -> Document:
    container = find_container(loader, source)
    if container is None:
        return open_whole_file(loader, source, editing=True)
    with about(source.name):
        codec = EmbeddedCodec(container, container.choose(line))
        same = codec.same_cluster()
        others = [found for number, found in enumerate(container.found) if number not in same]
        if line is None and not all(isinstance(found, NotJudged) for found in others):
            lines = listing(map(container.line_of, container.found))
            remedy = "Choose one with --line; all that hold the same cluster are changed."
            raise Refused(f"the definitions on lines {lines} are not all of one cluster", remedy)
        for found in others:
            if isinstance(found, NotJudged):
                place = f"{source.name}: line {container.line_of(found)}"
                warn(f"{place} is left as it is: {found.reason}")
        return embedded_document(source, container, codec.number, CLUSTER_DEF.descriptor)


def _claimed(document: Document) -> list[Task]:
    """The tasks of the definitions that an edit of a script, manifest or program changes."""
    if not isinstance(document.codec, EmbeddedCodec):
        return []
    values = (definition.literal.value for definition in document.codec.same_cluster().values())
    tasks = (from_value(value, document.name).task for value in values)
    return list(dict.fromkeys(task for task in tasks if task))


@contextmanager
def _checked(message: Message, force: bool, claimed: list[Task]) -> Iterator[ClusterEditor]:
    """An editor whose work is refused if it brings in an error of `check`."""
    before = findings(from_message(message))
    yield ClusterEditor(message, force, claimed)
    after = findings(from_message(message))
    # By count, since an old finding moves when its task is renumbered or its job renamed.
    grown = Counter(f.code for f in after) - Counter(f.code for f in before)
    known = set(before)
    for new in {f.code: f for f in after if f.code in grown and f not in known}.values():
        what = f"{new.code} at {new.where}: {new.message}"
        if new.severity == "error" and not force:
            raise Refused(f"the edit would bring in {what}", f"{new.fix} {FORCE}")
        warn(f"the edit brings in {what} {new.fix}")
