"""The public Python function."""

from pathlib import Path

import numpy as np
import pytest

from tests.machine.support import kernel
from wavelens.api import RunError, run

ADD = kernel("%result = add i32 %id, %n", "i32 %n")
OUT = np.zeros(4, np.int32)


def test_text_and_a_list_of_arguments():
    ran = run(ADD, 1, [OUT, np.int64(10)], workgroup_size=4, mcpu="gfx942")
    assert (ran.arrays[0].tolist(), ran.findings) == ([10, 11, 12, 13], [])
    assert not OUT.any()


def test_arguments_by_name_leave_the_rest_to_be_guessed():
    ran = run(ADD, (1, 1), {"out": OUT}, workgroup_size=[2])
    assert ran.arrays["out"].tolist() == [256, 257, 0, 0]
    assert "Guessed `%n` = 256" in ran.summary


def test_a_path_and_a_finding():
    path = Path(__file__).parents[2] / "examples" / "race.ll"
    [found] = run(path, 1, ["buffer:1024"]).findings
    assert (found.rule, found.severity) == ("lds-race", "warning")
    assert "%other = load" in path.read_text().splitlines()[found.line - 1]


@pytest.mark.parametrize(
    ("ir", "arguments", "options", "message"),
    [
        (ADD, [OUT], {}, "takes 2 arguments, not 1"),
        (ADD, [[0], 1], {}, "not a list"),
        (ADD, [np.array([None]), 1], {}, "Python objects"),
        (ADD, [OUT, 1], {"mcpu": "gfx9999"}, "gfx9999"),
        (ADD, [OUT, 1], {"function": "other"}, "no function @other"),
        (ADD, [OUT, 1], {"workgroup_size": 2000}, "workgroup_size"),
        (ADD.replace("ret void", "unreachable"), [OUT, 1], {}, "a lane reached `unreachable`"),
        ("missing.ll", [], {}, "no such file"),
    ],
)
def test_errors(ir, arguments, options, message):
    with pytest.raises(RunError, match=message):
        run(ir, 1, arguments, **options)
