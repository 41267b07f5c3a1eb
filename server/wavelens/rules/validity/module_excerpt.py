from collections.abc import Iterator

from wavelens.ir import traits
from wavelens.ir.sites import top_level_sites
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.rules.validity.support.missing import lacks_much_metadata, missing_symbols

_NAMES_SHOWN = 3


@segment_check(Severity.INFO, for_any_target=True, needs=[traits.MISSING_SYMBOL])
def module_excerpt(facts: SegmentFacts) -> Iterator[Finding]:
    """The text was cut out of a larger module, and lacks definitions that it uses.

    It is analysed as far as it goes, and this one note stands in for an `undefined-symbol` error on each
    name. The missing attribute groups may name the GPU and the work-group size, so checks that need those
    are off unless you set them. LLVM itself rejects the text.

    GPUs: all, and files for other targets.

    Not when: the module has attribute groups and metadata of its own, or lacks just one node. A missing name
    is then taken for a slip, unless one function lacks five nodes or more.

    Example:
        define void @caller() #0 !dbg !4 {
          call void @helper(), !dbg !7
          ret void
        }
    """
    missing, scope = missing_symbols(facts), facts.scope
    if not missing:
        return
    if scope.excerpt_start is scope.segment or (not scope.excerpt_start and lacks_much_metadata(missing)):
        keys = sorted(missing, key=lambda key: key[0] == "!")
        names = ", ".join(f"`{key}`" for key in keys[:_NAMES_SHOWN])
        names += " and more" if len(keys) > _NAMES_SHOWN else ""
        sites = top_level_sites(facts.outline)
        yield Finding(
            sites[0].name_span if sites else missing[keys[0]][0],
            f"this is an excerpt of a module: it lacks {names}, so undefined names are not reported",
        )
