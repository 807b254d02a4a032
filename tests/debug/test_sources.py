import hashlib
import json
from pathlib import Path

import pytest
from dumps import events_of, file_of, rewrite
from harness import EXAMPLES, SAMPLES, on_terminal, tool

DUMP = EXAMPLES / "dump"


def digest(data):
    return hashlib.sha256(data).hexdigest()


def test_every_sample_dumps_the_files_that_ran(corpus):
    for name, expected in json.loads((corpus / "debug/expected.json").read_text()).items():
        tool("sourcefile", "dump", corpus / "debug/dumps" / name, name, "--user")
        written = {digest(file.read_bytes()) for file in Path(name).rglob("*") if file.is_file()}
        assert written == {sha for run in expected["runs"] for sha in run["user_sources"].values()}


def test_show_is_exact_in_a_pipe_and_equals_the_dumped_file():
    dump = SAMPLES / "debug/odd_sources"
    tool("sourcefile", "dump", dump, "out")
    files = [
        f for f in tool("sourcefile", "list", dump, "--user", "--json").json if f["line_count"]
    ]
    texts = [tool("sourcefile", "show", dump, file["index"]).data for file in files]
    assert texts == [Path("out/trainer-0" + file["file_path"]).read_bytes() for file in files]
    assert any(b"\r\n" in text for text in texts)


def test_lines_and_grep():
    line = tool("sourcefile", "show", DUMP, "log_zero.py", "--lines", "16:16").out
    assert line == "    features = tf.math.log(total)  # CULPRIT\n"
    assert [row[2] for row in tool("sourcefile", "grep", DUMP, "CULPRIT").rows] == ["16"]
    assert not tool("sourcefile", "grep", DUMP, "no such words", code=1).out
    assert (
        "Did you mean 'log_zero.py'?" in tool("sourcefile", "show", DUMP, "logzero.py", code=1).err
    )


@pytest.mark.parametrize("content", [b"", b"a\r\nb", b"\xef\xbb\xbfx = '\xc3\xa9'\n\x0c\n"])
def test_new_keeps_every_byte(content):
    Path("a.py").write_bytes(content)
    tool("sourcefile", "new", "a.py", "-o", "a.pb")
    assert tool("sourcefile", "show", "a.pb").data == content


def test_diff_against_a_tree_and_another_run():
    tool("sourcefile", "dump", DUMP, "out", "--user")
    root = Path("out/trainer-0/srv/train")
    tool("sourcefile", "diff", DUMP, "--root", root)
    (root / "log_zero.py").write_text(
        (root / "log_zero.py").read_text().replace("math.log", "math.log1p")
    )
    assert (
        "+    features = tf.math.log1p(total)"
        in tool("sourcefile", "diff", DUMP, "--root", root, code=1).out
    )
    tool("sourcefile", "set", DUMP, "log_zero.py", "--line", 1, "# new", "-o", "edited")
    assert "+# new" in tool("sourcefile", "diff", DUMP, "edited", code=1).out


def test_diff_does_not_take_a_project_for_the_dump_in_it(copy):
    dump = copy("dump")
    for places in ([dump, "."], [".", dump], [file_of(dump, "graphs"), dump]):
        assert "--root" in tool("sourcefile", "diff", *places, code=2).err


@pytest.mark.parametrize("loss", ["torn", "repaired", "cut", "missing", "redacted"])
def test_lost_text_is_neither_the_same_nor_without_a_match(copy, loss):
    dump = copy("dump")
    tool("sourcefile", "dump", dump, "tree")
    file = file_of(dump, "source_files")
    rewrite(file, events_of(file)[:2])
    if loss in ("torn", "repaired"):
        file.write_bytes(file.read_bytes() + b"half")
    if loss == "repaired":
        tool("repair", dump, "-i")
    if loss == "missing":
        file.unlink()
    if loss == "redacted":
        tool("debug", "redact", DUMP, "-o", dump := "redacted")
    questions = [["grep", dump, "CULPRIT"], ["diff", dump, "--root", "tree/trainer-0"]]
    if loss != "cut":  # which leaves the other dump with more files
        questions += [["diff", dump, DUMP], ["diff", DUMP, dump]]
    for question in questions:
        assert tool("sourcefile", *question, "--json", code=3).json[0]["not_seen"]
        assert "not all text was seen" in tool("sourcefile", *question, code=3).err


