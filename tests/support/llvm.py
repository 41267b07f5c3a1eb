"""LLVM 22's tools, as oracles."""

import os
import resource
import subprocess
from functools import partial

_verified = {}


class Llvm:
    def run(self, tool, *arguments, text="", cpu_seconds=None):
        """Runs `tool`-22 on `text`, and returns the finished process."""
        return subprocess.run(
            [f"{tool}-22", *map(str, arguments)],
            input=text,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=300,
            preexec_fn=cpu_seconds and partial(resource.setrlimit, resource.RLIMIT_CPU, (cpu_seconds,) * 2),
            # Naming the frames of a crash takes longer than compiling does.
            env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"},
            check=False,
        )

    def verified(self, text):
        """Starting opt takes far longer than verifying a small module, and many tests ask about the same."""
        if text not in _verified:
            _verified[text] = self.run("opt", "-disable-output", "-passes=verify", text=text)
        return _verified[text]

    def complaint(self, text):
        """What the parser or the verifier says against `text`; None if it is valid."""
        result = self.verified(text)
        return (result.stderr or "opt crashed") if result.returncode else None

    def opt(self, text, passes, cpu=None, wave_size=None):
        return self.run("opt", "-S", f"-passes={passes}", *target_flags(cpu, wave_size), text=text)

    def llc(self, text, cpu, wave_size=None):
        return self.run("llc", "-o", "-", *target_flags(cpu, wave_size), text=text)


def target_flags(cpu, wave_size):
    flags = ["-mtriple=amdgcn-amd-amdhsa"]
    if cpu:
        flags.append(f"-mcpu={cpu}")
    if wave_size:
        flags.append(f"-mattr=+wavefrontsize{wave_size}")
    return flags
