"""Kinds of value that wavelens calls divergent and LLVM 22 uniform. docs/uniformity.md has the reasons."""

import re

from wavelens.analysis.launch import launch_of
from wavelens.analysis.uniformity.explain import StepKind, explain
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Call


def kind_of_difference(facts, value, llvm_divergent):
    """Judged at the first step from the source that LLVM does not follow. None if no kind explains it."""
    chain = reversed(explain(facts, value).steps)
    step = next(step for step in chain if step.value not in llvm_divergent)
    return next((name for name, applies in KINDS.items() if applies(facts, step)), None)


def _calls(pattern):
    return lambda facts, step: (
        isinstance(step.value, Call) and re.match(pattern, step.value.callee_name or "")
    )


def _is_single_lane_callee(facts, step):
    return facts.get(launch_of).has_one_work_item


def _is_landingpad_or_va_arg(facts, step):
    return getattr(step.value, "opcode", "") in ("landingpad", "va_arg")


def _uses_terminator(facts, step):
    return step.kind is StepKind.OPERAND and any(
        getattr(each, "is_terminator", False) for each in step.value.inputs
    )


def _is_trusted_callee(facts, step):
    return isinstance(step.value, Call) and "nodivergencesource" in step.value.attributes


def _is_in_irreducible_cycle(facts, step):
    return step.kind is StepKind.ASSUMPTION and "irreducible cycle" in step.text


def _is_phi_at_exit(facts, step):
    if step.kind is not StepKind.JOIN:
        return False
    block = step.value.block
    return any(
        block not in cycle and sum(each in cycle for each in set(block.predecessors)) > 1
        for cycle in facts.get(Uniformity).divergent_exits
    )


KINDS = {
    "intrinsic of another target": _calls(r"llvm\.(r600|OpenCL|nvvm|spv)\."),
    "lane operation that LLVM does not list": _calls(
        r"llvm\.amdgcn\.(set\.inactive|permlane64|ds\.permute|ds\.bvh\.stack)"
    ),
    "operation that works by half-wave": _calls(r"llvm\.amdgcn\.(ds\.bpermute|cvt\.scale\.pk)"),
    "atomic that LLVM does not list": _calls(r"llvm\.amdgcn\.(.*\batomic\b|ds\.(add|sub)\.gs\.reg)"),
    "nodivergencesource with a divergent argument": _is_trusted_callee,
    "one work-item, but whole-wave code may run": _is_single_lane_callee,
    "landingpad or va_arg": _is_landingpad_or_va_arg,
    "use of an invoke's result": _uses_terminator,
    "irreducible cycle": _is_in_irreducible_cycle,
    "scalar field of inline assembly after a loop": lambda facts, step: (
        step.value in facts.get(Uniformity).seeds.scalar_fields
    ),
    "descriptor that adds the lane": lambda facts, step: "adds the lane's number" in step.text,
    "phi at a shared loop exit": _is_phi_at_exit,
}