def test_diff_pairs_a_moved_file_with_the_one_that_shares_most_of_its_path(copy):
    def dump_of(name, texts):
        dump = copy("dump").rename(name)
        file = file_of(dump, "source_files")
        event = type(events_of(file)[0])
        sources = ({"file_path": path, "lines": [text]} for path, text in texts.items())
        rewrite(file, [event(source_file=source) for source in sources])
        return dump

    old = dump_of("old", {"/a/x/util.py": "x", "/a/y/util.py": "y", "/a/gone.py": "g"})
    new = dump_of("new", {"/b/y/util.py": "y", "/b/x/util.py": "edited", "/b/new.py": "n"})
    rows = tool("sourcefile", "diff", old, new, "--json", code=1).json
    assert [(row["file_path"], row["other"], row["change"]) for row in rows] == [
        ("/a/x/util.py", "/b/x/util.py", "changed"),
        ("/a/gone.py", "/a/gone.py", "removed"),
        ("/b/new.py", "/b/new.py", "added"),
    ]


def test_an_edit_changes_one_record_and_keeps_positions(copy):
    dump = copy("dump")
    before = events_of(file_of(dump, "source_files"))
    tool(
        "sourcefile",
        "set",
        dump,
        "log_zero.py",
        "--file-path",
        "/app/train.py",
        "--append",
        "#",
        "-i",
    )
    after = events_of(file_of(dump, "source_files"))
    assert sum(a != b for a, b in zip(before, after, strict=True)) == 1
    first = tool("debug", "nan", dump, "--json", code=1).json["findings"][0]
    assert (first["file_path"], first["line"]) == ("/app/train.py", 16)


def test_a_damaged_record_keeps_its_position_and_blocks_edits(copy):
    dump = copy("dump")
    whole = tool("sourcefile", "list", dump, "--json").json
    file = file_of(dump, "source_files")
    file.write_bytes(file.read_bytes()[:30] + b"?" + file.read_bytes()[31:])
    assert tool("sourcefile", "list", dump, "--json").json == whole[1:]
    refusal = tool("sourcefile", "set", dump, "log_zero.py", "--append", "#", "-i", code=2)
    assert "tfpbtool repair" in refusal.err


def source_file(path, host="h", text="x"):
    tool(
        "new",
        "SourceFile",
        f"file_path={path}",
        f"host_name={host}",
        f"lines[0]={text}",
        "-o",
        "s.pb",
    )
    return "s.pb"


@pytest.mark.parametrize(
    ("path", "host"),
    [
        ("../../up.py", "h"),
        ("/a/../../../up.py", ".."),
        ("up.py", "../.."),
        ("C:\\..\\up.py", "/"),
        ("..", ""),
    ],
)
def test_dump_stays_inside_its_folder(tmp_path, path, host):
    tool("sourcefile", "dump", source_file(path, host), "a/b/out", "-t", "SourceFile")
    (written,) = [file for file in tmp_path.rglob("*") if file.is_file() and file.name != "s.pb"]
    assert written.is_relative_to(tmp_path / "a/b/out")


@pytest.mark.parametrize("link", ["out/h", "out/h/a.py"])
def test_dump_does_not_follow_a_symlink_out(tmp_path, link):
    Path("elsewhere").mkdir()
    Path(link).parent.mkdir(parents=True)
    Path(link).symlink_to(tmp_path / "elsewhere" / Path(link).relative_to("out/h"))
    result = tool("sourcefile", "dump", source_file("a.py"), "out", "--force", code=2)
    assert "symlink" in result.err
    assert not list(Path("elsewhere").iterdir())


def test_dump_overwrites_other_content_only_by_force():
    tool("sourcefile", "dump", source_file("a.py"), "out")
    tool("sourcefile", "dump", source_file("a.py", text="y"), "out", code=2)
    assert Path("out/h/a.py").read_text() == "x"
    tool("sourcefile", "dump", "s.pb", "out", "--force")
    assert Path("out/h/a.py").read_text() == "y"


def test_runs_that_disagree_get_folders_of_their_own(copy):
    dump = copy("dump")
    for file in list(dump.iterdir()):
        file.with_name(file.name.replace(".1", ".2", 1)).write_bytes(file.read_bytes())
    events = events_of(file := sorted(dump.glob("*.source_files"))[1])
    next(e for e in events if e.source_file.file_path.endswith("log_zero.py")).source_file.lines[
        0
    ] = "#"
    rewrite(file, events)
    tool("sourcefile", "dump", dump, "out", "--user")
    assert (
        len({file.read_text() for file in Path("out").glob("tfdbg*/trainer-0/**/log_zero.py")}) == 2
    )


def test_escape_sequences_do_not_reach_the_terminal():
    file = source_file("/a/\x1b]0;title\x07.py", text="print('\x1b[2J\x9b[bold]')")
    for command in (["show"], ["list"], ["grep", "print"], ["show", "--json"]):
        arguments = ["sourcefile", command[0], file, *command[1:], "-t", "SourceFile"]
        shown = on_terminal(*arguments, env={"NO_COLOR": "1"})
        assert shown.code == 0
        assert not {"\x1b", "\x07", "\x9b"} & set(shown.out)
