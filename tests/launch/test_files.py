import pytest

from sbatchlint import lint_paths, lint_text
from sbatchlint.checkout.files import Files
from sbatchlint.core.limits import INCLUDED_FILES, VALUE_CHARACTERS
from sbatchlint.core.source import Sources
from sbatchlint.core.text import computed

JOB = "#!/bin/bash\n#SBATCH -N1 --gres=gpu:2\nsource {}\ntorchrun --nproc_per_node=$N fit.py\n"


def rules(path):
    return [found.rule for found in lint_paths([path])]


def test_a_path_may_start_at_the_repository_root(project):
    project("conf/env.sh", "N=4\n")
    assert rules(project("jobs/a.sbatch", JOB.format("conf/env.sh"))) == ["launch/too-many-workers"]


def test_two_files_that_differ_are_unknown(project):
    project("env.sh", "N=4\n")
    project("jobs/env.sh", "N=8\n")
    assert rules(project("jobs/a.sbatch", JOB.format("env.sh"))) == []


def test_nothing_outside_the_project_is_read(project, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("elsewhere") / "env.sh"
    outside.write_text("N=4\n")
    (tmp_path / "link.sh").symlink_to(outside)
    assert rules(project("a.sbatch", JOB.format(outside))) == []
    assert rules(project("a.sbatch", JOB.format("link.sh"))) == []


def test_a_finding_in_another_file_points_back_to_the_job(project):
    project("node.sh", "module load a/1 a/2\n")
    (found,) = lint_paths([project("a.sbatch", "#!/bin/bash\n#SBATCH -n1\n\nbash node.sh\n").name])
    assert (found.path, found.related[-1].path, found.related[-1].line) == (
        "node.sh",
        "a.sbatch",
        4,
    )


def test_a_text_without_a_place_reads_no_file(project):
    assert lint_text(JOB.format(project("env.sh", "N=4\n"))) == []


def test_another_file_is_named_in_the_way_that_the_job_was(project):
    other = project("node.sh", "module load a/1 a/2\n")
    job = project("a.sbatch", "#!/bin/bash\n#SBATCH -n1\nbash node.sh\n")
    assert [found.path for found in lint_paths([job])] == [str(other)]


@pytest.mark.parametrize(
    ("count", "found"),
    [(INCLUDED_FILES, "launch/too-many-workers"), (INCLUDED_FILES + 1, "file/not-checked")],
)
def test_a_file_past_the_limit_is_not_read_and_that_is_said(project, count, found):
    names = [project(f"{number}.sh", "").name for number in range(count - 1)]
    project("env.sh", "N=4\n")
    assert rules(project("a.sbatch", JOB.format("\nsource ".join([*names, "env.sh"])))) == [found]


@pytest.mark.parametrize(
    ("size", "known"), [(VALUE_CHARACTERS - 1, True), (VALUE_CHARACTERS, False)]
)
def test_a_written_file_past_the_limit_is_unknown(size, known):
    files, path = Files(Sources(), None), computed("/tmp/written")
    files.write(path, computed("x" * size), append=False)
    assert (files.read(path).known is not None) == known
