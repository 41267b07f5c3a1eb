"""Faults in the command line or the input. They end in exit status 2."""

import sys

from wavelens.cli.terminal import Style, visible


class UsageError(Exception):
    """Its message names the cause, and is all that the user sees."""


def complain(message: str) -> None:
    print(f"{Style(sys.stderr).paint('error', 'wavelens:')} {visible(message)}", file=sys.stderr)
