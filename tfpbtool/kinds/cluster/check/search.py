"""Searching a directory for the files that may define a cluster, and passing over the others."""

import os
import re
import subprocess
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from tfpbtool.document.kind import Evidence
from tfpbtool.document.loading import Loader
from tfpbtool.encoding import charset
from tfpbtool.errors import Inaccessible, Trouble, Unreadable
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.cluster.check.judging import judge_container, judge_whole_file, list_unread
from tfpbtool.kinds.cluster.check.report import FileVerdict, Unjudged
from tfpbtool.kinds.cluster.check.unread import HOST_FLAG
from tfpbtool.kinds.cluster.cluster import CLUSTER_FIELDS, get_cluster
from tfpbtool.kinds.cluster.forms.detection import read_text
from tfpbtool.kinds.cluster.forms.lines import Lines
from tfpbtool.kinds.cluster.forms.literal import read_literal
from tfpbtool.kinds.cluster.forms.shapes import is_surely_job_dict, is_surely_tf_config
from tfpbtool.kinds.cluster.forms.syntax.choice import choose_syntax_by_name
from tfpbtool.kinds.cluster.forms.syntax.traced import Traced
from tfpbtool.kinds.cluster.load import find_container
from tfpbtool.kinds.cluster.types import judge_cluster

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


# A search reads no further into a file than this.
SEARCHED_BYTES = 1 << 25
_MESSAGE_SUFFIXES = (".pb", ".bin", ".pbtxt", ".txtpb", ".textproto")
_USUAL_SUFFIXES = (".py", ".sh", ".yaml", ".json", ".jsonl", *_MESSAGE_SUFFIXES)
# Programs and settings whose syntax is not read. A cluster in one is named as not judged.
_UNREAD_SUFFIXES = tuple(
    f".{suffix}"
    for suffix in [
        "bat",
        "cmd",
        "fish",
        "service",
        "tf",
        "tfvars",
        "hcl",
        "nomad",
        "jsonnet",
        "libsonnet",
        "toml",
        "ini",
        "cfg",
        "conf",
        "properties",
        "xml",
        "sub",
        "go",
        "java",
        "scala",
        "kt",
        "groovy",
        "r",
        "jl",
        "js",
        "ts",
        "rb",
        "pl",
        "rs",
        "cc",
        "cpp",
        "cs",
        "j2",
        "jinja",
        "jinja2",
        "tpl",
        "tmpl",
        "template",
    ]
)
_JOB_KEY = r"""["'](?:worker|chief|ps|master|evaluator)\\?["']\s*:\s*[\[{]"""
_JOB_IN_JSON = re.compile(rb'"(?:(?:worker|chief|ps|master)"\s*:\s*[\[{]|job"\s*:\s*\[)')
_JOB_IN_MESSAGE = re.compile(rb"job\s*:?\s*[{<\[]|\n.\w+\x12.(?:\x08..?)?\x12", re.S)
# Every file meets these, so each starts with a rare character, which makes it quick to look for.
_VARIABLE_OR_TFJOB = re.compile(rb"TF(?:_CONFIG|Job)")
_HOST_FLAG = re.compile(HOST_FLAG.encode())
_CLUSTER_CLASS_OR_KEY = re.compile(
    rb"uster(?:(?<=Cluster)(?:Spec|Resolver\(|Def[(.])"
    rb"""|(?<=cluster)(?:\\?["']\s*:|=(?:\{|dict\()))"""
)
_SERVER_CALL = re.compile(rb"Server\((?:(?<=train\.Server\()|(?<=distribute\.Server\())")
_MESSAGE_HEAD = 1 << 12

_FIRST_READ_BYTES = 1 << 16  # most source files are shorter, and take one read
_READ_BINARY = os.O_RDONLY | getattr(os, "O_BINARY", 0)


def has_searched_name(name: str) -> bool:
    """Whether a file of this name, in lower case, can be a cluster, script, manifest or program."""
    if name.endswith(_USUAL_SUFFIXES + _UNREAD_SUFFIXES) or "." not in name:
        return True
    return choose_syntax_by_name(name) is not None


def is_named_tf_config(name: str) -> bool:
    return name.endswith(".json") and re.match(r"tf[_-]config\b", name) is not None


def mentions_cluster(name: str, head: bytes) -> bool:
    """A quick look, which most files do not pass."""
    if name.endswith(_MESSAGE_SUFFIXES):
        return _JOB_IN_MESSAGE.search(_as_utf8(head[:_MESSAGE_HEAD])) is not None
    head = _as_utf8(head)
    if "." not in name and not head.startswith((b"#!", b"{")) and not choose_syntax_by_name(name):
        return False  # such as a README
    if _VARIABLE_OR_TFJOB.search(head) or _HOST_FLAG.search(head):
        return True
    if name.endswith(".sh"):
        return False
    if name.endswith((".py", ".ipynb")) and _SERVER_CALL.search(head):
        return True
    if _CLUSTER_CLASS_OR_KEY.search(head):
        return True
    return name.endswith(".json") and bool(_JOB_IN_JSON.search(head) or is_named_tf_config(name))


