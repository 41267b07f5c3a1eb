"""Finds the two versions of a function that a user wants compared, and runs them."""

import re
from collections.abc import Iterable, Iterator

from wavelens.analysis.facts import Facts
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.dumps import DumpedFunction, functions_in
from wavelens.engine.fixing import edits_for
from wavelens.engine.results import Result
from wavelens.engine.steps import Steps
from wavelens.engine.timeline import facts_of, timeline_of
from wavelens.ir.module import Module
from wavelens.machine.comparing.results import RUNS, Comparison
from wavelens.syntax.segment import Segment

Pair = tuple[Facts, Facts]

_TARGET_NAME = re.compile(r"tgt(\d*|[_.].*)", re.DOTALL)


class NothingToCompare(Exception):
    """The message is for the user."""


def source_name(name: str) -> str | None:
    """`src` for `tgt`, and `src_1` for `tgt_1`, as in Alive2. None for any other name."""
    found = _TARGET_NAME.fullmatch(name)
    return f"src{found[1]}" if found else None


def has_pair(analyzer: Analyzer, segment: Segment) -> bool:
    """Whether the segment defines a `@tgt`, and its module the `@src` that goes with it."""
    names = (source_name(each.name or "") for each in analyzer.document.outline(segment).functions)
    prototypes = (analyzer.scope_of(segment).prototype(name) for name in names if name)
    return any(each and not each.is_declaration for each in prototypes)


def pairs_within(analyzer: Analyzer) -> Iterator[Pair]:
    for module in analyzer.document.modules:
        functions = functions_in(module)
        for name, target in functions.items():
            if source := functions.get(source_name(name) or ""):
                yield facts_of(analyzer, source), facts_of(analyzer, target)


def functions_by_name(analyzer: Analyzer) -> dict[str, DumpedFunction]:
    """Of several modules in one file, the last that defines a name counts."""
    return {name: each for module in analyzer.document.modules for name, each in functions_in(module).items()}


def pairs_between(before: Analyzer, after: Analyzer, names: Iterable[tuple[str, str]]) -> Iterator[Pair]:
    olds, news = functions_by_name(before), functions_by_name(after)
    for old, new in names:
        yield facts_of(before, olds[old]), facts_of(after, news[new])


def compare_all(
    pairs: Iterable[Pair], runs: int = RUNS, keeps_wave_size: bool = False
) -> Steps[list[Comparison]]:
    """`keeps_wave_size` is for a change that was made for one target, as a fix or a pass is."""
    # Imported late, since it loads NumPy.
    from wavelens.machine.comparing.search import compare

    comparisons = []
    for before, after in pairs:
        comparisons.append((yield from compare(before, after, runs, keeps_wave_size)))
    return comparisons


def compare_pair(analyzer: Analyzer, line: int) -> Steps[list[Comparison]]:
    """Compares the `@tgt` at that line with its `@src`."""
    target = analyzer.facts_at(line)
    functions = functions_in(target.function.scope.module) if target else {}
    source = functions.get(source_name(target.function.name) or "") if target else None
    if not (target and source):
        raise NothingToCompare("there is no @tgt here that has a @src")
    return (yield from compare_all([(facts_of(analyzer, source), target)]))


def compare_fix(analyzer: Analyzer, result: Result, runs: int = RUNS) -> Steps[list[Comparison]]:
    edits = edits_for(result)
    if not (edits and result.function):
        raise NothingToCompare("this finding has no fix inside a function")
    document = analyzer.document
    fixed = Analyzer(document.buffer.edited(edits), analyzer.settings, document.parser)
    yield
    module = document.module_of(result.segment)
    after = _named(fixed, fixed.document.modules[document.modules.index(module)], result.function)
    return (
        yield from compare_all(
            [(_named(analyzer, module, result.function), after)], runs, keeps_wave_size=True
        )
    )


def compare_dump(analyzer: Analyzer, line: int) -> Steps[list[Comparison]]:
    """Compares each function that the pass with its banner at that line changed with its version before."""
    timeline = yield from timeline_of(analyzer)
    banners = [module.start for module in analyzer.document.modules if module.banner]
    if line not in banners:
        raise NothingToCompare("no dump starts at this line")
    # The timeline may have a text of its own, with the same dumps at other lines.
    step = timeline.steps[banners.index(line)]
    if not step.versions:
        raise NothingToCompare("this pass changed no function that an earlier dump has")
    own = timeline.analyzer
    pairs = ((facts_of(own, old), facts_of(own, new)) for old, new in step.versions)
    return (yield from compare_all(pairs, keeps_wave_size=True))


def _named(analyzer: Analyzer, module: Module, name: str) -> Facts:
    if function := functions_in(module).get(name):
        return facts_of(analyzer, function)
    raise NothingToCompare(f"@{name} is not defined")
