"""What a file's name and form promise beyond its message."""

import pytest
from harness import EXAMPLES, tool


@pytest.mark.parametrize("destination", [["-i"], ["-o", "copy"]])
def test_a_saved_model_keeps_the_encoding_of_its_name(copy, destination):
    model = copy("model")
    assert (
        "goes by this file's name"
        in tool("convert", model, "--to", "text", *destination, code=2).err
    )
    assert (model / "saved_model.pb").read_bytes() == (
        EXAMPLES / "model/saved_model.pb"
    ).read_bytes()


def test_diff_sees_every_key_of_a_tf_config():
    changed = (
        (EXAMPLES / "tf_config.json").read_bytes().replace(b'"index": 1', b'"index": 0, "trial": 7')
    )
    rows = tool("diff", EXAMPLES / "tf_config.json", "-", stdin=changed, code=1).rows
    assert rows == [["task.index", "changed", "1", "0"], ["task.trial", "added", "", "7"]]


def test_verify_says_how_much_of_a_cut_file_is_missing():
    cut = (EXAMPLES / "train.xplane.pb").read_bytes()[:20000]
    for command, code in (("verify", 1), ("show", 2)):
        result = tool(command, "-", stdin=cut, code=code)
        assert "29,779 bytes missing" in result.out + result.err
