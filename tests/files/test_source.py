"""Reading a source, and the names of places."""

import gzip
import sys
import tracemalloc
from pathlib import Path

import pytest

from tfpbtool.cli.main import run
from tfpbtool.errors import Refused
from tfpbtool.files import guard, places, urls
from tfpbtool.files.source import Source


def test_a_closed_standard_input_is_named(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", None)
    assert run(["show", "-"]) == 2
    assert "standard input is closed" in capsys.readouterr().err


@pytest.mark.parametrize("stored", [bytes, gzip.compress])
def test_a_big_file_is_held_once(stored):
    size = 60_000_000
    Path("big").write_bytes(stored(bytes(size)))
    tracemalloc.start()
    try:
        assert len(Source("big").read()) == size
        assert tracemalloc.get_traced_memory()[1] < 1.4 * size
    finally:
        tracemalloc.stop()


def test_compressed_content_that_was_first_only_counted_is_whole(monkeypatch):
    monkeypatch.setattr("tfpbtool.files.source._SURELY_FINE_BYTES", 3_000_000)
    data = bytes(range(251)) * 30_000
    Path("big").write_bytes(gzip.compress(data))
    assert Source("big").read() == data


def test_the_guard_knows_a_file_that_was_read_by_url():
    Path("input").write_bytes(b"x")
    with guard.guard_inputs():
        Source(f"file://{Path('input').resolve()}").read()
        with pytest.raises(Refused):
            guard.require_replaceable("input", None)


@pytest.mark.parametrize(
    ("place", "name"),
    [
        ("https://me:p@ss@h.example:8/a@b.pb?sig=x/y", "https://h.example:8/a@b.pb"),
        ("https://token@h.example/a b.pb?x", "https://h.example/a b.pb"),
        ("http://h.example:8?mail=a@b", "http://h.example:8"),
        ("sftp://me:pa/ss@h.example/a.pb", "sftp://h.example/a.pb"),
        ("az://box/a.pb?sv=1&sig=x", "az://box/a.pb"),
        ("zip://a.pb::https://me:x@h.example/b.zip?sig=x", "zip://a.pb::https://h.example/b.zip"),
    ],
)
def test_secrets_are_left_out_of_a_name(place, name):
    assert Source(place).name == name
    assert urls.hide_secrets(f"{place}: no, '{place}'.") == f"{name}: no, '{name}'."


@pytest.mark.parametrize(
    "place", ["a?b=c", "s3://b/why?.pb", "s3://b/a?versionId=1", "abfs://box@account/a"]
)
def test_other_names_stay(place):
    assert Source(place).name == place


def test_a_query_stays_at_the_end():
    url = "https://h.example/a/b%20c.pb?sig=x/y"
    assert places.get_base_name(url) == "b c.pb"
    assert places.join(places.get_parent(url), "d") == "https://h.example/a/d?sig=x/y"
