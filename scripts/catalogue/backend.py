"""Compiles probes by the ten thousand.

Starting llc costs more than compiling a probe, and a probe that fails ends the process. So this loads llc's
own library once, and forks for each attempt. The tests check samples of the results against llc itself.
"""

import ctypes
import os
import re
import resource
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from scripts.llc_verdicts import AnswerCache
from wavelens.amdgpu.catalogue.support import Support

# Otherwise llc deletes a lane operation on a uniform value before it can fail to select it.
KEEP_UNIFORM_CALLS = "-amdgpu-enable-uniform-intrinsic-combine=0"
_LARGEST_BATCH = 64
_OPTIMISE, _ASSEMBLY_FILE, _RETURN_STATUS = 2, 0, 2
_Handle = ctypes.c_void_p


class Machine(NamedTuple):
    triple: str
    cpu: str
    wave_size: int

    @property
    def features(self) -> str:
        return f"+wavefrontsize{self.wave_size}"


def verdicts_of(functions: Sequence[str], machine: Machine, answers: AnswerCache) -> list[Support]:
    """One verdict for each function. Each is named `@probe`."""
    pending = [each for each in dict.fromkeys(functions) if answers.get(machine, each) is None]
    compiled: dict[str, str] = {}
    size = 1
    while pending:
        batch = pending[:size]
        bodies = _compile(batch, machine)
        if bodies:
            compiled |= zip(batch, bodies, strict=True)
        elif len(batch) == 1:
            answers.put(Support.REJECTED.value, machine, batch[0])
        if bodies or len(batch) == 1:
            del pending[:size]
        # One failure spoils its batch, so batches grow only while they compile.
        size = min(len(batch) * 2, _LARGEST_BATCH) if bodies else max(len(batch) // 8, 1)
    for function, verdict in zip(compiled, _assemble(list(compiled.values()), machine), strict=True):
        answers.put(verdict.value, machine, function)
    return [Support(answers.get(machine, each)) for each in functions]


def _compile(functions: Sequence[str], machine: Machine) -> list[str] | None:
    """The assembly of each function. None if the backend fails, or loops for ever as it does on a few."""
    named = (each.replace("@probe", f"@probe{number}") for number, each in enumerate(functions))
    text = f'target triple = "{machine.triple}"\n{"".join(named)}'
    target_machine = _target_machine(machine)
    with tempfile.NamedTemporaryFile() as output:
        if not (child := os.fork()):
            try:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0.2 + 0.03 * len(functions))
                resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
                os._exit(not _emit(text, target_machine, output.name))
            finally:
                os._exit(1)
        if os.waitpid(child, 0)[1]:
            return None
        return re.findall(r"(?ms)^probe\d+:(.*?)^\.Lfunc_end", Path(output.name).read_text(errors="replace"))


def _assemble(bodies: Sequence[str], machine: Machine) -> list[Support]:
    """The backend sometimes prints an instruction that the processor lacks. The assembler notices."""
    lines = [
        (number, line) for number, body in enumerate(bodies) for line in re.findall(r"(?m)^\t[a-z].*", body)
    ]
    command = ["llvm-mc-22", "-triple=amdgcn", f"-mcpu={machine.cpu}", f"-mattr={machine.features}"]
    text = "\n".join(line for _, line in lines)
    complaints = subprocess.run(command, input=text, capture_output=True, text=True, check=False).stderr
    verdicts = [Support.COMPILES] * len(bodies)
    for line, message in re.findall(r"<stdin>:(\d+):\d+: error: (.*)", complaints):
        is_absent = message.startswith("instruction not supported on this GPU")
        verdicts[lines[int(line) - 1][0]] = Support.MISCOMPILED if is_absent else Support.UNKNOWN
    return verdicts


def _emit(text: str, target_machine: _Handle, path: str) -> bool:
    llvm, source, module, error = _llvm(), text.encode(), _Handle(), ctypes.byref(ctypes.c_char_p())
    buffer = _Handle(
        llvm.LLVMCreateMemoryBufferWithMemoryRangeCopy(source, ctypes.c_size_t(len(source)), b"")
    )
    return not (
        llvm.LLVMParseIRInContext(_Handle(llvm.LLVMContextCreate()), buffer, ctypes.byref(module), error)
        or llvm.LLVMVerifyModule(module, _RETURN_STATUS, error)
        or llvm.LLVMTargetMachineEmitToFile(target_machine, module, path.encode(), _ASSEMBLY_FILE, error)
    )


@cache
def _target_machine(machine: Machine) -> _Handle:
    llvm, target, triple = _llvm(), _Handle(), machine.triple.encode()
    llvm.LLVMGetTargetFromTriple(triple, ctypes.byref(target), ctypes.byref(ctypes.c_char_p()))
    cpu, features = machine.cpu.encode(), machine.features.encode()
    result = _Handle(llvm.LLVMCreateTargetMachine(target, triple, cpu, features, _OPTIMISE, 0, 0))
    # The first compilation builds the processor's tables. Done here, it serves every child.
    _emit(f'target triple = "{machine.triple}" define void @f() {{ ret void }}', result, os.devnull)
    return result


@cache
def _llvm() -> ctypes.CDLL:
    llvm = ctypes.CDLL("libLLVM-22.so")
    for part in ("TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"):
        llvm[f"LLVMInitializeAMDGPU{part}"]()
    for name in ("CreateTargetMachine", "ContextCreate", "CreateMemoryBufferWithMemoryRangeCopy"):
        getattr(llvm, f"LLVM{name}").restype = _Handle
    llvm.LLVMParseCommandLineOptions(2, (ctypes.c_char_p * 2)(b"llc", KEEP_UNIFORM_CALLS.encode()), b"")
    return llvm
