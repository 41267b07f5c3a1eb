"""Runs a small lit test with LLVM 22's FileCheck, as an oracle."""

import re
import subprocess

from tests.support import needs


def passes(text, folder, output=None):
    """Whether each `opt` or `llc` piped into FileCheck passes. `output` stands in for what they print."""
    needs.program("FileCheck-22")
    test = folder / "test.ll"
    test.write_text(text)
    for tool, flags, check_flags in re.findall(r"(?m)^; RUN: (opt|llc) (.*)< %s \| FileCheck %s(.*)", text):
        command = [f"{tool}-22", *flags.split()]
        printed = (
            output or subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
        )
        command = ["FileCheck-22", test, *check_flags.split()]
        if subprocess.run(command, input=printed, capture_output=True, text=True, check=False).returncode:
            return False
    return True