def _as_utf8(head: bytes) -> bytes:
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return head.decode(charset.charset_of(head), "replace").encode()
    return head


def judge_if_relevant(loader: Loader, source: Source, strategy: str | None) -> FileVerdict:
    """The verdict on a file that may be unrelated, which is empty if it is."""
    name = source.plain_name
    head = source.read_head(SEARCHED_BYTES)
    has_name = source.place != "-"
    if has_name and not (has_searched_name(name) and mentions_cluster(name, head)):
        return FileVerdict(source.name)
    is_readable = choose_syntax_by_name(name) or not name.endswith(_UNREAD_SUFFIXES)
    if is_readable and (container := find_container(loader, source)):
        return judge_container(source.name, container, strategy)
    if is_readable and _is_cluster(loader, source):
        return judge_whole_file(loader, source, strategy)
    text = read_text(source) or ""
    if not text and not name.endswith(_MESSAGE_SUFFIXES):  # a stray byte must not hide a cluster
        text = head.decode(errors="replace")
    unread = list_unread(
        source.name, Traced.of_file(text).drop_prose(), Lines(text), found_lines=set()
    )
    return FileVerdict(source.name, unjudged=unread)


def _is_cluster(loader: Loader, source: Source) -> bool:
    text = read_text(source) or ""
    if is_named_tf_config(source.plain_name) and "task" in text:
        return True
    if text.lstrip().startswith(("{", '"')) and not re.search(r'"job"\s*:\s*\[\s*\{', text):
        try:
            value = read_literal(text).value
        except Unreadable:
            return re.search(rf"""["']cluster["']\s*:\s*\{{\s*{_JOB_KEY}""", text) is not None
        return is_surely_tf_config(value) or is_surely_job_dict(value)
    identity = loader.identify(source, tuple(CLUSTER_FIELDS))
    document = identity.document
    if document is None or document.descriptor.name not in CLUSTER_FIELDS or document.is_stream:
        return False
    if identity.fault:
        return re.search(r"\bjob\s*:?\s*\{[^}]*\btasks\b", text) is not None
    return judge_cluster(get_cluster(document.message)) == Evidence.STRONG


@dataclass
class Search:
    """The files that a search found, and the places that it could not read."""

    files: list[str] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)  # what could not be read
    unjudged: list[Unjudged] = field(default_factory=list)


def search(folder: str) -> Search:
    if places.is_url(folder):
        names = places.list_files_below(folder)
        wanted = (name for name in names if has_searched_name(os.path.basename(name).lower()))
        return Search([places.join(folder, name) for name in wanted])
    walk = _Walk()
    walk.search_below(folder, _read_rules_above(Path(folder).absolute()))
    walk.search_tracked()
    walk.found.files.sort()
    return walk.found


