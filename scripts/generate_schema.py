"""Compile protos/ into tfpbtool/schema/generated/. With --check, fail if they differ."""

import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from generated_files import ROOT, sync

PROTOS = ROOT / "protos"
PROTOC = Path(sysconfig.get_path("scripts")) / "protoc"

# protoc registers in the default pool, where our names would collide with TensorFlow's.
INTO_PRIVATE_POOL = [
    (
        r"from google.protobuf import descriptor_pool as .*",
        "from tfpbtool.schema import pool as _pool",
    ),
    (r"from google.protobuf import symbol_database as .*\n", ""),
    (r"_sym_db = .*\n", ""),
    (r"from google.protobuf import (\w+_pb2) as (\w+)", r"\g<0>\n_pool.adopt(\2.DESCRIPTOR)"),
    (r"_descriptor_pool\.Default\(\)", "_pool.POOL"),
    (r"_builder\.BuildTopDescriptorsAndMessages\(", "_pool.build_classes("),
]


def compile_protos() -> dict[str, str]:
    names = sorted(path.name for path in PROTOS.rglob("*.proto"))
    with tempfile.TemporaryDirectory() as out:
        includes = [f"-I{PROTOS}", f"-I{PROTOS / 'views'}"]
        outputs = [f"--python_out={out}", f"--pyi_out={out}"]
        subprocess.run([PROTOC, *includes, *outputs, *names], check=True)
        return {path.name: adapt(path) for path in Path(out).iterdir()}


def adapt(path: Path) -> str:
    code = re.sub(r"(?m)^import (\w+_pb2) as", r"from . import \1 as", path.read_text())
    if path.suffix == ".py":
        for pattern, replacement in INTO_PRIVATE_POOL:
            code = re.sub(pattern, replacement, code)
    return code


if __name__ == "__main__":
    files = {"__init__.py": "", **compile_protos()}
    sys.exit(sync(ROOT / "tfpbtool/schema/generated", files, owns_folder=True))
