"""What the rules on scalar operands share."""

import re
from collections.abc import Iterator

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import IfDivergent, scalar_operands
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.explain import explain_use
from wavelens.analysis.uniformity.propagation import Caution
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Call, Local, Operand
from wavelens.ir.values import Value
from wavelens.rewrite.plan import Fix
from wavelens.rewrite.rewriter import Rewriter, Source, typed
from wavelens.rules.hazard.disagreement import is_private_address
from wavelens.syntax import types
from wavelens.syntax.types import Type

_NOUNS = {
    "rsrc": "descriptor",
    "soffset": "scalar offset",
    "lane": "lane index",
    "m0": "m0 value",
    "lds_base": "LDS address",
    "select_low": "low lane selector",
    "select_high": "high lane selector",
    **{f"group{number}": f"descriptor group {number}" for number in range(5)},
}
_BUFFER_POINTER, _I128, _WORDS = types.pointer(8), types.integer(128), types.vector(4, types.I32)
_FITS_REGISTERS = re.compile(
    r"i16|i32|i64|half|float|double|ptr( addrspace\([1-6]\))?|<([2-8]|16) x (i32|float)>"
)


def divergent_scalars(call: Call, facts: Facts, outcome: IfDivergent) -> Iterator[tuple[str, Operand]]:
    """The arguments that must be scalar but that LLVM may not see as uniform, each with what it is."""
    for parameter in scalar_operands(intrinsic_of(call) or "", call.statement.node.argument_count):
        local = call.local_argument(parameter.index) if parameter.if_divergent is outcome else None
        if local and facts.get(Uniformity).at(Caution.ASSUMPTIONS).is_divergent_at(local, call):
            argument = call.arguments[parameter.index]
            if facts.get(Uniformity).is_certainly_divergent(argument, counting_arguments=True):
                name = parameter.name or "operand"
                yield _NOUNS.get(name, name.replace("_", " ")), argument


def is_held_by_lane(use: Operand, facts: Facts) -> bool:
    """Whether it will be in a vector register. An argument may not be, once its function is inlined."""
    function = facts.function
    words = function.header.shape.words
    may_be_inlined = "alwaysinline" in function.attributes or any(
        word.startswith(("internal", "private", "linkonce")) for word in words
    )
    if not facts.get(Uniformity).is_certainly_divergent(use, counting_arguments=not may_be_inlined):
        return False
    # Unoptimised code keeps every variable in private memory, but not by the time that llc sees it.
    processor = facts.target.processor
    if processor and processor.has_globally_addressable_scratch:
        return not is_private_address(explain_use(facts, use).steps[-1].value)
    return True


def read_first_lane(call: Call, operand: Operand, facts: Facts) -> Fix | None:
    # A function may not mix convergent calls that have a token with ones that have none.
    if not isinstance(operand.value, Local) or (facts.get(_uses_tokens) and not _has_token(call)):
        return None
    rewrite = Rewriter(facts)

    def read(source: Source) -> Value:
        return rewrite.insert_call(call, "uniform", "readfirstlane", source.type, [source], convergent=True)

    def cast(opcode: str, source: Source, type: Type, stem: str) -> Value:
        return rewrite.insert(call, stem, type, f"{opcode} {typed(source)} to {type}")

    if operand.type is _BUFFER_POINTER:
        # llc crashes on readfirstlane of this type.
        words = cast("bitcast", cast("ptrtoint", operand, _I128, "bits"), _WORDS, "words")
        first = cast("inttoptr", cast("bitcast", read(words), _I128, "uniform.bits"), operand.type, "rsrc")
    elif _FITS_REGISTERS.fullmatch(operand.type.text):
        first = read(operand)
    else:
        return None
    rewrite.set_operand(operand, first)
    return rewrite.fix(f"Pass {operand.text} through readfirstlane", unsafe="right only if all lanes agree")


def _has_token(call: Call) -> bool:
    return any(bundle.tag == "convergencectrl" for bundle in call.bundles)


def _uses_tokens(facts: Facts) -> bool:
    names = (call.callee_name or "" for call in facts.function.calls)
    return any(name.startswith("llvm.experimental.convergence.") for name in names)
