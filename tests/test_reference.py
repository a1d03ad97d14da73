"""Values that were computed independently, by an unpruned search and a floating-point LP."""

import json

import pytest
from support import ROOT

import gbs_dist

REFERENCE = json.loads((ROOT / "tests/data/reference.json").read_text())


@pytest.mark.parametrize("source", REFERENCE)
def test_reference_values(source):
    expected = REFERENCE[source]["measures"]
    result = gbs_dist.analyze(source, expected, workers=0, time_limit=None, witnesses="none")
    assert result.n == REFERENCE[source]["n"]
    assert {name: str(result[name]) for name in expected} == expected
    assert not result.violations
