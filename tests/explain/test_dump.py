import pytest

from bpecompress.explain.dump import dump
from tests import cases


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("open-example", ["4: open", "raw_size 16, payload_size 10", "count 4, length 3"]),
        ("mixed-example", ["3: mixed codes", "-- repeat table", "shape_classes"]),
        ("filter-width-does-not-divide", ["in byte planes", "width 2, big-endian, left"]),
        ("skippable-alone", ["128: skippable"]),
    ],
)
def test_a_dump_explains_version_2(name, shown):
    lines = []
    dump(cases.GOOD[name][0], lines.append)
    assert [text for text in shown if text not in "\n".join(lines)] == []
