"""A file against itself after all its safe fixes."""

from tests.support.corpus import Corpus
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.comparing import compare_all, functions_by_name, pairs_between
from wavelens.engine.fixing import fix_all
from wavelens.engine.settings import Settings
from wavelens.engine.steps import finish
from wavelens.rules.page import page_of
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity
from wavelens.syntax.parser import Parser
from wavelens.toolchain.triton_cache import with_cached_launch

_parser = Parser()
# An error's fix mends IR that has no meaning yet.
RULES = [
    name
    for name, rule in all_rules().items()
    if rule.severity is not Severity.ERROR
    and rule.family not in ("compiled", "execution")
    and page_of(rule).after
]


def comparisons_after_fixes(path, runs):
    """One for each function that changes. A file that names no GPU is taken to be for gfx1030."""
    named = path.name.split(".")[1]
    settings = Settings(select=tuple(RULES), mcpu=named if named.startswith("gfx") else "gfx1030")
    if path.suffix == ".llir":
        settings, _ = with_cached_launch(settings, path)
    before = Analyzer(Corpus.read(path), settings, _parser)
    fixed = fix_all(before)
    if not fixed.counts:
        return []
    after = Analyzer(fixed.text, settings, _parser)
    old, new = functions_by_name(before), functions_by_name(after)
    changed = [(name, name) for name in old if old[name].lines != new[name].lines]
    return finish(compare_all(pairs_between(before, after, changed), runs, keeps_wave_size=True))
