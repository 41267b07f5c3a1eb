"""A second `check` takes its findings from the cache, unless anything that they depend on has changed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.samples import TENSOR_COPY, WATERFALL
from tests.toolchain.test_sources import KERNEL, SOURCE
from wavelens.cli import batch, result_cache

BUILD = Path(__file__).parents[1] / "editors/files"


@pytest.fixture
def checked(monkeypatch):
    """The paths of the files that were really analysed."""
    paths, real = [], batch._checked
    monkeypatch.setattr(batch, "_checked", lambda jobs: paths.extend(job.path for job in jobs) or real(jobs))
    return paths


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github"])
def test_a_second_run_says_the_same_without_analysing(wavelens, checked, form):
    Path("a.ll").write_text(WATERFALL)
    first = wavelens("check", "a.ll", "--format", form)
    assert (first.status, "waterfall-loop" in first.out) == (1, True)
    assert (wavelens("check", "a.ll", "--format", form), checked) == (first, ["a.ll"])


def test_only_the_changed_file_is_analysed_again(wavelens, checked):
    Path("a.ll").write_text(WATERFALL)
    wavelens("check")
    Path("b.ll").write_text(TENSOR_COPY)
    assert wavelens("check") == wavelens("check", "--no-cache")
    assert checked == ["a.ll", "b.ll", "a.ll", "b.ll"]


def test_an_edit_that_keeps_the_size_and_the_time_is_seen(wavelens):
    path = Path("a.ll")
    path.write_text(WATERFALL)
    before = path.stat()
    assert wavelens("check").status == 1
    path.write_text(WATERFALL.replace("workitem.id.x", "workitem.id.q"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "unknown-intrinsic" in wavelens("check").out


@pytest.mark.parametrize(
    "change",
    [
        lambda: ["--ignore", "waterfall-loop"],
        lambda: Path("wavelens.toml").write_text('ignore = ["waterfall-loop"]\n') and [],
    ],
)
def test_a_change_of_settings_is_seen(wavelens, change):
    Path("a.ll").write_text(WATERFALL)
    assert wavelens("check").status == 1
    assert wavelens("check", *change()).status == 0


@pytest.mark.parametrize("suffix", [".json", ".amdgcn", ".ttgir"])
def test_a_change_beside_a_build_is_seen(wavelens, checked, suffix):
    shutil.copytree(BUILD / "cache", "cache")
    wavelens("check", "cache")
    wavelens("check", "cache")
    with open(f"cache/scale{suffix}", "a") as file:
        file.write("\n")
    wavelens("check", "cache")
    assert checked == ["cache/scale.llir"] * 2


def test_the_source_is_quoted_as_it_is_now(wavelens, checked):
    Path("a.ll").write_text(KERNEL)
    Path("kern.py").write_text(SOURCE)
    assert "kern.py:2:5: total = ops.sum(x)" in wavelens("check").out
    Path("kern.py").write_text(SOURCE.replace("ops.sum", "ops.max"))
    assert ("kern.py:2:5: total = ops.max(x)" in wavelens("check").out, len(checked)) == (True, 1)


def test_a_change_to_wavelens_itself_is_seen(wavelens, checked, monkeypatch):
    Path("a.ll").write_text(WATERFALL)
    wavelens("check")
    monkeypatch.setattr(result_cache, "_program", lambda: b"a later release")
    wavelens("check")
    assert len(checked) == 2


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"divergent", b"DIVERGENT")],
)
def test_a_damaged_entry_is_a_miss_and_is_replaced(wavelens, checked, result_folder, damage):
    Path("a.ll").write_text(WATERFALL)
    first = wavelens("check")
    [entry] = result_folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert (wavelens("check"), wavelens("check"), len(checked)) == (first, first, 2)


def test_a_cache_that_cannot_be_written_changes_nothing(wavelens, result_folder):
    result_folder.write_text("Even root cannot make entries in a file.")
    Path("a.ll").write_text(WATERFALL)
    assert wavelens("check") == wavelens("check", "--no-cache")


@pytest.mark.parametrize("flag", ["--no-cache", "--fix", "--diff"])
def test_some_runs_leave_the_cache_alone(wavelens, result_folder, flag):
    Path("a.ll").write_text(TENSOR_COPY)
    wavelens("check", flag)
    assert not result_folder.exists()


def test_the_entries_unused_for_longest_go_first(wavelens, checked, result_folder, monkeypatch):
    monkeypatch.setattr(result_cache, "MAX_BYTES", 2 * 4096)
    for name in "abac":
        Path(f"{name}.ll").write_text(WATERFALL)
        for entry in result_folder.glob("*"):
            os.utime(entry, (0, entry.stat().st_mtime - 60))
        wavelens("check", f"{name}.ll")
    checked.clear()
    wavelens("check")
    assert (checked, len(list(result_folder.iterdir()))) == (["b.ll"], 2)


def test_another_process_finds_the_entry(tmp_path):
    """Python orders sets differently in each process, which must not reach a key."""
    shutil.copytree(BUILD / "cache", tmp_path / "build")
    for seed in "12":
        environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path), "PYTHONHASHSEED": seed}
        subprocess.run([sys.executable, "-m", "wavelens", "check", "build"], cwd=tmp_path, env=environment)
    assert len(list((tmp_path / "wavelens/results").iterdir())) == 1
