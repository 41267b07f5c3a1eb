"""Keeps a document's findings up to date, redoing only what an edit outdates."""

from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from wavelens.amdgpu.target import Origin, Target
from wavelens.analysis.facts import Facts, Gap
from wavelens.analysis.module_facts import Inquiry, ModuleFacts
from wavelens.engine.author_words import use_source_names
from wavelens.engine.file_options import read_file_options
from wavelens.engine.garbage import collector
from wavelens.engine.kernel_runs import KernelRuns
from wavelens.engine.lit_findings import Judged, is_about_cost, is_for_each_target, judged
from wavelens.engine.lit_test import LitTest, TestedTarget
from wavelens.engine.results import Result
from wavelens.engine.runner import Found, Runner
from wavelens.engine.settings import Settings
from wavelens.engine.steps import Steps, finish
from wavelens.engine.suppression import is_ignored
from wavelens.engine.targets import Targets
from wavelens.ir.document import Document
from wavelens.ir.function import Function
from wavelens.ir.module import Module
from wavelens.ir.scope import Scope
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import SegmentFacts
from wavelens.syntax.outline import FunctionSource
from wavelens.syntax.parser import Parser
from wavelens.syntax.segment import Segment
from wavelens.text.span import Edit, SegmentSpan

_SEGMENTS_WITH_FACTS_KEPT = 64

_Check = Callable[[Runner, Target], Steps[list[Found]]]


