"""The costs that a lit test is there to show. They are no diagnostics, so hovers and hints carry them."""

from wavelens.engine.results import Result
from wavelens.ide import markdown


def describe_subject(result: Result) -> str:
    return f"**{result.rule.name}**: {markdown.with_names(result.message)}"


def has_a_hint_of_its_own(result: Result) -> bool:
    """A costly access is hinted at in any file."""
    return result.rule.family == "access"
