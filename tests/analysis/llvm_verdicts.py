"""Reads what `opt -passes='print<uniformity>'` says, and lines it up with wavelens's values."""

import re
from typing import NamedTuple

from tests.support.llvm import target_flags

_MARK = "  DIVERGENT: "
_PREFIX = " " * len(_MARK)
_INSTRUCTION = re.compile(rf"^({_MARK}|{_PREFIX})  (?=[%a-z])(?!to label)(.*)", re.MULTILINE)
_NAME = r'%("[^"]*"|[-\w.$]+)'
_HEADER = re.compile(r"^define .*", re.MULTILINE)


class Report(NamedTuple):
    header: str
    text: str


def llvm_reports(llvm, text, cpu=None, wave_size=None):
    """Each defined function's report, in source order; None if opt refuses the text."""
    # The printer numbers the whole function again for each line with a slot, so leave it few of those.
    flags = ["-S", "-strip-debug", "-passes=instnamer,print<uniformity>", *target_flags(cpu, wave_size)]
    result = llvm.run("opt", *flags, text=text)
    if result.returncode:
        return None
    reports = result.stderr.split("UniformityInfo for function ")[1:]
    return [Report(*pair) for pair in zip(_HEADER.findall(result.stdout), reports, strict=True)]


def llvm_divergent(function, report):
    """The values and terminators that a report marks."""
    head, _, body = report.text.partition("\nBLOCK ")
    if not body:
        return set()
    marked = set(re.findall(rf"^{_MARK}.*{_NAME}$", head, re.MULTILINE))
    found = {argument for argument, name in _printed_arguments(function, report.header) if name in marked}
    assert len(found) == len(marked), function.name
    lines = _INSTRUCTION.findall(body)
    kept = [each for each in function.instructions if "@llvm.dbg." not in each.statement.text]
    if len(lines) == len(kept):
        return found | {each for each, (prefix, _) in zip(kept, lines, strict=True) if prefix == _MARK}
    # LLVM upgraded an old intrinsic into several instructions, so only names and terminators still match.
    marks = {match[1]: prefix == _MARK for prefix, line in lines if (match := re.match(_NAME, line))}
    is_new_code_marked = any(is_marked for name, is_marked in marks.items() if name not in function.values)
    ends = re.findall(r"^TERMINATORS\n(.{13})", body, re.MULTILINE)
    found |= {block.terminator for block, end in zip(function.blocks, ends, strict=True) if end == _MARK}
    return found | {each for each in kept if each.name and marks.get(each.name, is_new_code_marked)}


def _printed_arguments(function, header):
    """Each with its name in the report. Except under optnone, unnamed ones have become %arg, %arg1..."""
    printed = re.findall(rf"{_NAME}(?=[,)])", header)
    given = (name for name in printed if re.fullmatch(r"arg\d*", name) and name not in function.values)
    return [
        (each, next(given, each.name) if each.name.isdigit() else each.name) for each in function.arguments
    ]


def verdict_subjects(function):
    """What has a verdict worth comparing: values, and terminators with a choice."""
    forks = [block.terminator for block in function.blocks if len(block.successors) > 1]
    return [each for each in function.locals if each.name] + [each for each in forks if not each.name]
