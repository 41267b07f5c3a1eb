from collections.abc import Iterator

from wavelens.rules.compiled.support.kind import CompiledFacts, compiled_check
from wavelens.rules.rule import FileNote, Severity


@compiled_check(Severity.ERROR)
def compiler_error(facts: CompiledFacts) -> Iterator[FileNote]:
    """Your llc fails on this line.

    llc mostly fails with no line, or with a stack dump. wavelens puts its reason on the instruction that
    causes it, which it finds from llc's location, from the name in the message, or by compiling copies that
    leave instructions out. Where no one instruction is at fault, the error is on the function's first line.

    GPUs: all.

    Not when: nobody asked for a compile, with `check --compile` or the editor's command.

    Example:
        ; wavelens: mcpu=gfx1100
        define i32 @count(ptr addrspace(1) %counter) {
          %old = atomicrmw add ptr addrspace(1) %counter, i32 1 syncscope("block") seq_cst
          ret i32 %old
        }
    """
    for span, reason, advice in facts.rejections:
        yield FileNote(span, f"{facts.origin}: {reason.rstrip('.!')}" + (f". {advice}" if advice else ""))
