"""Each script in fixtures/ has, beside it, what `check` and `plan` print for it."""

import pytest

from tests.support import ROOT, sbatchlint


@pytest.mark.parametrize("script", sorted(path.name for path in ROOT.glob("fixtures/*.sbatch")))
def test_output(script):
    path = f"fixtures/{script}"
    printed = sbatchlint(path, cwd=ROOT).stdout + sbatchlint("plan", path, cwd=ROOT).stdout
    assert printed == (ROOT / path).with_suffix(".txt").read_text(encoding="utf-8")
