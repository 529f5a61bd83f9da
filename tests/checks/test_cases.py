import subprocess
from pathlib import Path

import pytest

from sbatchlint import lint_paths
from sbatchlint.engine.fixes.fixing import apply_edits
from tests.checks.casefiles import FOLDER, read_cases, transcript
from tests.support import serious

UNREADABLE = {"shell/unparsed", "shell/syntax-error"}
CASES = [
    pytest.param(case, id=f"{path.stem}: {case.title}")
    for path in sorted(FOLDER.glob("*.cases"))
    for case in read_cases(path)
]


@pytest.mark.parametrize("case", CASES)
def test_case(case, project):
    name = case.write()
    found = lint_paths([name], case.options)
    assert [diagnostic.rule for diagnostic in found] == case.rules
    assert transcript(found) == case.said


@pytest.mark.parametrize(
    "case", [case for case in CASES if any(" fix: " in x for x in case.values[0].said)]
)
def test_each_fix_mends_its_finding_and_breaks_nothing(case, project):
    name = case.write()
    found = lint_paths([name], case.options)
    for diagnostic in (diagnostic for diagnostic in found if diagnostic.fix):
        case.write()
        path = Path(diagnostic.path)
        path.write_bytes(apply_edits(path.read_bytes().decode(), diagnostic.fix.edits).encode())
        left = lint_paths([name], case.options)
        assert len(serious(left)) < len(serious(found)) or len(left) < len(found)
        assert {d.rule for d in serious(left)} <= {d.rule for d in found}
        is_bash = path.suffix in (".sbatch", ".sh") and b"python" not in path.read_bytes()[:25]
        if is_bash and not UNREADABLE & set(case.rules):
            assert subprocess.run(["bash", "-n", path]).returncode == 0
