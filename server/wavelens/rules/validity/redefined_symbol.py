from collections.abc import Iterator

from wavelens.ir import traits
from wavelens.ir.sites import Site
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.nodes import Kind


@segment_check(Severity.ERROR, for_any_target=True, needs=[traits.REDEFINITION])
def redefined_symbol(facts: SegmentFacts) -> Iterator[Finding]:
    """A module defines the same function, global, named type, metadata node or comdat twice.

    A declaration counts as a definition: a function cannot be declared twice, or declared and then defined.

    GPUs: all, and files for other targets.

    Not when: it is an attribute group or named metadata, whose definitions LLVM merges, or the two are in
    different `split-file` parts or in a pass's dump.

    Example:
        declare void @helper()

        define void @helper() {
          ret void
        }
    """
    scope = facts.scope
    if scope.module.is_partial:
        return
    for key, definitions in facts.outline.definitions.items():
        if not (key[1:].isdigit() if key[0] == "!" else key[0] in "@%$" and key != '@""'):
            continue
        first = scope.definition(key)
        repeats = definitions[first.segment is scope.segment :] if first else []
        if first and repeats and not first.site.is_broken:
            verb = "declared" if first.site.kind is Kind.DECLARE else "defined"
            for site in map(Site._make, repeats):
                if not site.is_broken:
                    yield Finding(site.name_span, f"`{key}` is already {verb} above")
