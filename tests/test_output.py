"""Nothing is lost when a workbook is written."""

import errno
import os
import zipfile
from pathlib import Path

import pytest
from books import edit, stored

import xlgen


def test_an_untouched_workbook_is_replaced(build):
    path = build()
    xlgen.build(output=path, eta=0.5)
    assert stored(path)["eta"] == 0.5


def add_part(path):
    with zipfile.ZipFile(path, "a") as package:
        package.writestr("notes.txt", "mine")


@pytest.mark.parametrize("touch", [edit, add_part, lambda path: path.write_text("notes")])
def test_anything_else_needs_force(build, run, touch):
    path = build()
    touch(path)
    before = path.read_bytes()
    status, _, err = run("build", "-o", path)
    assert (status, "--force" in err, path.read_bytes()) == (2, True, before)
    assert run("build", "-o", path, "--force")[0] == 0
    assert path.read_bytes() != before


def test_a_save_during_the_build_is_not_overwritten(build):
    path = build()
    with pytest.raises(xlgen.XlgenError, match="--force"):
        xlgen.build(output=path, progress=lambda *_: path.write_text("just saved"))
    assert path.read_text() == "just saved"


def test_the_data_file_is_never_the_output():
    Path("d.csv").write_text("x,t\n1,0\n3,1\n")
    Path("link.xlsx").hardlink_to("d.csv")
    with pytest.raises(xlgen.XlgenError, match="is an input"):
        xlgen.build("d.csv", "link.xlsx", target="t", force=True)


@pytest.mark.parametrize(
    ("failing", "error", "status", "said"),
    [
        (
            "pathlib.Path.replace",
            PermissionError(errno.EACCES, "Access is denied"),
            2,
            "open in Excel",
        ),
        ("zipfile.crc32", OSError(errno.ENOSPC, "No space left on device"), 2, "No space"),
        ("xlgen.xlsx.rows._number_texts", KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_a_failed_write_leaves_the_old_file_whole(
    build, run, monkeypatch, failing, error, status, said
):
    path = build()
    before = path.read_bytes()
    real_crc = zipfile.crc32

    def fail(*arguments):
        # The package that openpyxl builds in memory is small; the disk fills on the long sheet.
        if failing == "zipfile.crc32" and len(arguments[0]) < 100_000:
            return real_crc(*arguments)
        raise error

    monkeypatch.setattr(failing, fail)
    result = run("build", "-o", path, "--steps", 20_000)
    assert (result[0], said in result[2]) == (status, True)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")
def test_a_private_file_stays_private_and_a_link_stays_a_link(build):
    path = build()
    path.chmod(0o600)
    Path("link.xlsx").symlink_to(path)
    xlgen.build(output="link.xlsx", eta=0.5)
    assert (path.stat().st_mode & 0o777, stored(path)["eta"]) == (0o600, 0.5)
    assert Path("link.xlsx").is_symlink()
