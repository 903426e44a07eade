"""What users stored with a release opens whole."""

import pytest
from books import ROOT

import xlgen

RELEASED = [p for p in sorted((ROOT / "tests" / "released").glob("*/*")) if p.suffix != ".csv"]


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_what_a_release_stored_still_opens(path, build):
    assert xlgen.verify(build(path) if path.suffix == ".toml" else path).first_mismatch is None
