"""Faults in the command line or the input. They end in exit status 2."""

import sys

from wavelens.cli.terminal import Style, visible

LOG_FORMAT = "wavelens: %(message)s"


class UsageError(Exception):
    """Its message names the cause, and is all that the user sees."""


def describe(subject: str, error: OSError) -> str:
    return f"{subject}: {(error.strerror or str(error)).lower()}"


def complain(message: str) -> None:
    print(f"{Style(sys.stderr).paint('error', 'wavelens:')} {visible(message)}", file=sys.stderr)
