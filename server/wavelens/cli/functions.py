"""What the commands that list a file's functions share."""

from argparse import Namespace
from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.cli.errors import UsageError
from wavelens.engine.analyzer import Analyzer
from wavelens.syntax.names import spell_name


def is_chosen(name: str | None, options: Namespace) -> bool:
    """`--function` may be given with or without the `@` and the quotes."""
    given = options.function and options.function.removeprefix("@")
    return given is None or name in (given, spell_name(given))


def chosen_functions(analyzer: Analyzer, options: Namespace) -> Iterator[Facts]:
    """The function that `--function` names, or else all of them."""
    is_found = False
    for segment in analyzer.document.segments:
        for index, source in enumerate(analyzer.document.outline(segment).functions):
            if is_chosen(source.name, options):
                is_found = True
                yield analyzer.facts_in(segment)[index]
    if options.function is not None and not is_found:
        raise UsageError(f"{options.path} defines no function @{options.function.removeprefix('@')}")
