"""`dataset` on big shards and on many small ones."""

from collections.abc import Iterator

from inputs import Inputs
from measure import Row, medians, memory_cap, once, tfpbtool, time_ratio

from groups.scale import made_shards, made_small_shards


def rows(inputs: Inputs) -> Iterator[Row]:
    shards = made_shards(inputs)
    ours, verify = medians(
        tfpbtool("dataset", shards), tfpbtool("verify", "--finite", shards), rounds=3
    )
    yield time_ratio("`dataset` on 1 GB of Examples, against `verify --finite`", ours, verify, 3)
    yield memory_cap("the largest of its processes", ours, 200)
    usual, many = (once(tfpbtool("dataset", made_small_shards(inputs, n))) for n in (1000, 10**4))
    yield time_ratio("`dataset` on 10,000 small shards, against 1,000", many, usual, 12)
