"""What the commands that list a file's functions share."""

from argparse import Namespace
from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.cli.errors import UsageError, complain
from wavelens.engine.analyzer import Analyzer
from wavelens.syntax.cxx_names import is_known_as
from wavelens.syntax.names import spell_name


def is_chosen(name: str | None, options: Namespace) -> bool:
    """`--function` may be given with or without the `@` and the quotes, or demangled."""
    given = options.function and options.function.removeprefix("@")
    return given is None or name in (given, spell_name(given)) or is_known_as(name or "", given)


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


def report_syntax_errors(analyzer: Analyzer, path: str, consequence: str) -> int:
    """Names the first one, and returns the exit status."""
    document = analyzer.document
    errors = [(segment, error) for segment in document.segments for error in document.outline(segment).errors]
    errors = [(segment, error) for segment, error in errors if not error.is_stray]
    for segment, error in errors[:1]:
        place = f"{path}:{segment.start + error.span.line + 1}"
        complain(f"{place}: {error.message}; {consequence}. `check` lists every error")
    return int(bool(errors))
