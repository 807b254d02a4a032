"""One TF_CONFIG a line, as `cluster tf-config --all` prints them."""

import re
from collections.abc import Iterator

from tfpbtool.kinds.cluster.forms.syntax.definition import Found, define_variable
from tfpbtool.kinds.cluster.forms.syntax.traced import Traced


def find_definitions(source: Traced) -> Iterator[Found]:
    for line in re.finditer(r"\S.*", source.text):
        yield define_variable(source.find_offset(line.start()), source.cut_part(*line.span()))
