"""Nothing is lost when a workbook is written."""

import errno
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from books import ROOT, edit, stored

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


posix = pytest.mark.skipif(sys.platform != "linux", reason="needs links, signals and /dev/full")


def shell(command, prelude=""):
    """Runs `xlgen COMMAND` in a process of its own, after some lines of Python."""
    Path("main.py").write_text(f"{prelude}\nfrom xlgen.cli import main\nraise SystemExit(main())")
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1"}
    environment.pop("PYTHONUNBUFFERED", None)
    line = f'exec "{sys.executable}" main.py {command}'
    return subprocess.run(line, shell=True, env=environment, capture_output=True, text=True)


def test_force_replaces_a_read_only_workbook_by_the_rules_of_windows(build, monkeypatch):
    def as_on_windows(method, last):
        def call(*paths, **options):
            if Path(paths[last]).exists() and not Path(paths[last]).stat().st_mode & 0o200:
                raise PermissionError(errno.EACCES, "Access is denied")
            return method(*paths, **options)

        return call

    path = build(steps=9)
    path.chmod(0o444)
    monkeypatch.setattr(Path, "replace", as_on_windows(Path.replace, 1))
    monkeypatch.setattr(Path, "unlink", as_on_windows(Path.unlink, 0))
    with pytest.raises(ZeroDivisionError):
        xlgen.build(output=path, force=True, progress=lambda *_: 1 / 0)
    xlgen.build(output=path, force=True, steps=9, eta=0.5)
    assert (stored(path)["eta"], path.stat().st_mode & 0o222) == (0.5, 0)
    assert list(path.parent.iterdir()) == [path]


def test_a_read_only_workbook_needs_force(build, run):
    path = build()
    before = path.read_bytes()
    path.chmod(0o444)
    status, _, err = run("build", "-o", path, "--eta", 0.5)
    assert (status, "read-only" in err, path.read_bytes()) == (2, True, before)
    assert run("build", "-o", path, "--eta", 0.5, "--force")[0] == 0
    assert stored(path)["eta"] == 0.5


@posix
@pytest.mark.parametrize("name", ["loop.xlsx", "loop.xlsx/a.xlsx", "a" * 300 + ".xlsx", "\0.xlsx"])
def test_an_impossible_destination_is_refused(run, name):
    Path("loop.xlsx").symlink_to("loop.xlsx")
    assert run("build", "-o", name, "--force")[0] == 2
    assert list(Path().iterdir()) == [Path("loop.xlsx")]


@posix
@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        ("examples >/dev/full", 2, "No space"),
        ("examples article >/dev/full", 2, "No space"),
        ("--help >/dev/full", 2, "No space"),
        ("examples article >&-", 0, ""),
        ("examples nothing 2>/dev/full", 2, ""),
        ("examples nothing 2>&-", 2, ""),
        ("build >&- 2>&-", 0, ""),
    ],
)
def test_a_full_or_closed_stream_is_no_disagreement(command, status, said):
    result = shell(command)
    assert (result.returncode, result.stdout) == (status, "")
    assert said in result.stderr
    assert result.stderr.count("\n") == bool(said)


@posix
@pytest.mark.parametrize("most_bytes", [100, 20_000])
def test_a_limit_on_file_size_is_reported(most_bytes):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({most_bytes},) * 2)"
    result = shell("build -o out/a.xlsx", limit)
    assert result.returncode == 2
    assert result.stderr == "xlgen: Cannot write out/a.xlsx: File too large. Nothing was changed.\n"
    assert list(Path().glob("out/*")) == []


@posix
def test_being_terminated_leaves_no_file():
    prelude = "import os, signal; os.fsync = lambda _: signal.raise_signal(signal.SIGTERM)"
    result = shell("build -o out/a.xlsx", prelude)
    assert (result.returncode, result.stderr) == (128 + signal.SIGTERM, "")
    assert list(Path("out").iterdir()) == []
