import difflib
import re

import pytest
from hypothesis import given
from strategies import randoms

from tfpbtool.document.editing.results import format_unified_diff


def edited_lines(rng, count):
    variety = rng.choice([2, 30, 10**9])
    old = [str(rng.randrange(variety)) for _ in range(count)]
    new = list(old)
    for _ in range(rng.choice([0, 1, 5, 40])):
        at = rng.randint(0, len(new))
        added = [str(rng.randrange(variety)) for _ in range(rng.choice([0, 1, 3, 150]))]
        new[at : at + rng.choice([0, 1, 3, 150])] = added
    return old, new


def applied(diff, old):
    new, done = [], 0
    for line in diff[2:]:
        if hunk := re.match(r"@@ -(\d+)(,0)?", line):
            start = int(hunk[1]) - (not hunk[2])
            new += old[done:start]
            done = start
            continue
        if line[0] != "+":
            assert old[done] == line[1:]
            done += 1
        if line[0] != "-":
            new.append(line[1:])
    return new + old[done:]


@pytest.mark.fuzz
@given(rng=randoms)
def test_a_short_file_gets_the_diff_of_difflib(rng):
    old, new = (lines[:300] for lines in edited_lines(rng, rng.choice([0, 1, 50])))
    expected = list(difflib.unified_diff(old, new, "a", "b", lineterm=""))
    assert format_unified_diff(old, new, "a", "b") == expected


@pytest.mark.fuzz
@given(rng=randoms)
def test_the_diff_of_a_long_file_leads_from_old_to_new(rng):
    old, new = edited_lines(rng, 2100)
    assert applied(format_unified_diff(old, new, "a", "b"), old) == new


@pytest.mark.parametrize("name", ["name: {}", "name: same"])
def test_a_change_in_every_block_shows_only_that(name):
    def graph(*device):
        return [line for n in range(3000) for line in ("node {", name.format(n), *device, "}")]

    diff = format_unified_diff(graph("device: a"), graph("device: b", "op: c"), "a", "b")
    changed = [line for line in diff[2:] if line[0] in "+-"]
    assert changed == ["-device: a", "+device: b", "+op: c"] * 3000
