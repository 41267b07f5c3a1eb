from collections.abc import Iterator

from wavelens.ir.versions import AFTER_PROBED, Spelling, unreadable_spellings
from wavelens.rewrite.plan import Fix, Plan
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.rules.validity.support.repeats import at_first
from wavelens.text.span import SegmentEdit, SegmentSpan

Uses = list[tuple[SegmentSpan, Spelling]]


@segment_check(Severity.ERROR, for_any_target=True)
def unreadable_syntax(facts: SegmentFacts) -> Iterator[Finding]:
    """The chosen LLVM version cannot read this spelling, though another can.

    It knows the attributes, flags, atomic operations, debug records, byte types and float literals that came
    with LLVM 15 and later, and the constant expressions that have gone since. Each spelling is reported once
    for each function or definition. The fix writes each float literal with the same bits, in a form that
    every version reads.

    GPUs: all, and files for other targets.

    Not when: `llvm-version` is not set, or the word is one that wavelens does not know.

    Before:
        ; wavelens: llvm-version=22
        define float @next(float %x) {
          %y = fadd float %x, f0x3F800000
          ret float %y
        }

    After:
        ; wavelens: llvm-version=22
        define float @next(float %x) {
          %y = fadd float %x, 1.000000e+00
          ret float %y
        }
    """
    version = facts.llvm_version
    found: dict[str, Uses] = {}
    for span, spelling in unreadable_spellings(facts.outline, version) if version else ():
        found.setdefault(spelling.what, []).append((span, spelling))
    for what, uses in found.items():
        message = f"LLVM {version}, the chosen version, does not read {what}; {_remedy(uses[0][1])}"
        finding = at_first([span for span, _ in uses], message, "it does not read this either")
        edits = [SegmentEdit(span, each.replacement) for span, each in uses if each.replacement]
        if edits:
            finding.fix = Fix(
                "Write the literals as every version reads them", Plan(facts.scope, text_edits=edits)
            )
        yield finding


def _remedy(spelling: Spelling) -> str:
    if spelling.replacement:
        return f"write `{spelling.replacement}`"
    if spelling.first == AFTER_PROBED:
        return f"that needs a version after {AFTER_PROBED - 1}"
    return (
        f"that came with LLVM {spelling.first}"
        if spelling.first
        else f"LLVM {spelling.last} was the last that did"
    )
