import gzip
from pathlib import Path

import pytest
from harness import EXAMPLES, tool
from strategies import field_bytes


@pytest.mark.parametrize("command", ["show", "verify", "convert", "identify"])
def test_a_message_over_2_gib(command):
    with open("saved_model.pb", "wb") as file:
        file.write((EXAMPLES / "model/saved_model.pb").read_bytes())
        file.truncate(2**31)  # sparse
    assert "2 GiB" in tool(command, "saved_model.pb", code=2).err
    Path("saved_model.pb").unlink()


def test_the_limit_holds_after_gunzip(monkeypatch):
    monkeypatch.setattr("tfpbtool.files.source.MAX_MESSAGE_BYTES", 10_000)
    packed = gzip.compress((EXAMPLES / "model/saved_model.pb").read_bytes())
    assert "after gunzip" in tool("show", "-", stdin=packed, code=2).err


def nested(encoding, rounds):
    """An ArgAttrs in which each round adds an AttrValue, a NameAttrList and a map entry."""
    if encoding == "text":
        return b'attr { key: "_k" value { func { ' * rounds + b"} } } " * rounds
    if encoding == "json":
        return b'{"attr": {"_k": {"func": ' * rounds + b"{}" + b"}}}" * rounds
    data = b""
    for number in [2] * (rounds - 1) + [1]:
        data = field_bytes(number, field_bytes(1, b"_k") + field_bytes(2, field_bytes(10, data)))
    return data


@pytest.mark.parametrize("encoding", ["binary", "text", "json"])
def test_nesting_up_to_the_limit_works(encoding):
    data = nested(encoding, 33)
    path = ".".join(["attr[_k].func"] * 33) + ".name"
    for to in ("binary", "text", "json"):
        edited = tool("set", "-", f"{path}=deep", "--to", to, stdin=data).data
        assert tool("get", "-", path, stdin=edited).out == "deep\n"


@pytest.mark.parametrize("rounds", [34, 2000])
@pytest.mark.parametrize("encoding", ["binary", "text", "json"])
@pytest.mark.parametrize(
    "words", [["show"], ["show", "-t", "ArgAttrs"], ["verify"], ["convert"]], ids=" ".join
)
def test_deeper_nesting_is_refused(words, encoding, rounds):
    assert "100 levels" in tool(*words, "-", stdin=nested(encoding, rounds), code=2).err


@pytest.mark.parametrize("rounds", [34, 2000])
@pytest.mark.parametrize("command", ["set", "get"])
def test_a_path_cannot_go_deeper_either(command, rounds):
    path = ".".join(["attr[_k].func"] * rounds) + (".name=x" if command == "set" else "")
    assert "100 levels" in tool(command, "-", path, stdin=nested("binary", 1), code=2).err


def test_an_edit_never_writes_what_is_too_deep_to_read():
    value = nested("text", 20).decode()
    assignment = ".".join(["attr[_k].func"] * 20) + f"={value}"
    assert "100 levels" in tool("set", "-", assignment, stdin=nested("binary", 1), code=2).err
    assert "100 levels" in tool("new", "ArgAttrs", assignment, "--to", "binary", code=2).err


@pytest.mark.parametrize(
    "data", [b"\x0b" * 2000 + b"\x0c" * 2000, nested("binary", 40)], ids=["groups", "messages"]
)
def test_raw_decoding_stops_too(data):
    assert "100 levels" in tool("show", "--raw", "-", stdin=data, code=2).err
