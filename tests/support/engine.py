"""Runs the engine on text."""

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.fixing import edits_for, fix_all
from wavelens.engine.runs import run_rules
from wavelens.engine.settings import Settings
from wavelens.rules.registry import all_rules
from wavelens.syntax.parser import Parser

RUN_RULES = tuple(rule.name for rule in run_rules(all_rules().values()))

_parser = Parser()


def analyzer_of(text, rules=None, mcpu=None, wave_size=None, **settings):
    """`rules` is one name, several, or None for the defaults. `mcpu` and `wave_size` act as the flags do."""
    select = (rules,) if isinstance(rules, str) else rules and tuple(rules)
    return Analyzer(
        text, Settings(select=select, chosen_mcpu=mcpu, chosen_wave_size=wave_size, **settings), _parser
    )


def findings(text, rules=None, **settings):
    return analyzer_of(text, rules, **settings).results()


def fixed(text, rules=None, unsafe=True, **settings):
    """The text after fix-all, in unused code too, so that a short input needs no use of its result."""
    return fix_all(analyzer_of(text, rules, **settings), unsafe, spare_unused=False).text


def fixed_one_by_one(text, rules=None, **settings):
    """For each finding that has a fix, the text after that fix alone."""
    analyzer = analyzer_of(text, rules, **settings)
    return [analyzer.document.buffer.edited(edits_for(result)) for result in analyzer.results() if result.fix]
