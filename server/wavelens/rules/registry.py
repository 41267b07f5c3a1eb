"""Finds the rules: every decorated function in a family's folder."""

import importlib
import pkgutil
from functools import cache

from wavelens import rules
from wavelens.rules.rule import Rule


@cache
def all_rules() -> dict[str, Rule]:
    """By name, in alphabetical order."""
    found: dict[str, Rule] = {}
    for module in pkgutil.walk_packages(rules.__path__, f"{rules.__name__}."):
        for member in vars(importlib.import_module(module.name)).values():
            if isinstance(member, Rule) and found.setdefault(member.name, member) is not member:
                raise RuntimeError(f"two rules are named {member.name}")
    return dict(sorted(found.items()))


def describe_unknown_rule(name: str) -> str:
    from difflib import get_close_matches

    nearest = get_close_matches(name[:100], all_rules(), n=1)
    return f"there is no rule `{name}`" + (f"; did you mean `{nearest[0]}`?" if nearest else "")
