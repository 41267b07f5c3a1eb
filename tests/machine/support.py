"""Runs a few lines of IR."""

import numpy as np

from tests.support.engine import analyzer_of
from wavelens.engine.execution import sole_kernel
from wavelens.engine.steps import finish
from wavelens.machine.launch import Launch
from wavelens.machine.program import Program
from wavelens.machine.running import run


def kernel(body, parameters="", rest=""):
    """It has `%id`, and stores the `i32` called `%result` at `%out[%id]`."""
    return f"""\
define amdgpu_kernel void @k(ptr addrspace(1) %out{parameters and ", "}{parameters}) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
{body}
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %place
  ret void
}}
{rest}
"""


def facts_of(text, mcpu="gfx942", wave_size=None):
    analyzer = analyzer_of(text, mcpu=mcpu, wave_size=wave_size)
    return sole_kernel((each for part in analyzer.document.segments for each in analyzer.facts_in(part)), "")


def outcome_of(text, *arguments, items=128, mcpu="gfx942", listeners=(), **options):
    """`%out` is supplied, and holds -1 at first."""
    facts = facts_of(text, mcpu)
    launch = Launch(
        (np.full(items, -1, np.int32), *arguments), (items, 1, 1), facts.target.wave_size, **options
    )
    return finish(run(Program(facts), launch, listeners))


def results(text, *arguments, **options):
    outcome = outcome_of(text, *arguments, **options)
    assert outcome.is_finished, outcome.reason
    return outcome.arrays[0][0].tolist()
