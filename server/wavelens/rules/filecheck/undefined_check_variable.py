from collections.abc import Iterator

from wavelens.ir import traits
from wavelens.ir.checks.variables import Undefined, undefined_uses
from wavelens.rules.filecheck.support.strays import rewording
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.filecheck.directives import Directive
from wavelens.syntax.near_misses import nearest_word


@segment_check(Severity.WARNING, for_any_target=True, needs=[traits.FILECHECK])
def undefined_check_variable(facts: SegmentFacts) -> Iterator[Finding]:
    """A FileCheck directive uses a variable that nothing above it defines.

    Each RUN line sees only the definitions with its own prefixes. Under `--enable-var-scope`, a label ends
    the life of every variable whose name does not start with `$`.

    GPUs: all, and files for other targets.

    Not when: the RUN line defines it with `-D`.

    Before:
        ; RUN: opt -S -passes=instcombine < %s | FileCheck %s
        define i32 @next(i32 %x) {
        ; CHECK: [[SUM:%.*]] = add i32 %x, 1
        ; CHECK: ret i32 [[SUMM]]
          %sum = add i32 %x, 1
          ret i32 %sum
        }

    After:
        ; RUN: opt -S -passes=instcombine < %s | FileCheck %s
        define i32 @next(i32 %x) {
        ; CHECK: [[SUM:%.*]] = add i32 %x, 1
        ; CHECK: ret i32 [[SUM]]
          %sum = add i32 %x, 1
          ret i32 %sum
        }
    """
    scope = facts.scope
    index = scope.module.document.checks
    for undefined in undefined_uses(scope) if index.runs else ():
        line, (name, start, *_) = undefined.use
        reason, meant = _explained(undefined, index.of(scope.segment).directives)
        yield rewording(scope, line, start, name, meant, f"FileCheck fails here: `{name}` {reason}")


def _explained(undefined: Undefined, directives: list[tuple[int, Directive]]) -> tuple[str, str | None]:
    (use_line, variable), run, is_out_of_scope = undefined
    if is_out_of_scope:
        return "is forgotten at the label above, under `--enable-var-scope`", None
    above = [
        (each.name, directive.prefix)
        for line, directive in directives
        for each in directive.variables
        if each.is_definition and line < use_line
    ]
    if other := next((prefix for name, prefix in above if name == variable.name), None):
        return f"is defined for `{other}`, which RUN line {run.run_line} does not check", None
    meant = nearest_word(variable.name, frozenset(name for name, prefix in above if prefix in run.prefixes))
    return "is not defined above" + (f"; the nearest is `{meant}`" if meant else ""), meant
