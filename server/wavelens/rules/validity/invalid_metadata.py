from collections.abc import Iterator

from wavelens.ir.slips.metadata_nodes import node_faults
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.nodes import Kind


@segment_check(Severity.ERROR, for_any_target=True, needs=[Kind.METADATA])
def invalid_metadata(facts: SegmentFacts) -> Iterator[Finding]:
    """A module flag, an `!llvm.ident` or a `!tbaa` tag does not have its form.

    - A flag has a behaviour from 1 to 8, a name that no other flag has, and a value.
    - Each node of `!llvm.ident` holds one string, and compile units are listed in `!llvm.dbg.cu`.
    - A tag's offset leads from its base type, through its fields, to the scalar type that it accesses.

    GPUs: all, and files for other targets.

    Not when: a node is not defined, which is another rule's finding, or no instruction has the tag.

    Example:
        !llvm.module.flags = !{!0}
        !0 = !{i32 1, !"wchar_size"}
    """
    return (Finding(span, message) for span, message in node_faults(facts.outline, facts.scope))
