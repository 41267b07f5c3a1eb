"""Follows findings from each dump of a function to the next, to tell which pass brought or cured each."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.dumps import Dump, DumpedFunction, dumps_in
from wavelens.engine.partial_dumps import with_whole_functions
from wavelens.engine.results import Result
from wavelens.engine.steps import Steps
from wavelens.rules.rule import FileNote, Severity
from wavelens.syntax.names import GLOBAL_NAME
from wavelens.syntax.numbering import without_local_names, without_slots
from wavelens.text.buffer import without_end
from wavelens.text.span import Span

_LOWERED = "already-structurized"

# Ways to recognise a finding by its line, from the surest to the loosest.
_LIKENESSES: tuple[Callable[[str], Hashable], ...] = (
    str.strip,
    without_slots,
    without_local_names,
    lambda line: tuple(GLOBAL_NAME.findall(line)),
    lambda line: None,
)


class Step(NamedTuple):
    """What one pass did."""

    dump: Dump
    is_read: bool
    new: list[Result]
    gone: list[Result]
    """At their places in the last dump that had them."""
    versions: list[tuple[DumpedFunction, DumpedFunction]]
    """Each function that it changed, before and after."""


class Timeline(NamedTuple):
    analyzer: Analyzer
    """The one whose segments the steps name. It may have a text of its own, with functions rebuilt."""
    steps: list[Step]
    outside: list[Result]
    """The findings that are in no dump that was read."""


class _Version(NamedTuple):
    function: DumpedFunction | None
    """None stands for the module's own findings."""
    results: list[Result]


def timeline_of(analyzer: Analyzer) -> Steps[Timeline]:
    original = analyzer.document
    if text := with_whole_functions(original):
        analyzer = Analyzer(text, analyzer.settings, original.parser)
    yield from analyzer.run_kernels()
    results = analyzer.results_so_far()
    by_module = {module: list[Result]() for module in analyzer.document.modules}
    for result in results:
        by_module[analyzer.document.module_of(result.segment)].append(result)
    history = _History()
    steps = []
    printed_whole = {dump.line for dump in dumps_in(original) if dump.is_read}
    for dump in dumps_in(analyzer.document):
        if not dump.is_read:
            steps.append(history.skip(dump))
        elif dump.line in printed_whole:
            steps.append(history.follow(dump, by_module.pop(dump.module)))
        else:
            # A region's blocks are not printed in the order in which their values are numbered.
            found = [each for each in by_module.pop(dump.module) if each.rule.name != "misnumbered-value"]
            steps.append(history.skip(dump) if any(map(_is_error, found)) else history.follow(dump, found))
        yield
    return Timeline(analyzer, steps, [result for each in by_module.values() for result in each])


def facts_of(analyzer: Analyzer, dumped: DumpedFunction) -> Facts:
    linked = analyzer.facts_in(dumped.segment)
    return next(each for each in linked if each.function.name == dumped.source.name)


class _History:
    def __init__(self) -> None:
        self._latest: dict[str | None, _Version] = {}
        self._unread: dict[str | None, Dump] = {}
        """By function, the last dump that could not be read since its latest version."""

    def skip(self, dump: Dump) -> Step:
        self._unread[dump.function] = dump
        return Step(dump, False, [], [], [])

    def follow(self, dump: Dump, results: list[Result]) -> Step:
        step = Step(dump, True, [], [], [])
        found: dict[str | None, list[Result]] = {name: [] for name in dump.functions}
        if dump.module.is_whole:
            found |= {name: [] for name in self._latest}
        for result in results:
            found.setdefault(result.function, []).append(result)
        for name, now in found.items():
            self._compare(step, name, _Version(dump.functions.get(name or ""), now))
        step.new.sort(key=lambda result: result.span)
        return step

    def _compare(self, step: Step, name: str | None, now: _Version) -> None:
        before = self._latest.get(name, _Version(None, []))
        if any(result.rule.name == _LOWERED for result in now.results):
            # llc has put its own intrinsics in the branches, which hides their conditions from the rules.
            if before.function:
                return
            now = now._replace(results=[each for each in now.results if each.rule.name != _LOWERED])
        if before.function and now.function:
            if _text_of(before.function) != _text_of(now.function):
                step.versions.append((before.function, now.function))
            elif not step.dump.module.is_whole:
                return  # Less is known of a function without its module, and that is not the pass's doing.
        gone, new = _unmatched(before.results, now.results)
        unread = self._unread.pop(name, None)
        notes = (
            tuple(_doubts(unread)) if unread and unread.banner.pass_name != step.dump.banner.pass_name else ()
        )
        step.new.extend(
            each._replace(pass_name=step.dump.banner.pass_name, distant_notes=notes) for each in new
        )
        step.gone.extend(gone)
        self._latest[name] = now


def _unmatched(old: Sequence[Result], new: Sequence[Result]) -> tuple[list[Result], list[Result]]:
    """The findings of each version that have no counterpart in the other."""
    for likeness in _LIKENESSES:
        waiting: dict[Hashable, list[Result]] = {}
        for result in reversed(old):
            waiting.setdefault((result.rule, likeness(_line_of(result))), []).append(result)
        left = []
        for result in new:
            if counterparts := waiting.get((result.rule, likeness(_line_of(result)))):
                counterparts.pop()
            else:
                left.append(result)
        old, new = (
            sorted((each for rest in waiting.values() for each in rest), key=lambda each: each.span),
            left,
        )
    return list(old), list(new)


def _line_of(result: Result) -> str:
    return result.segment.lines[result.finding.span.line]


def _text_of(function: DumpedFunction) -> list[str]:
    return list(filter(None, map(without_slots, function.lines)))


def _is_error(result: Result) -> bool:
    return result.rule.severity is Severity.ERROR


def _doubts(unread: Dump) -> Iterator[FileNote]:
    width = len(without_end(unread.module.document.buffer.lines[unread.line]))
    message = f"or {unread.banner.pass_name} brought it in, whose dump could not be read"
    yield FileNote(Span(unread.line, 0, unread.line, width), message)
