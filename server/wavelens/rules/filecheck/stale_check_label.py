from collections.abc import Iterator

from wavelens.ir import traits
from wavelens.ir.checks.labels import stale_labels
from wavelens.rules.filecheck.support.strays import rewording
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check


@segment_check(Severity.WARNING, for_any_target=True, needs=[traits.FILECHECK])
def stale_check_label(facts: SegmentFacts) -> Iterator[Finding]:
    """A `CHECK-LABEL` names no function of the file.

    The function that it stands in or above has no label of its own, and was probably renamed or copied.

    GPUs: all, and files for other targets.

    Not when: the name matches part of a function's, or looks like one that a pass makes, as `kernel.1` does.

    Before:
        ; RUN: opt -S -passes=instcombine < %s | FileCheck %s
        ; CHECK-LABEL: define i32 @nought(
        define i32 @zero() {
          ret i32 0
        }

    After:
        ; RUN: opt -S -passes=instcombine < %s | FileCheck %s
        ; CHECK-LABEL: define i32 @zero(
        define i32 @zero() {
          ret i32 0
        }
    """
    scope = facts.scope
    for line, name, function in stale_labels(scope) if scope.module.document.checks.runs else ():
        message = f"no function is named `{name.text}`; the one here is `@{function}`"
        yield rewording(scope, line, name.start, name.text, function, message)
