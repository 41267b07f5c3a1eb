from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.rules.rule import Finding, Note, Severity, function_check


@function_check(Severity.ERROR, for_any_target=True, needs=["phi"])
def misplaced_phi(facts: Facts) -> Iterator[Finding]:
    """A phi comes after an instruction that is not a phi.

    Phis take their values on the way into a block, so they all stand at its top. Of several in a row, the
    first is reported.

    GPUs: all, and files for other targets.

    Not when: the statement above it does not parse, and so may be a phi or a label.

    Example:
        define i32 @late(i32 %x) {
        entry:
          br label %next
        next:
          %y = add i32 %x, 1
          %z = phi i32 [ %x, %entry ]
          ret i32 %z
        }
    """
    function = facts.function
    for phi in [each for each in function.instructions if each.opcode == "phi"]:
        instructions = phi.block.instructions
        place = phi.index - instructions[0].index
        if place and (above := instructions[place - 1]).opcode not in ("phi", ""):
            note = Note(above.span, f"this `{above.opcode}` comes first")
            yield Finding(phi, "a phi must come before every other instruction of its block", notes=[note])
