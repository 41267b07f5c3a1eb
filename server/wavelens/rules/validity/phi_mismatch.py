from collections import Counter
from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.ir.constants import FloatConstant, IntConstant
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction, Local
from wavelens.ir.values import Value
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.validity.support.doubts import Doubts, may_go_on
from wavelens.rules.validity.support.edges import label_spans, leading_phis
from wavelens.rules.validity.support.repeats import at_first
from wavelens.text.span import SegmentSpan

Fault = tuple[SegmentSpan, str, Block | None]
"""Where, what, and the predecessor whose branch is worth a note."""

_PLAIN_VALUES = (Local, IntConstant, FloatConstant)


@function_check(Severity.ERROR, for_any_target=True, needs=["phi"])
def phi_mismatch(facts: Facts) -> Iterator[Finding]:
    """A phi's entries do not match the predecessors of its block.

    A phi has one entry for each edge into its block, and no other. A block that branches there twice needs
    two entries, with the same value. Where several phis of a block share a fault, the first is reported.

    GPUs: all, and files for other targets.

    Not when: the block in question has a terminator that is missing, does not parse or names an undefined
    label, since its edges are then unknown.

    Example:
        define i32 @pick(i1 %c) {
        entry:
          br i1 %c, label %then, label %join
        then:
          br label %join
        join:
          %x = phi i32 [ 1, %then ]
          ret i32 %x
        }
    """
    function = facts.function
    doubts = None
    for block in function.blocks:
        if not (block.instructions and block.instructions[0].opcode == "phi"):
            continue
        expected = sorted([each.name for each in block.predecessors])
        has_twins = len(set(expected)) < len(expected)
        suspects = [phi for phi in leading_phis(block) if has_twins or sorted(phi.target_names) != expected]
        if suspects and not may_go_on(function):
            doubts = doubts or Doubts(function)
            yield from _findings(block, suspects, doubts)


def _findings(block: Block, phis: list[Instruction], doubts: Doubts) -> Iterator[Finding]:
    if doubts.is_ambiguous(block.name) or doubts.has_ambiguous_blocks:
        return
    shared: dict[tuple[str, Block | None], list[SegmentSpan]] = {}
    for phi in phis:
        if fault := _fault(phi, doubts):
            shared.setdefault(fault[1:], []).append(fault[0])
    for (message, source), spans in shared.items():
        notes = [Note(source.instructions[-1].span, f"`%{source.name}` branches here")] if source else []
        yield at_first(spans, message, "this phi has the same fault", notes)


def _fault(phi: Instruction, doubts: Doubts) -> Fault | None:
    sources = [each for each in phi.targets if each]
    if len(sources) < len(phi.operands) or any(doubts.is_ambiguous(each.name) for each in sources):
        return None
    edges, entries = Counter(phi.block.predecessors), Counter(sources)
    missing = [each for each in edges - entries if not doubts.has_unsure_edges(each)]
    surplus = [each for each in entries - edges if not doubts.has_unsure_edges(each)]
    if surplus:
        source = surplus[0]
        span = label_spans(phi)[len(sources) - 1 - sources[::-1].index(source)]
        if source in edges:
            message = _miscount(source, entries[source], edges[source])
        else:
            message = f"`%{source.name}` does not branch to this block"
        lacking = f", and the predecessor `%{missing[0].name}` lacks an entry" if missing else ""
        return span, message + lacking, source
    if missing:
        source = missing[0]
        if source in entries:
            return phi.span, _miscount(source, entries[source], edges[source]), source
        others = f", nor for {len(missing) - 1} more" if len(missing) > 1 else ""
        return phi.span, f"the phi has no entry for the predecessor `%{source.name}`{others}", source
    return _disagreement(phi, sources)


def _miscount(source: Block, entries: int, edges: int) -> str:
    times = {1: "once", 2: "twice"}
    return (
        f"`%{source.name}` branches to this block {times.get(edges, f'{edges} times')}, "
        f"but the phi lists it {times.get(entries, f'{entries} times')}"
    )


def _disagreement(phi: Instruction, sources: list[Block]) -> Fault | None:
    seen: dict[Block, Value] = {}
    for source, operand in zip(sources, phi.operands, strict=True):
        first, value = seen.setdefault(source, operand.value), operand.value
        # Other constants have several spellings.
        if first != value and isinstance(first, _PLAIN_VALUES) and isinstance(value, _PLAIN_VALUES):
            message = (
                f"the entries for `%{source.name}` must agree, but are `{first.text}` and `{value.text}`"
            )
            return operand.span, message, None
    return None
