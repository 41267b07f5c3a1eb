"""What a fix buys: its function compiled before and after."""

from typing import NamedTuple

from wavelens.amdgpu.machine_code import MachineFunction
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.fixing import edits_for
from wavelens.engine.results import Result
from wavelens.engine.steps import Steps
from wavelens.ir.copies import module_text
from wavelens.toolchain.assembly import read_assembly
from wavelens.toolchain.compiling import require_known_gpu
from wavelens.toolchain.complaints import complaints_in
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.flags import flags_for
from wavelens.toolchain.functions import completed, functions_of
from wavelens.toolchain.llc import Llc
from wavelens.toolchain.llc_options import LlcOptions


class Comparison(NamedTuple):
    """Each side is the function's code, or else the reason why llc made none."""

    origin: str
    title: str
    before: MachineFunction | str
    after: MachineFunction | str


def compare_fix(analyzer: Analyzer, result: Result, options: LlcOptions) -> Steps[Comparison]:
    """Closing the generator ends llc, and it must be closed if the text changes. Raises ToolchainError."""
    edits = edits_for(result)
    module = analyzer.document.module_of(result.segment)
    functions = yield from functions_of(analyzer, module)
    facts = functions.get(result.function or "")
    if not (result.fix and edits and facts):
        raise ToolchainError("this finding has no fix to compile")
    llc = Llc(options)
    yield from llc.identify()
    flags = flags_for(list(functions.values()), llc.major_version)
    sides: list[MachineFunction | str] = []
    with (
        llc.start(flags, module_text(module)) as before,
        llc.start(flags, module_text(module, edits)) as after,
    ):
        for running in (before, after):
            finished = yield from llc.wait(running)
            require_known_gpu(finished, llc)
            if finished.status:
                sides.append(complaints_in(finished)[0].reason)
                continue
            codes = yield from read_assembly(finished.output)
            code = next((each for each in codes if each.name == result.function), None)
            if code is None:
                raise ToolchainError(f"llc inlines or drops @{result.function}, so it has no code to compare")
            sides.append(completed(code, facts))
    return Comparison(str(llc), result.fix.title, *sides)
