from collections.abc import Iterator

from wavelens.ir.unresolved import unresolved_symbols
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.rules.validity.support.repeats import at_first
from wavelens.text.span import SegmentSpan

_KINDS = {"@": "", "%": "the type ", "!": "the metadata ", "$": "the comdat "}


@segment_check(Severity.ERROR, for_any_target=True)
def undefined_symbol(facts: SegmentFacts) -> Iterator[Finding]:
    """A function, global, named type, metadata node or comdat is used, but the module does not define it.

    Each name is reported once for each function or definition that uses it.

    GPUs: all, and files for other targets.

    Not when: it is an intrinsic that is called, which LLVM declares by itself, or an attribute group, which
    LLVM reads as empty. A pass's dump may leave out anything.

    Example:
        define void @caller() {
          call void @helper()
          ret void
        }
    """
    scope, outline = facts.scope, facts.outline
    if scope.module.is_partial:
        return
    uses: dict[str, list[SegmentSpan]] = {}
    for key, span in unresolved_symbols(outline, scope):
        uses.setdefault(key, []).append(span)
    for key, spans in uses.items():
        verb = "is neither defined nor declared" if key[0] == "@" else "is not defined"
        yield at_first(spans, f"{_KINDS[key[0]]}`{key}` {verb}", f"`{key}` is used here too")
