"""What a file's RUN lines make of it as a test."""

from collections.abc import Sequence

from wavelens.syntax.run_lines import RunLine


class LitTest:
    """A file with no RUN line is one too, of which nothing here holds."""

    def __init__(self, run_lines: Sequence[RunLine]) -> None:
        self.run_lines = run_lines
        self.has_checks = any(each.runs("FileCheck") for each in run_lines)
