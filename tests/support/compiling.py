"""Compiles many small functions to an object file in few runs of llc, and says how each one fared."""

import re
from typing import NamedTuple

from wavelens.amdgpu.target import claims_of_run_lines, resolve_target

# llc 22 never finishes one file of the corpus.
_MOST_CPU_SECONDS = 15
_DUMP = re.compile(r"^# Machine code for function (.*?): (.*?)^# End machine code", re.MULTILINE | re.DOTALL)
_BLAMED = re.compile(r"in function '?([\w.]+)|on function '@([\w.]+)'")
_DEFINITION = re.compile(r"^define [^@]*@([\w.]+).*?^}\n", re.MULTILINE | re.DOTALL)


class Outcome(NamedTuple):
    error: str | None = None
    waterfall_loops: int = 0


def by_name(text):
    """The text of each function that a module defines."""
    return {each[1]: each[0] for each in _DEFINITION.finditer(text)}


def to_object(llvm, text, *flags):
    """Runs llc. Its standard error holds each function's machine code just after the loops are built."""
    flags = ("-filetype=obj", "-o=/dev/null", "-print-after=si-fix-sgpr-copies", *flags)
    return llvm.run("llc", *flags, text=text, cpu_seconds=_MOST_CPU_SECONDS)


def machine_code(result):
    return dict(_DUMP.findall(result.stderr))


def waterfall_loops(result):
    return {name: code.count("SI_WATERFALL_LOOP") for name, code in machine_code(result).items()}


def error_of(result):
    """None if llc succeeded."""
    lines = (line for line in result.stderr.split("\n") if re.search(r"error:|ERROR|Running pass", line))
    return "\n".join(line[:300] for line in lines) or "llc crashed" if result.returncode else None


def flags_for(text, fallback="gfx1030"):
    """The flags that compile a file for the GPU that it names. None if it is not for AMDGPU."""
    runs = claims_of_run_lines(re.findall(r"(?m)^;.*RUN:.*", text))
    triple = next(iter(re.findall(r'(?m)^target triple = "(.*)"', text)), None)
    target = resolve_target(runs, triple)
    if not target.is_amdgpu:
        return None
    triples = [triple, *(run.triple for run in runs if run.cpu == target.cpu_name), "amdgcn-mesa-mesa3d"]
    return [
        "-mtriple=" + next(each for each in triples if each and each.startswith("amdgcn")),
        f"-mcpu={target.processor or fallback}",
        *([f"-mattr={target.features}"] if target.features else []),
    ]


def compile_each(llvm, functions, cpu, rest="", triple="amdgcn-mesa-mesa3d"):
    """The outcome for each of `functions`, which are texts by name. `rest` is the rest of their module.

    llc stops at the first function that it cannot select. That one is set aside, the run goes on from
    there, and the functions before it are finished in a run of their own.
    """
    outcomes = {}
    pending, selected = [list(functions)] if functions else [], []
    while pending or selected:
        group, selected = (pending.pop(), selected) if pending else (selected, [])
        text = "".join(functions[name] for name in group) + rest
        result = to_object(llvm, text, f"-mtriple={triple}", f"-mcpu={cpu}")
        error = error_of(result)
        if error is None:
            loops = waterfall_loops(result)
            outcomes |= {
                name: Outcome(None, loops[name]) if name in loops else Outcome("llc left it out")
                for name in group
            }
            continue
        blamed = {name for pair in _BLAMED.findall(error) for name in pair}.intersection(group)
        blamed = set(group) if len(group) == 1 else blamed
        outcomes |= dict.fromkeys(blamed, Outcome(error))
        others = [name for name in group if name not in blamed]
        if blamed:
            reached = machine_code(result)
            selected += (name for name in others if name in reached)
            parts = [[name for name in others if name not in reached]]
        else:
            parts = [others[: len(others) // 2], others[len(others) // 2 :]]
        pending += filter(None, parts)
    return outcomes
