import re
from collections.abc import Iterator

from wavelens.ir import traits
from wavelens.ir.checks.index import used_key
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.filecheck.runs import prefix_flags, read_check_run
from wavelens.syntax.run_lines import Command, read_run_lines
from wavelens.text.span import SegmentSpan


@segment_check(Severity.WARNING, for_any_target=True, needs=[traits.COMMENTED_OPTIONS])
def unused_check_prefix(facts: SegmentFacts) -> Iterator[Finding]:
    """A RUN line gives FileCheck a prefix that no directive has.

    FileCheck then fails with "no check strings found". Each prefix is reported at its first RUN line.

    GPUs: all, and files for other targets.

    Not when: the command has `--allow-unused-prefixes`, or reads its directives from another file.

    Example:
        ; RUN: opt -S -passes=instcombine < %s | FileCheck %s --check-prefixes=CHECK,GFX9
        ; CHECK: ret i32 0
        define i32 @zero() {
          ret i32 0
        }
    """
    scope = facts.scope
    lines = scope.segment.lines
    seen: set[str] = set()
    for run_line in read_run_lines(lines) if scope.segment.directives else ():
        for command in (each for each in run_line.commands if each.tool == "FileCheck"):
            run = read_check_run(run_line, command)
            for prefix in run.prefixes if run.is_judged and run.needs_each_prefix else ():
                scope.consulted.add(used_key(prefix))
                if prefix not in seen and not scope.module.document.checks.holders(used_key(prefix)):
                    message = f"no directive has the prefix `{prefix}`, so FileCheck fails"
                    yield Finding(_place_of(prefix, command, lines), message)
                seen.add(prefix)


def _place_of(prefix: str, command: Command, lines: list[str]) -> SegmentSpan:
    written = re.compile(rf"(?<![\w-]){prefix}(?![\w-])")
    for line, start, _, end in (flag.span for flag in prefix_flags(command)):
        if found := written.search(lines[line], start, end):
            return SegmentSpan(line, found.start(), line, found.end())
    return SegmentSpan(*command.program.span)
