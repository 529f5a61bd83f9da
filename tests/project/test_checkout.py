import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from sbatchlint.checkout import limits
from sbatchlint.checkout.paths import ProjectPath
from sbatchlint.checkout.tree import checkout_around, sharing
from sbatchlint.core import gitignore
from sbatchlint.programs.imports import ImportPath, relative_import
from sbatchlint.programs.python.syntax import tree_of
from tests.support import examples


@pytest.fixture
def root(tmp_path):
    return ProjectPath.root_of(tmp_path)


def test_a_path_tells_files_from_folders(project, root):
    project("conf/b.yaml", "b: 1\n")
    project("conf/a.yaml", "a: 1\n")
    assert (root / "conf").names() == ("a.yaml", "b.yaml")
    assert (root / "conf/../conf/a.yaml").read().chars == "a: 1\n"
    assert (root / "conf").is_folder
    assert (root / "conf").read() is None
    assert not (root / "conf/c.yaml").exists


def test_nothing_outside_the_root_is_seen(project, root, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("elsewhere")
    (outside / "a.py").write_text("")
    (tmp_path / "link").symlink_to(outside)
    for path in (root / f"../{outside.name}", root / str(outside), root / "link"):
        assert (path.names(), (path / "a.py").peek()) == ((), None)
        assert (path / "b.py").may_appear


@pytest.mark.parametrize(
    ("name", "may_appear"),
    [
        ("fit.py", False),
        ("local.yaml", True),
        ("conf/local.yaml", False),
        ("build", True),
        ("build/deep/fit.py", True),
        ("vendor/trainer/fit.py", True),
        ("vendor/fit.py", False),
        ("broken/fit.py", True),
    ],
)
def test_what_only_the_cluster_may_have(project, root, tmp_path, name, may_appear):
    project(".gitignore", "*.[a-Z]\nlocal.yaml\nbuild/\n")
    project("conf/.gitignore", "!local.yaml\n")
    project(".gitmodules", '[submodule "trainer"]\n\tpath = vendor/trainer\n')
    (tmp_path / "broken").symlink_to("nowhere")
    assert (root / name).may_appear == may_appear


def test_only_the_scripts_of_one_run_share_a_checkout(project, tmp_path):
    folder = str(tmp_path.resolve())
    with sharing({}):
        first = checkout_around(folder)
        assert checkout_around(folder) is first
    assert checkout_around(folder) is not first


def test_a_run_forgets_what_it_has_read_when_that_goes_on_growing(project, root, monkeypatch):
    monkeypatch.setattr(limits, "KEPT_BYTES", 10)
    project("a.py", "import b\n")
    project("b.py", "import a\n")
    checkouts = {}

    def read(name):
        with sharing(checkouts):
            return tree_of(ProjectPath(checkout_around(root.path), name, root.reader))

    first = read("a.py")
    assert read("a.py") is first
    read("b.py")
    assert read("a.py") is not first


def _spelt_from(*pieces):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=4).map("".join)


@settings(max_examples=examples(500), derandomize=True, deadline=None)
@given(
    line=_spelt_from("a", "b", "ab", "*", "**", "?", "/", "!", " ", "[ab]", "\\a", "\\ ", "."),
    name=_spelt_from("a", "b", "a/", "b/", "a.", "a ", "!"),
)
def test_an_ignore_line_matches_only_names_that_hold_its_fixed_part(line, name):
    try:
        verdict = GitIgnoreSpec.from_lines([line]).check_file(name).include
    except ValueError:
        return
    assert verdict is None or gitignore._fixed_part(line) in name


@pytest.mark.parametrize(
    ("module", "found"),
    [
        ("both", "a/both/__init__.py"),
        ("plain", "b/plain.py"),
        ("space", "a/space"),
        ("space.two", "b/space/two.py"),
        ("both.hidden", None),
        ("plain.inner", None),
        ("", None),
    ],
)
def test_modules_are_found_in_the_order_of_import(project, root, module, found):
    names = "a/both/__init__.py a/both.py b/both/hidden.py a/plain/inner.py b/plain.py"
    for name in [*names.split(), "a/space/one.py", "b/space/two.py"]:
        project(name, "")
    path = ImportPath((root / "a", root / "b")).find(module)
    assert (path and path.relative) == found


def test_a_relative_import_counts_its_dots(project, root):
    for name in ("lab/__init__.py", "lab/nets.py", "lab/cli/fit.py"):
        project(name, "")
    importer = root / "lab/cli/fit.py"
    assert relative_import(importer, 2, "nets") == root / "lab/nets.py"
    assert relative_import(importer, 2, None) == root / "lab/__init__.py"
    assert relative_import(importer, 1, "nets") is None


def test_a_link_inside_the_project_is_followed(project, root, tmp_path):
    project("code/fit.py", "")
    (tmp_path / "link").symlink_to("code")
    assert (root / "link/fit.py").is_file
    assert (root / "link/fit.py").resolved() == root / "code/fit.py"
    assert not (root / "link/score.py").may_appear
