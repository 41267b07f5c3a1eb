from collections.abc import Iterator

from wavelens.ir import traits
from wavelens.rules.filecheck.support.strays import rewording, strays_with
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.filecheck.strays import Fault


@segment_check(Severity.WARNING, for_any_target=True, needs=[traits.FILECHECK])
def check_without_colon(facts: SegmentFacts) -> Iterator[Finding]:
    """A FileCheck directive lacks its colon, so it checks nothing.

    The colon must follow at once: `CHECK :` and `CHECK;` are ordinary comments too.

    GPUs: all, and files for other targets.

    Not when: a sentence starts with a prefix, as in `; GFX9 has no such instruction`.

    Before:
        ; RUN: opt -S -passes=instcombine < %s | FileCheck %s
        ; CHECK: @zero(
        ; CHECK-NEXT ret i32 0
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
    for line, (_, start, written, meant) in strays_with(Fault.NO_COLON, facts.scope):
        message = f"`{written.rstrip(':; ')}` has no colon right after it, so this line is not checked"
        yield rewording(facts.scope, line, start, written, meant, message)
