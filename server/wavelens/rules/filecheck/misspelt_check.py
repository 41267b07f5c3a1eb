from collections.abc import Iterator

from wavelens.ir import traits
from wavelens.rules.filecheck.support.strays import rewording, strays_with
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.filecheck.strays import Fault


@segment_check(Severity.WARNING, for_any_target=True, needs=[traits.FILECHECK])
def misspelt_check(facts: SegmentFacts) -> Iterator[Finding]:
    """A FileCheck directive has a misspelt suffix, so it checks nothing.

    FileCheck takes `CHECK-NXT:` for an ordinary comment, and the test passes whatever the line says.

    GPUs: all, and files for other targets.

    Not when: a RUN line makes the whole word a prefix, or the suffix is close to none of FileCheck's.

    Before:
        ; RUN: opt -S -passes=instcombine < %s | FileCheck %s
        ; CHECK: @zero(
        ; CHECK-NXT: ret i32 0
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
    for line, (_, start, written, meant) in strays_with(Fault.MISSPELT, facts.scope):
        remedy = f"the nearest is `{meant}`" if meant else "a directive has one suffix at most"
        message = f"`{written}` is no directive, so this line is not checked; {remedy}"
        yield rewording(facts.scope, line, start, written, meant, message)
