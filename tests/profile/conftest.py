import shutil
from pathlib import Path

import pytest
from google.protobuf import text_format
from harness import EXAMPLES

from tfpbtool.schema.generated.xplane_pb2 import XSpace

# Times are picoseconds. `outer` holds `inner`; the GPU's line starts 1,000 later.
SMALL = """
planes {
  name: "/host:CPU"
  lines {
    id: 1 name: "main"
    events { metadata_id: 1 offset_ps: 0 duration_ps: 100 stats { metadata_id: 1 ref_value: 2 } }
    events { metadata_id: 2 offset_ps: 10 duration_ps: 30 stats { metadata_id: 3 int64_value: 0 } }
    events { metadata_id: 3 offset_ps: 200 }
  }
  lines { id: -2 name: "pool" events { metadata_id: 4 offset_ps: 500 duration_ps: 20 } }
  lines { id: 3 name: "pool" }
  event_metadata { key: 1 value { id: 1 name: "outer" child_id: 5 } }
  event_metadata { key: 2 value { id: 2 name: "inner" display_name: "in" } }
  event_metadata { key: 3 value { id: 3 name: "mark" } }
  event_metadata { key: 4 value { id: 4 name: "inner" } }
  event_metadata { key: 5 value { id: 5 name: "child" stats { metadata_id: 4 str_value: "x" } } }
  stat_metadata { key: 1 value { id: 1 name: "kind" } }
  stat_metadata { key: 2 value { id: 2 name: "shared text" } }
  stat_metadata { key: 3 value { id: 3 name: "step" } }
  stat_metadata { key: 4 value { id: 4 name: "of child" } }
}
planes {
  id: 2 name: "/device:GPU:0"
  lines {
    id: 9 display_id: 1 name: "Stream" display_name: "Compute" timestamp_ns: 1
    events { metadata_id: 1 offset_ps: 5 duration_ps: 70 }
  }
  event_metadata { key: 1 value { id: 1 name: "kernel" } }
}
planes { name: "/host:metadata" event_metadata { key: 77 value { id: 77 name: "program" } } }
planes {
  name: "Task Environment"
  stat_metadata { key: 1 value { id: 1 name: "profile_start_time" } }
  stats { metadata_id: 1 uint64_value: 1700000000000000000 }
}
"""


@pytest.fixture
def small():
    """Writes the small profile, with some (old, new) replacements in its text."""

    def make(*replacements, name="small.xplane.pb"):
        text = SMALL
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        Path(name).write_bytes(text_format.Parse(text, XSpace()).SerializeToString())
        return Path(name)

    return make


@pytest.fixture
def logs():
    """A log directory whose newest run has two hosts."""
    for original, name in [
        ("train_slow", "2026_01_30_09_00_00/old"),
        ("train", "2026_01_31_09_00_00/a"),
        ("train_host1", "2026_01_31_09_00_00/b"),
    ]:
        target = Path(f"logs/plugins/profile/{name}.xplane.pb")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(EXAMPLES / f"{original}.xplane.pb", target)
    return Path("logs")
