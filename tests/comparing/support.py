"""Compares functions given as text."""

from tests.support.engine import analyzer_of
from wavelens.engine.comparing import compare_all, functions_by_name, pairs_between
from wavelens.engine.steps import finish
from wavelens.machine.comparing.results import RUNS


def compare_modules(before, after, names=None, runs=RUNS, **settings):
    """A `Comparison` for each of `names`, or for each function that both define."""
    old, new = analyzer_of(before, **settings), analyzer_of(after, **settings)
    if names is None:
        kept = functions_by_name(new)
        names = [name for name in functions_by_name(old) if name in kept]
    return finish(compare_all(pairs_between(old, new, [(name, name) for name in names]), runs))


def function(signature, body):
    """`@@` stands for `@llvm.amdgcn.`, and `;;` for the end of a line. The signature has no name."""
    text = f"define {signature.replace('(', ' @f(', 1)} {{\n{body}\n}}\n"
    return text.replace("@@", "@llvm.amdgcn.").replace(";;", "\n")


def compared(signature, before, after, rest="", mcpu="gfx942", **options):
    texts = (function(signature, body) + rest for body in (before, after))
    [comparison] = compare_modules(*texts, ["f"], mcpu=mcpu, **options)
    return comparison
