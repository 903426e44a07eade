"""What users stored with a release opens whole."""

import numpy as np
import pytest
from books import ROOT, stored

import xlgen

RELEASED = [p for p in sorted((ROOT / "tests" / "released").glob("*/*")) if p.suffix != ".csv"]


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_what_a_release_stored_still_opens(path, build, request):
    # The trial of other inputs goes the same way for every workbook of a format.
    if path.stem not in ("article", "one-input", "trials", "held-out-ja"):
        request.getfixturevalue("no_trial")
    if path.suffix == ".toml":
        assert np.isfinite(stored(build(path))["final_b"])
    else:
        assert xlgen.verify(path).first_mismatch is None
