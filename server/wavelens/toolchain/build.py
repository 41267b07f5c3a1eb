"""A file's compiled code, from Triton's cache or from llc, and the findings that come of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from wavelens.amdgpu.machine_code import MachineFunction
from wavelens.engine.analyzer import Analyzer, Result
from wavelens.engine.file_options import read_file_options
from wavelens.engine.suppression import is_ignored
from wavelens.rules.compiled.support.kind import CompiledFacts, CompiledRule, Rejection, Spills
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Finding


@dataclass(frozen=True)
class Build:
    """Its lines and spans are those of the text that it was made for."""

    origin: str
    """Such as `matmul.amdgcn` or `llc 22.1.8`."""
    functions: tuple[MachineFunction, ...] = ()
    rejections: tuple[Rejection, ...] = ()
    spills: tuple[Spills, ...] = ()
    is_stale: bool = False
    """Whether the IR has been edited since the code was compiled."""

    def function(self, name: str) -> MachineFunction | None:
        return next((each for each in self.functions if each.name == name), None)

    def results(self, analyzer: Analyzer) -> list[Result]:
        """The findings of the enabled rules on compiled code, in source order, less the ignored ones."""
        return sorted(_results(self, analyzer), key=lambda result: result.span)

    def outdated(self) -> "Build":
        """What still holds after an edit: the code and its figures, but no place in the IR."""
        if not (self.rejections or any(each.header for each in self.functions)):
            return replace(self, is_stale=True)
        functions = tuple(
            MachineFunction(each.name, tuple(i._replace(lines=()) for i in each.instructions), each.resources)
            for each in self.functions
        )
        return Build(self.origin, functions, is_stale=True)


def _results(build: Build, analyzer: Analyzer) -> Iterator[Result]:
    if not (build.rejections or build.spills):
        return
    document = analyzer.document
    facts = CompiledFacts(build.origin, build.is_stale, build.rejections, build.spills)
    ignored = read_file_options(document.directives).ignored
    for rule in all_rules().values():
        if isinstance(rule, CompiledRule) and analyzer.settings.enables(rule) and rule.name not in ignored:
            for finding in rule.run(facts):
                if not is_ignored(document.buffer, rule.name, finding.span):
                    segment = document.segment_at(finding.span.line)
                    span = finding.span.relative_to(segment.start)
                    around = (
                        each.name for each in document.outline(segment).functions if each.span.meets(span)
                    )
                    yield Result(rule, Finding(span, finding.message), segment, next(around, None))
