from collections.abc import Iterator

from wavelens.ir import traits
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.rules.validity.support.missing import is_cut_out, missing_symbols
from wavelens.rules.validity.support.repeats import at_first

_KINDS = {"@": "", "%": "the type ", "!": "the metadata ", "$": "the comdat "}


@segment_check(Severity.ERROR, for_any_target=True, needs=[traits.MISSING_SYMBOL])
def undefined_symbol(facts: SegmentFacts) -> Iterator[Finding]:
    """A function, global, named type, metadata node or comdat is used, but the module does not define it.

    Each name is reported once for each function or definition that uses it.

    GPUs: all, and files for other targets.

    Not when: it is an intrinsic that is called, which LLVM declares by itself, or an attribute group, which
    LLVM reads as empty. A pass's dump may leave out anything, and an excerpt gets one `module-excerpt` note.

    Example:
        define void @caller() {
          call void @helper()
          ret void
        }
    """
    uses = missing_symbols(facts)
    if not uses or is_cut_out(uses, facts.scope):
        return
    for key, spans in uses.items():
        verb = "is neither defined nor declared" if key[0] == "@" else "is not defined"
        yield at_first(spans, f"{_KINDS[key[0]]}`{key}` {verb}", f"`{key}` is used here too")
