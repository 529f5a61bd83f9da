"""Reading an environment's folders gives the same answer as starting its Python."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from sbatchlint.host.disk import Disk
from sbatchlint.host.python.conda import find_environment
from sbatchlint.host.python.packages import importable_names

NAMES = ["json", "_ctypes", "pip", "torch", "one_file", "package", "linked", "only_metadata"]


def really_importable(prefix, home):
    code = f"from importlib.util import find_spec; print(*filter(find_spec, {NAMES}))"
    command = [f"{prefix}/bin/python", "-c", code]
    return set(subprocess.check_output(command, env={"HOME": home}, cwd="/", text=True).split())


@pytest.fixture
def site(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    return tmp_path / "env/lib/python{}.{}/site-packages".format(*sys.version_info)


def names_of(site):
    return importable_names(str(site.parents[2]), Disk([]), {})


def test_a_real_virtualenv(site, tmp_path):
    for folder in (site / "package", site / "only_metadata-1.dist-info", tmp_path / "src/linked"):
        folder.mkdir(parents=True)
    (site / "one_file.py").touch()
    (site / "project.pth").write_text(f"# a remark\n{tmp_path}/src\n")
    expected = {"json", "_ctypes", "one_file", "package", "linked"}
    assert names_of(site) & set(NAMES) == expected
    assert really_importable(tmp_path / "env", str(tmp_path)) == expected


def test_a_real_conda_environment(tmp_path):
    prefix = os.environ.get("SBATCHLINT_CONDA_ENVIRONMENT")
    if not prefix:
        pytest.skip("SBATCHLINT_CONDA_ENVIRONMENT names no conda environment with Python")
    names = importable_names(prefix, Disk([]), {"HOME": str(tmp_path)})
    assert names & set(NAMES) == really_importable(prefix, str(tmp_path))


def test_an_editable_install(site):
    (site / "__editable__.a-1.pth").write_text("import __editable___a_1_finder; a.install()")
    (site / "__editable___a_1_finder.py").write_text("MAPPING: dict = {'mine': '/src/mine'}\n")
    assert "mine" in names_of(site)


@pytest.mark.parametrize(
    ("name", "content"),
    [("hook.pth", "import my_hook"), ("sitecustomize.py", ""), ("egg.pth", "./egg.pth")],
)
def test_what_may_add_anything(site, name, content):
    (site / name).write_text(content)
    assert names_of(site) is None


def test_the_packages_of_a_system_are_unknown(tmp_path):
    venv.create(tmp_path, system_site_packages=True, symlinks=True)
    assert importable_names(str(tmp_path), Disk([]), {}) is None


def lookup(name, home, roots):
    return find_environment(name, [str(root) for root in roots], Disk([]), {"HOME": str(home)})


def test_where_conda_looks(tmp_path):
    places = {"a": "conda/envs/a", "b": ".conda/envs/b", "c": "scratch/c"}
    for place in places.values():
        (tmp_path / place).mkdir(parents=True)
    (tmp_path / ".condarc").write_text("envs_dirs:\n  - $HOME/scratch\n")
    for name, place in places.items():
        assert Path(lookup(name, tmp_path, [tmp_path / "conda"]).folder) == tmp_path / place
    assert lookup("d", tmp_path, [tmp_path / "conda"])[:3] == (None, True, ("a", "b", "c"))


def test_a_conda_that_is_not_known_may_have_any_environment(tmp_path):
    assert not lookup("d", tmp_path, []).is_sure
    (tmp_path / ".condarc").write_text("envs_dirs: [$NOT_SET/envs]\n")
    assert not lookup("d", tmp_path, [tmp_path]).is_sure
