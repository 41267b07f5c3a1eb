"""Puts probes through llc itself."""

from scripts.catalogue.backend import KEEP_UNIFORM_CALLS
from scripts.llc_verdicts import run_llc


def compile_to_assembly(functions, triple, cpu, *flags):
    """None if llc fails, or loops for ever as it does on a few calls."""
    flags = [f"-mtriple={triple}", f"-mcpu={cpu}", KEEP_UNIFORM_CALLS, "-o", "-", *flags]
    result = run_llc("".join(functions), flags, cpu_seconds=2 + len(functions) // 10)
    return None if result.returncode else result.stdout.decode(errors="replace")


def compiles(probe, cpu, *flags):
    return compile_to_assembly([probe.function("f")], probe.triple, cpu, *flags) is not None
