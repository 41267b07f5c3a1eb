"""A large file that is divided among the cores gives what it gives on one."""

import os
from pathlib import Path

import pytest

from tests.support.samples import ROOT
from wavelens.cli import shares

FIXTURES = ROOT / "tests/rules/fixtures"


@pytest.fixture
def on_cores(wavelens, monkeypatch):
    monkeypatch.setattr(shares, "_BYTES_WORTH_A_WORKER", 100)

    def run(cores, *arguments):
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)
        return wavelens("check", *arguments)

    return run


@pytest.mark.parametrize(
    "name", ["hazard/divergent-barrier", "miscompile/stale-attribute", "validity/type-mismatch"]
)
def test_the_output_is_the_same(name, on_cores):
    path = FIXTURES / f"{name}.ll"
    assert len(shares.shares_of(str(path), 3)) > 1
    alone = on_cores(1, path)
    assert (alone.status, name.partition("/")[2] in alone.out) == (1, True)
    assert on_cores(3, path) == alone


def test_a_file_that_is_refused_gets_one_message(on_cores):
    Path("a.ll").write_bytes(b"BC\xc0\xde" + b"\ndefine void @f() {}" * 50)
    ran = on_cores(3, "a.ll")
    assert (ran.status, len(ran.err.splitlines())) == (2, 1)


@pytest.mark.usefixtures("on_cores")
def test_one_large_constant_is_not_shared():
    Path("a.ll").write_text(f'@binary = constant [5000 x i8] c"{"a" * 5000}"\n')
    assert shares.shares_of("a.ll", 8) == [shares.WHOLE]
