"""Finds the operation of an instruction: one of the machine's, or else its meaning in `semantics`."""

import numpy as np

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.ir.instructions import Call, Instruction
from wavelens.machine.endings import Ending, Stop, not_modelled
from wavelens.machine.events import Use
from wavelens.machine.operations import (
    accesses,
    atomics,
    buffers,
    copies,
    ids,
    modes,
    pointers,
    stack,
    synchronisation,
    tensors,
)
from wavelens.machine.operations.context import Builder, Context
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import UNDEFINED, LaneValue, data_of, marks_of
from wavelens.syntax import types

# These change when or how fast something happens, and never what it computes.
_HINTS = (
    *("llvm.dbg.", "llvm.lifetime.", "llvm.invariant.", "llvm.experimental.noalias.", "llvm.var.annotation"),
    *(
        "llvm.experimental.convergence.",
        "llvm.donothing",
        "llvm.sideeffect",
        "llvm.fake.use",
        "llvm.prefetch",
    ),
    *("llvm.stackrestore", "llvm.debugtrap", "sched.", "iglp.opt", "wave.barrier", "unreachable"),
    *("s.setprio", "s.sleep", "s.monitor.sleep", "s.nop", "s.ttracedata", "s.incperflevel", "s.decperflevel"),
    *("s.dcache.", "buffer.wbinvl1", "s.prefetch.", "s.buffer.prefetch.", "flat.prefetch", "global.prefetch"),
    *("s.wait.bvhcnt", "s.wait.expcnt", "s.wait.kmcnt", "s.wait.samplecnt", "s.wait.event"),
)
# These only hand their operands to hardware outside the wave. A listener that cares can watch them.
_OUTPUTS = ("s.sendmsg", "exp", "exp.compr", "exp.row")


def operation_for(instruction: Instruction, context: Context) -> tuple[Operation, bool]:
    """The operation, and whether it is to be given the operands."""
    name = instruction.opcode
    if type(instruction) is Call:
        name = called_intrinsic(instruction) or f"@{instruction.callee_name}"
        if name.startswith(_HINTS):
            return _nothing, False
        if instruction.callee_name is None and instruction.type is types.VOID:
            operation = synchronisation.assembly_operation(instruction, context)
            if operation is None:
                raise not_modelled("this assembly")
            return operation, False
    build = _BUILDERS.get(name)
    return build(instruction, context) if build else context.meanings.operation(instruction), True


def _nothing(*_: object) -> None:
    pass


def _assume(group: WorkGroup, condition: LaneValue) -> None:
    is_false, marks = ~data_of(condition), marks_of(condition)
    if marks is not None:
        group.report_marks(Use.BRANCH, condition, group.lanes)
        is_false = is_false & (marks < UNDEFINED)
    if np.count_nonzero(group.active_among(is_false)):
        raise Stop(Ending.BROKEN_ASSUMPTION, "an `llvm.assume` does not hold")


def _trap(*_: object) -> None:
    raise Stop(Ending.TRAPPED, "a lane reached `llvm.trap`")


_BUILDERS: dict[str, Builder] = {
    **accesses.BUILDERS,
    **atomics.BUILDERS,
    **buffers.BUILDERS,
    **copies.BUILDERS,
    **ids.BUILDERS,
    **modes.BUILDERS,
    **pointers.BUILDERS,
    **stack.BUILDERS,
    **synchronisation.BUILDERS,
    **tensors.BUILDERS,
    "llvm.assume": lambda *_: _assume,
    "llvm.trap": lambda *_: _trap,
    "llvm.ubsantrap": lambda *_: _trap,
    **dict.fromkeys(_OUTPUTS, lambda *_: _nothing),
}
