import re

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.conventions import SHADERS, convention_name, system_of
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.selection import is_compiled
from wavelens.syntax import types

# LLVM rewrites some of NVPTX's arithmetic as generic operations while it reads a file. These it does not.
_NVPTX = re.compile(
    r"llvm\.nvvm\.(read\.ptx\.sreg\.|bar(rier|\.)|shfl\.|vote\.|membar\.|mma\.|wmma\.|cp\.async)"
)
_ID = re.compile(r"llvm\.(?:nvvm\.read\.ptx\.sreg|r600\.read)\.(tid|tidig|ctaid|tgid)\.([xyz])")
_SIZE = re.compile(r"llvm\.r600\.read\.(ngroups|local\.size|global\.size)\.[xyz]")


@call_check(
    "@llvm.nvvm.*",
    "@llvm.r600.read.*",
    "dispatch.ptr",
    "queue.ptr",
    "implicit.buffer.ptr",
    severity=Severity.WARNING,
)
def foreign_intrinsic(call: Call, facts: Facts) -> Finding | None:
    """An intrinsic belongs to another backend, or to another system than the triple's.

    Code that was ported from NVPTX keeps calls such as `llvm.nvvm.read.ptx.sreg.tid.x`. The dispatch packet
    and the queue exist under HSA, and the implicit buffer in graphics. The fix replaces a thread or block
    id with AMDGPU's.

    GPUs: all.

    Not when: the file names no AMDGPU target, or llc drops the call first.

    Before:
        target triple = "amdgcn-amd-amdhsa"
        define i32 @thread() {
          %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
          ret i32 %x
        }

    After:
        target triple = "amdgcn-amd-amdhsa"
        define i32 @thread() {
          %x = call i32 @llvm.amdgcn.workitem.id.x()
          ret i32 %x
        }
    """
    name = call.callee_name or ""
    same = _ID.fullmatch(name)
    reason = "belongs to another backend" if same or _NVPTX.match(name) else _wrong_system(call, facts)
    if reason is None or not is_compiled(call, facts):
        return None
    message = f"`{intrinsic_of(call) or name}` {reason}, so llc cannot compile this call"
    if not (same and call.type is types.I32 and not call.arguments):
        return Finding(call.callee_span, message)
    successor = f"{'workitem' if same[1].startswith('tid') else 'workgroup'}.id.{same[2]}"
    rewrite = Rewriter(facts)
    rewrite.change_call(call, successor)
    return Finding(call.callee_span, f"{message}; here it is `{successor}`", rewrite.fix(f"Call {successor}"))


def _wrong_system(call: Call, facts: Facts) -> str | None:
    system, base = system_of(facts.target.triple), intrinsic_of(call)
    if system is None:
        return None
    is_shader = convention_name(facts.function.calling_convention) in SHADERS
    has_packet = system == "amdhsa" or (system == "mesa3d" and not is_shader)
    if base in ("dispatch.ptr", "queue.ptr") and not has_packet:
        return "needs the `amdhsa` triple"
    if base == "implicit.buffer.ptr" and has_packet:
        return "is for graphics, not for compute kernels"
    if system == "amdhsa" and _SIZE.fullmatch(call.callee_name or ""):
        return "does not exist under HSA, where the dispatch packet has the sizes"
    return None
