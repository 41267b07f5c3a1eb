"""`wavelens rule`."""

import sys
from argparse import Namespace

from wavelens.cli.errors import UsageError
from wavelens.cli.terminal import Style
from wavelens.rules.page import page_as_markdown, page_of
from wavelens.rules.registry import all_rules, describe_unknown_rule


def run(options: Namespace) -> int:
    rules = all_rules()
    if options.name in rules:
        sys.stdout.write(page_as_markdown(rules[options.name]))
    elif options.name is not None:
        raise UsageError(describe_unknown_rule(options.name))
    else:
        style, width = Style(sys.stdout), max(map(len, rules))
        for name, rule in rules.items():
            severity = style.paint(str(rule.severity), f"{rule.severity!s:7}")
            remark = "" if rule.is_default else " (off by default)"
            print(f"{name:{width}}  {severity}  {page_of(rule).summary}{remark}")
    return 0
