"""The layers below the kinds know no kind, and a new kind needs nothing but its own class."""

import pkgutil
import re
from pathlib import Path

import pytest
from harness import EXAMPLES, ROOT

from tfpbtool.document.kind import Catalog, FileType, Kind, grade
from tfpbtool.document.loading import Loader
from tfpbtool.document.verify import Verification, VerifyOptions
from tfpbtool.files.source import Source
from tfpbtool.kinds import CATALOG
from tfpbtool.kinds.cluster.forms import literal
from tfpbtool.kinds.cluster.load import load_cluster

LOWER_LAYERS = ["document", "message", "encoding", "files"]
FILE_NAMES = (
    "saved_model|fingerprint|xplane|tfdbg|tfevents|source_files|[.]meta\\b|[.]trace\\b"
    "|ckpt|[.]data-"
)
CLUSTER_SYNTAX = "TF_CONFIG|tf-config|cluster-spec|ClusterSpec"


@pytest.mark.parametrize("layer", LOWER_LAYERS)
def test_a_lower_layer_names_no_message_file_or_cluster_syntax(layer):
    ordinary_words = {"Device", "Event", "Example", "Resource", "Trace"}
    types = {name.rpartition(".")[2] for name in CATALOG.types} - ordinary_words
    forbidden = "|".join([*types, FILE_NAMES, CLUSTER_SYNTAX, "schema[.]generated"])
    files = list((ROOT / "tfpbtool" / layer).rglob("*.py"))
    assert files
    assert {file.name: found for file in files if (found := mentions(forbidden, file))} == {}


def mentions(pattern, file):
    return re.findall(pattern, file.read_text("utf-8"))


def test_only_the_output_layer_asks_about_the_terminal():
    asking = [file for file in (ROOT / "tfpbtool").rglob("*.py") if mentions("isatty", file)]
    assert {file.parent.name for file in asking} == {"output"}


class SaverKind(Kind):
    types = (FileType("SaverDef", "saver", lambda saver: grade(saver.save_tensor_name, True)),)
    folder_noun = "saver"

    def find_files(self, folder):
        return [str(file) for file in Path(folder).glob("*.saver")]


def test_a_new_kind_is_detected_and_verified_from_its_declaration(monkeypatch):
    monkeypatch.setattr("tfpbtool.kinds.SaverKind", SaverKind, raising=False)
    loader = Loader(Catalog(["tfpbtool.kinds:SaverKind"]))
    Path("a.saver").write_bytes(b"\x12\x04save")
    assert loader.load_one(".").message.save_tensor_name == "save"
    results = Verification(loader, ["."], VerifyOptions()).iter_results()
    assert [result.is_ok for result in results] == [True]


def test_a_tf_config_is_parsed_once(monkeypatch):
    texts = []
    parse = literal.from_json
    monkeypatch.setattr(literal, "from_json", lambda text: texts.append(text) or parse(text))
    assert load_cluster(Loader(CATALOG), Source(str(EXAMPLES / "tf_config.json"))).task
    assert len(texts) == 1


def test_every_name_in_a_string_resolves():
    names = [
        name
        for file in (ROOT / "tfpbtool").rglob("*.py")
        for name in mentions(r'"(tfpbtool\.[\w.]+:\w+)"', file)
    ]
    assert len(names) > 20
    assert all(pkgutil.resolve_name(name) for name in names)
