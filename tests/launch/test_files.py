from sbatchlint import lint_paths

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
