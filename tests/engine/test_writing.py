"""`--fix` changes a file's content and nothing else, and `--diff` says the same to git."""

import os
import resource
import struct
import subprocess
import sys

import pytest

from sbatchlint import SbatchlintError
from sbatchlint.engine.fixes.writing import write_file
from tests.support import ROOT, sbatchlint

FAULTY = b"#!/bin/bash\n#SBATCH --time=2h\n./solver\n"
MENDED = FAULTY.replace(b"2h", b"02:00:00")
NOBODY = 65534
# As Linux stores it: the owner and the user `nobody` may write, and the group may only read.
ENTRIES = [(0x01, 6, -1), (0x02, 6, NOBODY), (0x04, 4, -1), (0x10, 6, -1), (0x20, 0, -1)]
ACL = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in ENTRIES)


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except (OSError, AttributeError):
        pytest.skip(f"this file system has no {name}")


@pytest.mark.parametrize(("name", "value"), [("user.a", b"b"), ("system.posix_acl_access", ACL)])
def test_attributes_and_acls_are_kept(project, name, value):
    path = project("a.sbatch", FAULTY)
    set_attribute(path, name, value)
    mode = path.stat().st_mode
    write_file("a.sbatch", MENDED, FAULTY)
    assert (path.read_bytes(), os.getxattr(path, name), path.stat().st_mode) == (
        MENDED,
        value,
        mode,
    )


def test_the_folders_default_acl_is_not_gained(project, tmp_path):
    path = project("a.sbatch", FAULTY)
    set_attribute(tmp_path, "system.posix_acl_default", ACL)
    write_file("a.sbatch", MENDED, FAULTY)
    assert path.read_bytes() == MENDED and "system.posix_acl_access" not in os.listxattr(path)


@pytest.mark.parametrize("new", [MENDED, b"#!/bin/sh\n"])
def test_a_hard_link_sees_the_change(project, tmp_path, new):
    os.link(project("a.sbatch", FAULTY), "twin")
    write_file("a.sbatch", new, FAULTY)
    assert (tmp_path / "twin").read_bytes() == new and os.path.samefile("a.sbatch", "twin")
    assert sorted(os.listdir()) == [".git", "a.sbatch", "twin"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_is_kept(project):
    os.chown(path := project("a.sbatch", FAULTY), NOBODY, NOBODY)
    write_file("a.sbatch", MENDED, FAULTY)
    assert (path.stat().st_uid, path.stat().st_gid) == (NOBODY, NOBODY)


def test_a_plain_file_is_replaced_in_one_step(project):
    with project("a.sbatch", FAULTY).open("rb") as being_read:
        write_file("a.sbatch", MENDED, FAULTY)
        assert being_read.read() == FAULTY


def test_a_file_with_no_room_to_grow_is_left_whole(project):
    os.link(path := project("a.sbatch", FAULTY), "twin")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "sbatchlint", "--fix", "a.sbatch"],
        capture_output=True,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(FAULTY) + 1,) * 2),
    )
    assert (done.returncode, path.read_bytes()) == (2, FAULTY) and b"not written" in done.stderr


@pytest.mark.parametrize("linked", [False, True])
def test_a_file_that_changed_meanwhile_is_left_alone(project, linked):
    path = project("a.sbatch", "theirs")
    if linked:
        os.link(path, ".git/twin")
    with pytest.raises(SbatchlintError, match="changed while"):
        write_file("a.sbatch", b"ours", expected=b"what we read")
    assert path.read_text() == "theirs" and sorted(os.listdir()) == [".git", "a.sbatch"]


def test_a_byte_order_that_would_change_is_left_with_a_reason(project):
    data = b"\xfe\xff" + FAULTY.decode().encode("utf-16-be")
    path = project("a.sbatch", data)
    assert "save it as UTF-8 first" in sbatchlint("--fix").stderr and path.read_bytes() == data


def apply_diff(argument, cwd):
    command = [sys.executable, "-m", "sbatchlint", "--diff", argument]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    patch = subprocess.run(command, capture_output=True, cwd=cwd, env=environment).stdout
    subprocess.run(["git", "apply"], input=patch, cwd=cwd, check=True)


@pytest.mark.parametrize(
    ("name", "argument", "folder"),
    [
        ("sub/job.sh", "sub/job.sh", "."),
        ("sub/job.sh", "./sub/../sub/job.sh", "."),
        ("sub/job.sh", "{root}/sub/job.sh", "."),
        ("sub/job.sh", "job.sh", "sub"),
        ("my jobs/a b.sh", ".", "."),
        ('é\t"\\\n.sh', ".", "."),
    ],
)
def test_a_diff_applies_whatever_the_name(project, tmp_path, name, argument, folder):
    subprocess.run(["git", "init", "-q"], check=True)
    path = project(name, FAULTY)
    apply_diff(argument.format(root=tmp_path), folder)
    assert path.read_bytes() == MENDED


@pytest.mark.parametrize(
    ("faulty", "mended"),
    [
        (FAULTY + b"# \xe9 \f", MENDED + b"# \xe9 \f"),
        (FAULTY.replace(b"\n", b"\r\n"), MENDED),
        (FAULTY.replace(b"\n", b"\r"), MENDED),
        (b"\xef\xbb\xbf" + FAULTY, MENDED),
    ],
)
def test_a_diff_applies_whatever_the_bytes(project, faulty, mended):
    path = project("a.sbatch", faulty)
    apply_diff("a.sbatch", ".")
    assert path.read_bytes() == mended