@dataclass
class _IgnoreFile:
    """A file of patterns, for the paths below the absolute `folder`."""

    folder: str
    file: str

    @cached_property
    def patterns(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec

        with places.explain_errors(self.file):
            lines = Path(self.file).read_text("utf-8-sig", "replace").splitlines()
        return GitIgnoreSpec.from_lines(line for line in lines if _is_pattern(line))


def _is_pattern(line: str) -> bool:
    """Git passes over these lines, and pathspec would raise."""
    return line.strip() != "!" and not line.rstrip().endswith("\\")


def _find_repository(folder: Path) -> Path | None:
    """The top of the innermost repository that an absolute folder is in."""
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def _list_tracked(repository: Path) -> list[str] | None:
    """The absolute paths of the files that git tracks, sorted, or None if git does not tell."""
    # A repository's settings can name a program to run as its monitor, and a check runs nothing.
    command = ["git", "-c", "core.fsmonitor=", "ls-files", "-z"]
    try:
        listed = subprocess.run(command, cwd=repository, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None
    names = os.fsdecode(listed).split("\0")[:-1]
    return sorted(os.path.normpath(os.path.join(repository, name)) for name in names)


def _read_rules_above(folder: Path) -> list[_IgnoreFile]:
    """Those of the repository that a folder is in, the weakest first."""
    folder = Path(os.path.normpath(folder))
    root = _find_repository(folder)
    if root is None:
        return []
    above = [each for each in reversed(folder.parents) if each.is_relative_to(root)]
    files = [(root, root / ".git/info/exclude"), *((f, f / ".gitignore") for f in above)]
    rules = [_IgnoreFile(str(base), str(file)) for base, file in files if os.path.isfile(file)]
    # Whoever names an ignored folder wants it searched.
    return [] if above and _is_ignored(str(folder), "/", rules) else rules


def _is_ignored(path: str, ending: str, rules: list[_IgnoreFile]) -> bool:
    """Whether git would ignore the path.

    `ending` is a slash for a folder.
    """
    for rule in reversed(rules):
        relative = os.path.abspath(path)[len(rule.folder) :].lstrip(os.sep)
        verdict = rule.patterns.check_file(relative + ending).include
        if verdict is not None:
            return verdict
    return False


class _Walk:
    """Patterns cost more than a look into a file, so only the few that pass it meet them."""

    def __init__(self) -> None:
        self.found = Search()
        self._seen: set[tuple[int, int]] = set()  # links give one file or folder several names
        self._links: list[tuple[os.DirEntry[str], list[_IgnoreFile]]] = []
        self._ignored: list[str] = []  # folders, and files that mention a cluster

    def search_tracked(self) -> None:
        """Look at the files that were left out, but that git tracks and so does not ignore."""
        listings: dict[Path, list[str] | None] = {}
        for path in self._ignored:
            whole = os.path.abspath(path)
            repository = _find_repository(Path(whole).parent)
            if repository is None:
                continue
            if repository not in listings:
                listings[repository] = _list_tracked(repository)
                if listings[repository] is None:
                    reason = "git did not list its tracked files, so all ignored ones are left out"
                    self.found.unjudged.append(Unjudged(os.path.relpath(repository), None, reason))
            for file in _pick_below(whole, listings[repository] or []):
                self._look_at_file(
                    path + file.removeprefix(whole), [], partial(os.path.isfile, file)
                )

    def search_below(self, top: str, rules: list[_IgnoreFile]) -> None:
        pending = [(top, rules)]
        while pending or self._links:
            if pending:
                pending += self._visit(*pending.pop())
            else:  # last, so that a file goes by its real name
                pending += self._look_at(*self._links.pop())

    def _visit(self, folder: str, rules: list[_IgnoreFile]) -> list[tuple[str, list[_IgnoreFile]]]:
        """Look at a folder's files, and give its folders."""
        try:
            entries = list(os.scandir(folder)) if self._is_new(folder) else []
        except OSError as error:
            self._note(error, folder)
            return []
        if any(entry.name == ".gitignore" and entry.is_file() for entry in entries):
            rules = [
                *rules,
                _IgnoreFile(os.path.abspath(folder), os.path.join(folder, ".gitignore")),
            ]
        folders = []
        for entry in entries:
            if entry.is_symlink():
                self._links.append((entry, rules))
            else:
                folders += self._look_at(entry, rules)
        return folders

    def _look_at(
        self, entry: os.DirEntry[str], rules: list[_IgnoreFile]
    ) -> list[tuple[str, list[_IgnoreFile]]]:
        try:
            is_folder = entry.is_dir()
        except OSError:  # which a look at it as a file reports
            is_folder = False
        if not is_folder:
            self._look_at_file(entry.path, rules, entry.is_file)
        elif _is_ignored(entry.path, "/", rules):
            self._ignored.append(entry.path)
        elif entry.name.lower() != ".git":
            return [(entry.path, rules)]
        return []

    def _look_at_file(
        self, path: str, rules: list[_IgnoreFile], is_file: Callable[[], bool]
    ) -> None:
        name = os.path.basename(path).lower()
        try:
            is_searched = has_searched_name(name) and is_file()
            if not is_searched or not mentions_cluster(name, _read_head(path)):
                return
            if _is_ignored(path, "", rules):
                self._ignored.append(path)
            elif self._is_new(path):
                self.found.files.append(path.removeprefix(os.curdir + os.sep))
        except OSError as error:
            if _is_ignored(path, "", rules):
                self._ignored.append(path)
            else:
                self._note(error, path)

    def _is_new(self, path: str) -> bool:
        status = os.stat(path)
        is_new = (status.st_dev, status.st_ino) not in self._seen
        self._seen.add((status.st_dev, status.st_ino))
        return is_new

    def _note(self, error: OSError, path: str) -> None:
        self.found.troubles.append(Inaccessible((error.strerror or str(error)).lower(), file=path))


def _pick_below(top: str, paths: list[str]) -> list[str]:
    """Those of the sorted paths that are `top`, or lie below it."""
    alike = takewhile(lambda path: path.startswith(top), paths[bisect_left(paths, top) :])
    return [path for path in alike if path == top or path.startswith(top + os.sep)]


def _read_head(path: str) -> bytes:
    """Read the start of a file.

    Without a file object, which would cost as much as the reading.
    """
    file = os.open(path, _READ_BINARY)
    try:
        head = os.read(file, _FIRST_READ_BYTES)
        if len(head) < _FIRST_READ_BYTES or b"\0\0\0\0" in head[:1024]:  # all of it, or no text
            return head
        return head + os.read(file, min(os.fstat(file).st_size, SEARCHED_BYTES))
    finally:
        os.close(file)