class Analyzer:
    def __init__(
        self, text: str, settings: Settings | None = None, parser: Parser | None = None, path: str = "FILE"
    ) -> None:
        """`path` is only for the commands that messages suggest."""
        self.path = path
        self.document = Document(text, parser)
        self.settings = settings or Settings()
        self.functions_analysed = 0
        self._pending: dict[Segment, None] = {}
        self._outdated: deque[Facts] = deque(maxlen=_SEGMENTS_WITH_FACTS_KEPT)
        self._directives = self.document.directives
        self._options = read_file_options(self._directives)
        self.lit_test = LitTest(self._directives)
        self._start_afresh()
        self._dropped_lines = 0

    @property
    def llvm_version(self) -> int | None:
        return self._options.llvm_version or self.settings.llvm_version

    @property
    def run_line_cpus(self) -> list[str]:
        named = (claim.cpu for claim in self._options.claims if claim.origin is Origin.RUN_LINE)
        return list(dict.fromkeys(filter(None, named)))

    @property
    def backlog(self) -> int:
        """How many segments have yet to be analysed."""
        return len(self._pending) + len(self._suspects)

    def configure(self, settings: Settings) -> None:
        affects_findings = replace(settings, hints=self.settings.hints) != self.settings
        self.settings = settings
        if affects_findings:
            self._start_afresh()

    def confine_to(self, segments: Iterable[Segment]) -> None:
        """Leaves the other segments out of the backlog, as when another process is checking them."""
        self._pending = dict.fromkeys(each for each in segments if each in self._pending)

    def apply(self, edit: Edit) -> None:
        checks = self.document.checks
        change = self.document.apply(edit)
        has_new_directives = self._read_directives_again()
        if has_new_directives or change.has_new_modules or self.document.checks is not checks:
            self._start_afresh()
            return
        for segment in change.removed:
            self._forget(segment)
            self._pending.pop(segment, None)
        keys = change.keys
        users = (
            [each for each, scope in self._scopes.items() if not keys.isdisjoint(scope.consulted)]
            if keys
            else []
        )
        if len(outdated := (*change.removed, *users)) > _SEGMENTS_WITH_FACTS_KEPT:
            self._dropped_lines += sum(len(segment.lines) for segment in outdated)
        for segment in (*users, *change.added):
            self._forget(segment)
            self._pending[segment] = None
        for module in self._modules.values():
            self._suspects.update(dict.fromkeys(module.outdate(change.removed, change.added, keys)))

    def work(self) -> Steps[None]:
        """Analyses the backlog, yielding often. Abandon it after any edit or change of settings."""
        for segment in list(self._suspects):
            self._clear_of_suspicion(segment)
            yield
        is_loading = len(self._pending) > _SEGMENTS_WITH_FACTS_KEPT
        for segment in list(self._pending):
            if segment in self._pending:
                yield from self._analyse(segment)
                if is_loading:
                    self._drop_facts(segment)
                    collector.tidy(is_loading=True)
                yield

    def run_kernels(self) -> Steps[None]:
        """Does all the `work`, and then looks for the findings that take a run."""
        yield from self.work()
        for segment in self.runs.backlog():
            yield from self.runs.run(segment, (yield from self._linked(segment)))

    def free_outdated(self, at_least: int = 1) -> None:
        """Frees old versions of functions, if that many wait. Nothing from before an edit may be in use."""
        if len(self._outdated) >= at_least:
            while self._outdated:
                self._outdated.pop().dismantle()

    def take_dropped_lines(self) -> int:
        """How much analysed text has been dropped wholesale since the last call.

        What is analysed in bulk is frozen out of the collector's sight, so only a full collection frees it.
        """
        lines, self._dropped_lines = self._dropped_lines, 0
        return lines

    def results(self) -> list[Result]:
        """Every finding, in source order."""
        finish(self.run_kernels())
        return self.results_so_far()

    def results_so_far(self) -> list[Result]:
        """Those of the segments that have been analysed."""
        segments = {*self._results, *self.runs.segments_with_results()}
        return self.results_in(sorted(segments, key=lambda segment: segment.start))

    def results_in(self, segments: Iterable[Segment]) -> list[Result]:
        buffer = self.document.buffer
        results: list[Result] = []
        for segment in segments:
            self._clear_of_suspicion(segment)
            if segment in self._pending:
                finish(self._analyse(segment))
            found = self._results.get(segment, [])
            if ran := self.runs.results_in(segment):
                found = sorted(found + ran, key=_order)
            results += (each for each in found if not is_ignored(buffer, each.rule.name, each.span))
        return results

    def subjects_in(self, segment: Segment) -> list[Result]:
        """In a lit test, the costs that are no findings, since the test is likely there to show them."""
        if self.lit_test.has_checks:
            self.results_in([segment])
        return self._subjects.get(segment, [])

    def gaps_in(self, segment: Segment) -> list[tuple[str, Gap]]:
        """What was left unanalysed so far, each with its function's name."""
        return self._gaps.get(segment, [])

    def scope_of(self, segment: Segment) -> Scope:
        """The same object for exactly as long as what is known of the segment holds."""
        self._clear_of_suspicion(segment)
        if segment not in self._scopes:
            self._scopes[segment] = Scope(self.document.module_of(segment), segment)
        return self._scopes[segment]

    def facts_in(self, segment: Segment) -> list[Facts]:
        """For each function in the segment. Spans in them count from `segment.start`."""
        self._shared.add(segment)
        return finish(self._linked(segment))

    def _drop_facts(self, segment: Segment) -> None:
        """Freeing them here is much faster than leaving it to the collector."""
        if segment not in self._shared:
            for facts in self._facts.pop(segment, ()):
                if segment not in self._results:  # A fix holds on to the IR.
                    facts.dismantle()

    def _linked(self, segment: Segment) -> Steps[list[Facts]]:
        self._clear_of_suspicion(segment)
        if segment in self._facts:
            self._shared.add(segment)
            self._facts.move_to_end(segment)
            return self._facts[segment]
        scope = self.scope_of(segment)
        functions = []
        for source in self.document.outline(segment).functions:
            functions.append((yield from Function.in_steps(source, scope)))
        if segment in self._facts:
            # A request between two steps needed them first, and may have analysed them already.
            self._shared.add(segment)
            return self._facts[segment]
        facts = [
            self._facts_for(function, Inquiry(self._facts_of_module(scope.module), segment))
            for function in functions
        ]
        if facts:
            self._facts[segment] = facts
            # The IR of a whole library would outweigh everything else, and is quick to rebuild.
            if len(self._facts) > _SEGMENTS_WITH_FACTS_KEPT:
                self._facts.popitem(last=False)
        return facts

    def facts_at(self, line: int, column: int | None = None) -> Facts | None:
        """For the function at that position, or with no column the first on that line."""
        segment = self.document.segment_at(line)
        line -= segment.start
        for facts in self.facts_in(segment):
            span = facts.function.span
            if span.line <= line <= span.end_line and (column is None or (line, column) <= span[2:]):
                return facts
        return None

    def target_of(self, segment: Segment, function: Function | None = None) -> Target:
        return self._targets.own(function.scope if function else self.scope_of(segment), function)

    def _tested_targets(self, segment: Segment, function: Function | None) -> list[TestedTarget]:
        return self._targets.tested(self.lit_test, self.scope_of(segment), function)

    def _facts_for(self, function: Function, inquiry: Inquiry | None = None) -> Facts:
        target = self.target_of(function.scope.segment, function)
        return Facts(function, target, self.llvm_version, inquiry)

    def _facts_of_module(self, module: Module) -> ModuleFacts:
        if module not in self._modules:
            self._modules[module] = ModuleFacts(module, self._facts_for)
        return self._modules[module]

    def _clear_of_suspicion(self, segment: Segment) -> None:
        """After an edit to a function that the segment asked about, keeps its results only if they hold."""
        if segment in self._suspects:
            del self._suspects[segment]
            if not self._facts_of_module(self.document.module_of(segment)).still_holds(segment):
                self._forget(segment)
                self._pending[segment] = None

    def _read_directives_again(self) -> bool:
        """Says whether the RUN lines or the file-wide comments have changed in a way that matters."""
        if self.document.directives is self._directives:
            return False
        options, test = self._options, self.lit_test
        self._directives = self.document.directives
        self._options = read_file_options(self._directives)
        self.lit_test = LitTest(self._directives)
        return self._options != options or not self.lit_test.is_judged_like(test)

    def _start_afresh(self) -> None:
        self._dropped_lines = len(self.document.buffer.lines)
        enabled = (rule for rule in all_rules().values() if self.settings.enables(rule))
        self.rules = [rule for rule in enabled if rule.name not in self._options.ignored]
        self.runs = KernelRuns(self.document, self.rules, self.path)
        self._runner = Runner(self.rules)
        self._runner_for_other_targets = Runner(filter(is_for_each_target, self.rules))
        self._targets = Targets([*self._options.claims, *self.settings.claims])
        self._scopes: dict[Segment, Scope] = {}
        self._facts: OrderedDict[Segment, list[Facts]] = OrderedDict()
        self._shared: set[Segment] = set()
        """Those whose facts a request, or a second pass over the backlog, may be using."""
        self._results: dict[Segment, list[Result]] = {}
        self._subjects: dict[Segment, list[Result]] = {}
        self._gaps: dict[Segment, list[tuple[str, Gap]]] = {}
        self._modules: dict[Module, ModuleFacts] = {}
        self._suspects: dict[Segment, None] = {}
        self._pending = dict.fromkeys(self.document.segments)

    def _forget(self, segment: Segment) -> None:
        scope = self._scopes.pop(segment, None)
        if scope and scope.module in self._modules:
            self._modules[scope.module].told.pop(segment, None)
        self._suspects.pop(segment, None)
        self.runs.forget(segment)
        self._shared.discard(segment)
        self._outdated += self._facts.pop(segment, ())
        for known in (self._results, self._subjects, self._gaps):
            known.pop(segment, None)

    def _analyse(self, segment: Segment) -> Steps[None]:
        results: list[Result] = []
        linked = yield from self._linked(segment)
        for facts in linked:
            found = yield from self._judged(
                partial(_check_function, facts), facts.target, segment, facts.function
            )
            for rule, finding, _ in found:
                use_source_names(rule, finding, facts)
            name = facts.function.name or None
            results += (Result(rule, finding, segment, name, lines) for rule, finding, lines in found)
            self.functions_analysed += 1
        # These rules cannot pause, so they come last, where an outdated version does not get to.
        outline = self.document.outline(segment)
        target = self.target_of(segment)
        segment_facts = SegmentFacts(outline, self.scope_of(segment), self.llvm_version, target)
        for rule, finding, lines in (
            yield from self._judged(partial(_check_segment, segment_facts), target, segment)
        ):
            results.append(
                Result(rule, finding, segment, _function_at(outline.functions, finding.span), lines)
            )
        if results:
            self._keep(segment, sorted(results, key=_order))
        if gaps := [(facts.function.name, gap) for facts in linked for gap in facts.gaps]:
            self._gaps[segment] = gaps
        self.runs.consider(segment, linked)
        self._pending.pop(segment, None)

    def _judged(
        self, check: _Check, target: Target, segment: Segment, function: Function | None = None
    ) -> Steps[list[Judged]]:
        found = yield from check(self._runner, target)
        if not (self.lit_test.run_lines and target.is_amdgpu):
            return [Judged(rule, finding, ()) for rule, finding in found]
        tested = self._tested_targets(segment, function)
        return (yield from judged(found, target, tested, partial(check, self._runner_for_other_targets)))

    def _keep(self, segment: Segment, results: list[Result]) -> None:
        if self.lit_test.has_checks:
            named = (*(self.settings.select or ()), *self.settings.extend_select)
            subjects = {
                each.rule for each in results if is_about_cost(each.rule) and each.rule.name not in named
            }
            self._subjects[segment] = [each for each in results if each.rule in subjects]
            results = [each for each in results if each.rule not in subjects]
        self._results[segment] = results


def _order(result: Result) -> tuple[SegmentSpan, str]:
    return result.finding.span, result.rule.name


def _check_function(facts: Facts, runner: Runner, target: Target) -> Steps[list[Found]]:
    return runner.check_function(facts if target is facts.target else facts.for_target(target))


def _check_segment(facts: SegmentFacts, runner: Runner, target: Target) -> Steps[list[Found]]:
    yield from ()
    return runner.check_segment(facts if target is facts.target else facts._replace(target=target))


def _function_at(functions: list[FunctionSource], span: SegmentSpan) -> str | None:
    return next((each.name for each in functions if each.span.meets(span)), None)
