from collections.abc import Iterator

from wavelens.ir import traits
from wavelens.ir.checks.index import spoken_of_key, unknown_key
from wavelens.rules.filecheck.support.strays import rewording, strays_with
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.filecheck.strays import Fault


@segment_check(Severity.WARNING, for_any_target=True, needs=[traits.FILECHECK])
def unknown_check_prefix(facts: SegmentFacts) -> Iterator[Finding]:
    """No RUN line gives FileCheck this prefix, so its lines check nothing.

    It is misspelt, or was left behind when a RUN line changed. Each prefix is reported at its first line.

    GPUs: all, and files for other targets.

    Not when: the lines are switched off on purpose, as with `XGCN:` or `FIXME-GCN:`, or by a RUN line that is
    itself switched off. A word with no suffix counts only if it resembles a prefix in use or a GPU.

    Before:
        ; RUN: opt -S -passes=instcombine < %s | FileCheck %s
        ; CHECK: @zero(
        ; CHEKC-NEXT: ret i32 0
        define i32 @zero() {
          ret i32 0
        }

    After:
        ; RUN: opt -S -passes=instcombine < %s | FileCheck %s
        ; CHECK: @zero(
        ; CHECK-NEXT: ret i32 0
        define i32 @zero() {
          ret i32 0
        }
    """
    scope = facts.scope
    index = scope.module.document.checks
    seen: set[str] = set()
    for line, (_, start, prefix, meant) in strays_with(Fault.UNKNOWN_PREFIX, scope):
        if prefix in seen or not all(run.is_understood for run in index.runs):
            continue
        seen.add(prefix)
        scope.consulted.update((unknown_key(prefix), spoken_of_key(prefix)))
        if index.holders(unknown_key(prefix))[0] is scope.segment and not index.holders(
            spoken_of_key(prefix)
        ):
            message = f"no RUN line has the prefix `{prefix}`, so its lines are not checked"
            hint = f"; the nearest is `{meant}`" if meant else ""
            yield rewording(scope, line, start, prefix, meant, message + hint)
