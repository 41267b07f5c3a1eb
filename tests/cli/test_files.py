"""No run of `check` loses a user's work, or leaves anything behind."""

import errno
import json
import os
import signal
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import psutil
import pytest

from tests.support import needs
from tests.support.engine import fixed
from tests.support.programs import WAVELENS, descendants, fake_llc, is_alive, runs_of, until
from tests.support.samples import TENSOR_COPY
from wavelens.cli import check_file, workers
from wavelens.engine.settings import Settings

FIXED = fixed(TENSOR_COPY)


@pytest.fixture
def path(wavelens):
    path = Path("a.ll")
    path.write_text(TENSOR_COPY)
    return path


def test_a_save_made_during_the_fix_is_left_alone(wavelens, monkeypatch, path):
    def fix_slowly(*arguments, fix_all=check_file.fix_all):
        before = path.stat()
        path.write_text(TENSOR_COPY.replace("copy_tile", "move_tile"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        return fix_all(*arguments)

    monkeypatch.setattr(check_file, "fix_all", fix_slowly)
    names = os.listdir()
    ran = wavelens("check", "--fix")
    assert path.read_text() == TENSOR_COPY.replace("copy_tile", "move_tile")
    assert (ran.status, os.listdir()) == (2, names)
    assert "a.ll: not fixed, because it changed while it was being checked" in ran.err
    assert "Applied 0 fixes." in ran.out


def test_a_hard_linked_file_is_refused_so_that_no_snapshot_changes(wavelens, path):
    os.link(path, "snapshot")
    ran = wavelens("check", "--fix")
    assert (ran.status, path.read_text(), path.stat().st_nlink) == (2, TENSOR_COPY, 2)
    assert "a.ll: not fixed, because it has 2 hard links" in ran.err


def test_a_file_in_a_read_only_folder_is_not_overwritten_in_place(wavelens, monkeypatch, path):
    monkeypatch.setattr(os, "access", lambda asked, _: not os.path.isdir(asked))
    ran = wavelens("check", "--fix")
    assert (ran.status, path.read_text()) == (2, TENSOR_COPY)
    assert "its folder is read-only" in ran.err


@pytest.mark.parametrize(
    ("named", "is_fixed"), [(["in"], False), (["in/link.ll"], True), (["in", "a.ll"], True), ([], True)]
)
def test_a_search_fixes_nothing_through_a_link_out_of_what_was_named(wavelens, path, named, is_fixed):
    Path("in").mkdir()
    Path("in/link.ll").symlink_to("../a.ll")
    ran = wavelens("check", "--fix", *named)
    assert (ran.status, path.read_text()) == ((0, FIXED) if is_fixed else (2, TENSOR_COPY))
    assert ("it links out of the folder" in ran.err) != is_fixed


def test_a_deleted_current_folder_stops_no_check(wavelens, monkeypatch, path):
    absolute = path.resolve()
    Path("gone").mkdir()
    monkeypatch.chdir("gone")
    os.rmdir(absolute.with_name("gone"))
    ran = wavelens("check", absolute, "lost.ll", "--format", "json")
    assert (len(json.loads(ran.out)), ran.err) == (2, "wavelens: lost.ll: no such file or directory\n")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
@pytest.mark.parametrize("may_chown", [True, False])
def test_the_owner_is_kept(wavelens, monkeypatch, path, may_chown):
    def refuse(*_):
        raise PermissionError

    os.chown(path, 4321, 8765)
    os.utime(path, (0, 0))
    if not may_chown:
        monkeypatch.setattr(os, "chown", refuse)
    ran, status = wavelens("check", "--fix"), path.stat()
    assert (status.st_uid, status.st_gid, os.listdir()) == (4321, 8765, ["a.ll"])
    assert (ran.status, path.read_text()) == ((0, FIXED) if may_chown else (2, TENSOR_COPY))
    assert (status.st_mtime > 0) == may_chown


def test_a_full_disk_leaves_the_file_as_it_was(wavelens, monkeypatch, path):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    names = os.listdir()
    ran = wavelens("check", "--fix")
    assert (ran.status, path.read_text(), os.listdir()) == (2, TENSOR_COPY, names)
    assert ran.err == "wavelens: a.ll: no space left on device, so it was not fixed\n"


def test_an_interrupt_waits_for_the_save(path):
    script = (
        "import os, signal, sys, threading, time; from wavelens.cli.main import run_as_process\n"
        "threading.Thread(target=time.sleep, args=[600], daemon=True).start()\n"
        "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGTERM) or time.sleep(0.2)\n"
        "sys.argv[1:] = ['check', '--fix']; run_as_process()"
    )
    names = os.listdir()
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 128 + signal.SIGTERM
    assert (path.read_text(), os.listdir()) == (FIXED, names)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_to_a_full_disk_gets_one_message(wavelens):
    Path("a.ll").write_text(TENSOR_COPY)
    with open("/dev/full", "w") as full:
        ran = subprocess.run(
            [*WAVELENS, "check"], stdout=full, stderr=subprocess.PIPE, text=True, check=False
        )
    assert (ran.returncode, ran.stderr) == (2, "wavelens: cannot write the output: no space left on device\n")


def test_a_search_takes_only_ordinary_visible_files(wavelens):
    Path("a.ll").write_text(TENSOR_COPY)
    Path("._a.ll").write_bytes(b"\0\5\x16\7")
    Path(".#a.ll").symlink_to("someone@host.1234")
    Path("gone.ll").symlink_to("nowhere")
    os.mkfifo("p.ll")
    ran = wavelens("check", "--format", "json")
    assert (ran.status, ran.err, {each["path"] for each in json.loads(ran.out)}) == (0, "", {"a.ll"})


def test_a_pipe_or_hidden_file_that_is_named_is_read(wavelens):
    Path(".a.ll").write_text(TENSOR_COPY)
    os.mkfifo("p.ll")
    threading.Thread(target=Path("p.ll").write_text, args=[TENSOR_COPY], daemon=True).start()
    found = json.loads(wavelens("check", "p.ll", ".a.ll", "--format", "json").out)
    assert {each["path"] for each in found} == {"p.ll", ".a.ll"}


@pytest.mark.parametrize("name", ["my kernels/a b.ll", 'say "a".ll', "tab\t\\é.ll", " lead.ll", "é.ll"])
def test_patch_applies_the_diff_whatever_the_name(wavelens, name):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(TENSOR_COPY)
    diff = wavelens("check", "--diff").out
    subprocess.run([needs.program("patch"), "--batch", "-p0"], input=diff.encode(), check=True)
    assert path.read_text() == FIXED


@pytest.mark.skipif(len(psutil.Process().cpu_affinity()) < 2, reason="one core has no workers")
class TestWorkers:
    KERNEL = "; wavelens: mcpu=gfx942\ndefine void @{}() {{\n  ret void\n}}\n"

    @pytest.fixture
    def stuck(self, wavelens):
        """A run in which one worker waits on llc, for ever, for `b.ll`."""
        llc = fake_llc("bin/llc", "if grep -q @b; then touch stuck; exec sleep 600; fi")
        for name in "abc":
            Path(f"{name}.ll").write_text(self.KERNEL.format(name))
        command = [*WAVELENS, "check", "--compile", "--llc", llc]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        # A shell that runs the tests in the background has Ctrl-C ignored, and children inherit that.
        heed_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        with subprocess.Popen(
            command, start_new_session=True, preexec_fn=heed_interrupts, **pipes
        ) as process:
            until(lambda: Path("stuck").exists() and len(runs_of(llc)) == 6)
            yield process
            process.kill()

    @pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda n: n.name)
    def test_a_signal_ends_the_workers_and_llc_without_waiting_for_them(self, stuck, number):
        started = descendants(stuck.pid)
        (os.killpg if number is signal.SIGINT else os.kill)(stuck.pid, number)
        assert stuck.communicate(timeout=60) == ("", "")
        assert stuck.returncode == (-number if number is signal.SIGKILL else 128 + number)
        until(lambda: not any(map(is_alive, started)))

    def test_a_killed_worker_costs_its_own_file_alone(self, stuck):
        [waiting, *_] = until(lambda: [each for each in descendants(stuck.pid) if is_sleep(each)])
        waiting.parent().parent().kill()
        out, err = stuck.communicate(timeout=60)
        assert (stuck.returncode, out) == (2, "No findings in 2 files.\n")
        assert err.startswith(
            "wavelens: b.ll: not checked, because its worker process was killed by signal 9"
        )
        assert len(err.splitlines()) == 1
        until(lambda: not is_alive(waiting))


def is_sleep(process):
    return is_alive(process) and process.name() == "sleep"


def test_workers_started_by_spawn_give_the_same_results(wavelens):
    for name in "abc":
        Path(f"{name}.ll").write_text(TENSOR_COPY)
    script = (
        "import multiprocessing, os; from wavelens.cli.main import run_as_process\n"
        "os.sched_getaffinity = lambda _: {0, 1}; multiprocessing.set_start_method('spawn'); run_as_process()"
    )
    expected = wavelens("check").out
    ran = subprocess.run([sys.executable, "-c", script, "check"], capture_output=True, text=True, check=True)
    assert (ran.stdout, ran.stderr) == (expected, "")


def test_there_are_at_most_61_workers_as_windows_requires(monkeypatch):
    started = []

    class Worker:
        def __init__(self):
            self.pipe = self.process = self
            started.append(self)

        def recv(self):
            return check_file.Outcome()

        def send(self, *_):
            pass

        end = terminate = send

    monkeypatch.setattr(workers, "_Worker", Worker)
    monkeypatch.setattr(workers, "wait", lambda pipes: pipes[:1])
    jobs = [check_file.Job("a.ll", Settings(), False, False)] * 200
    assert sorted(index for index, _ in workers.outcomes_in_parallel(jobs, cores=128)) == list(range(200))
    assert len(started) == 61
