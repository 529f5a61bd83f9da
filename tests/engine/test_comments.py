"""Only real comments count, and one is removed only if that changes nothing."""

import pytest

from sbatchlint import lint_paths, lint_text
from sbatchlint.engine.examination import examine
from sbatchlint.engine.fixes.fixing import apply_edits, fix_text
from sbatchlint.engine.linter import lint
from sbatchlint.engine.settings.resolver import Settings
from sbatchlint.engine.suppression.ignoring import ways_to_ignore

HEAD = "#!/bin/bash\n#SBATCH -N1\n"
FAULT = "srun --mem=4 ./solver\n"
BLOCK = "```bash\n#SBATCH --mem=4\n```\n"


@pytest.fixture(autouse=True)
def in_an_empty_project(project):
    pass


def rules(text, path="job.sbatch"):
    return [found.rule for found in lint_text(text, path)]


def fixed(text, path="job.sbatch"):
    return fix_text(text, lambda chars: lint(path, chars, Settings()), unsafe=False)[0]


@pytest.mark.parametrize(
    "quoted",
    [
        "cat <<'E'\n# sbatchlint: {} and more\nE\n",
        "echo 'write # sbatchlint: {} there' now\n",
        'echo "\n# sbatchlint: {}\n"\n',
    ],
)
@pytest.mark.parametrize("words", ["ignore-file[memory]", "ignore[gpu]", "disable"])
def test_quoted_text_is_no_comment(quoted, words):
    script = HEAD + quoted.format(words) + FAULT
    assert rules(script) == ["memory/missing-unit"] and fixed(script) == script


def test_prose_is_no_comment():
    page = (
        f"Write `# sbatchlint: ignore-file[memory]` or # sbatchlint: ignore[gpu] there.\n\n{BLOCK}"
    )
    assert rules(page, "a.md") == ["memory/missing-unit"] and fixed(page, "a.md") == page


@pytest.mark.parametrize(
    "script",
    [
        f"sbatch <<'E'\n#!/bin/bash\n# sbatchlint: ignore[memory]\n{FAULT}E\n",
        f"{HEAD}bash -c '\n# sbatchlint: ignore[memory]\n{FAULT}'\n",
        f"{HEAD}# sbatchlint: ignore[memory/*]\n\n# why\nsrun \\\n  --mem=4 ./solver\n",
        "#!/usr/bin/env python\n# sbatchlint: ignore-file[memory]\n#SBATCH --mem=4\n",
    ],
)
def test_a_comment_in_code_silences(script):
    assert rules(script.replace("sbatchlint:", ""), "a.sh") == ["memory/missing-unit"]
    assert rules(script, "a.sh") == []


@pytest.mark.parametrize(
    ("path", "comment", "block"),
    [
        ("a.md", "<!-- sbatchlint: {} -->\n", BLOCK),
        ("a.rst", ".. sbatchlint: {}\n\n", ".. code:: bash\n\n   #SBATCH --mem=4\n\n"),
    ],
)
def test_a_comment_of_the_markup_covers_the_next_block(path, comment, block):
    assert len(rules(comment.format("ignore[memory]") + block * 2, path)) == 1
    assert rules(comment.format("ignore") + block, path) == []
    assert rules(block + comment.format("ignore-file[memory]") + block, path) == []
    assert rules(block + comment.format("ignore[memory]"), path)[-1] == "suppression/unused"


def test_an_unused_comment_goes_unless_that_joins_two_commands():
    assert fixed(f"{HEAD}a\n  # sbatchlint: ignore[memory]\nb # sbatchlint: ignore\n") == (
        f"{HEAD}a\nb\n"
    )
    for following in ("touch b", "touch"):
        script = f"{HEAD}echo a \\\n# sbatchlint: ignore[memory]\n{following}\n"
        assert "suppression/unused" in rules(script) and fixed(script) == script


@pytest.mark.parametrize("given", ["--gres=gpu:2 job.sbatch 4", "job.sbatch 8"])
def test_a_comment_that_a_submission_needs_is_kept(project, given):
    job = f"{HEAD}#SBATCH --gres=gpu:4\n# sbatchlint: ignore[launch]\n"
    project("job.sbatch", job := job + "torchrun --nproc_per_node=$1 fit.py\n")
    assert rules(job) == ["suppression/unused"]
    project("submit.sh", f"#!/bin/bash\nsbatch {given}\n")
    assert lint_paths(["."]) == [] and fixed(job) == job


def test_a_stale_comment_on_gpu_models_needs_no_profile():
    script = f"{HEAD}#SBATCH --gres=gpu:1  # sbatchlint: ignore[gpu/model-conflict]\n"
    assert rules(script) == ["suppression/unused"]


def ignored(text, path="job.sbatch"):
    """The text after each way that the editor offers to ignore its one finding."""
    (found,) = lint_text(text, path)
    ways = list(ways_to_ignore(found, examine(path, text, Settings())))
    results = {way.title.split(" ", 2)[2]: apply_edits(text, way.edits) for way in ways}
    assert all(lint_text(result, path) == [] for result in results.values())
    return results


def test_the_editor_ignores_a_rule_above_the_whole_command():
    command = "  srun \\\n    --mem=4 ./solver\n"
    assert ignored(HEAD + command) == {
        "here": f"{HEAD}  # sbatchlint: ignore[memory/missing-unit]\n{command}",
        "in this file": HEAD.replace("\n", "\n# sbatchlint: ignore-file[memory/missing-unit]\n", 1)
        + command,
    }


def test_the_editor_writes_no_comment_into_a_string_or_into_prose():
    assert list(ignored(f"{HEAD}bash -c '\n{FAULT}'\n")) == ["in this file"]
    assert ignored("> ```\n> #SBATCH --mem=4\n> ```\n", "a.md") == {
        "here": "> ```\n> # sbatchlint: ignore[memory/missing-unit]\n> #SBATCH --mem=4\n> ```\n"
    }
