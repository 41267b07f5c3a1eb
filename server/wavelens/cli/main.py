"""The command line. Each command's module is imported only when it runs, to keep start-up short."""

import gc
import importlib
import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import NoReturn, TextIO

from wavelens.cli import housekeeping
from wavelens.cli.arguments import parser_of_arguments
from wavelens.cli.errors import LOG_FORMAT, UsageError, complain, describe
from wavelens.cli.signals import exit_on_termination
from wavelens.toolchain.errors import ToolchainError

_INTERRUPTED = 130
_BROKEN_PIPE = 141


def run_as_process() -> NoReturn:
    housekeeping.start()
    if sys.argv[1:2] != ["serve"]:
        exit_on_termination()
    status = main()
    gc.freeze()  # Or Python would scan everything once more, only to exit.
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser_of_arguments().parse_args(arguments)
    logging.basicConfig(format=LOG_FORMAT)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape", newline="")
    try:
        status: int = importlib.import_module(f"wavelens.cli.{options.command}").run(options)
        sys.stdout.flush()
    except (UsageError, ToolchainError) as error:
        complain(str(error))
        return 2
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _discard(sys.stdout)
        return _BROKEN_PIPE
    except OSError as error:
        _discard(sys.stdout)
        try:
            complain(describe(error.filename or "cannot write the output", error))
        except OSError:
            _discard(sys.stderr)
        return 2
    return status


def _discard(stream: TextIO) -> None:
    """Python flushes again as it exits, and would complain of a closed pipe or a full disk."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
