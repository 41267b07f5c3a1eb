"""Short ways to write a function and ask about it."""

from tests.support.ir import function_of, functions_of, target_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity

# In every `kernel`, %t and %d are divergent, and %u, %c and %p uniform.
_PROLOGUE = "entry:\n%t = call i32 @llvm.amdgcn.workitem.id.x()\n%d = icmp eq i32 %t, 0\n"


def kernel(body, *, size=None, attributes="", after=""):
    """`;` ends a line too. `size` is the required work-group size."""
    attached = "!reqd_work_group_size !0" if size else ""
    sizes = "!0 = !{{i32 {}, i32 {}, i32 {}}}\n".format(*size) if size else ""
    header = f"define amdgpu_kernel void @k(i32 %u, i1 %c, ptr addrspace(1) %p) {attributes} {attached}"
    return f"{header} {{\n{_PROLOGUE}{body.replace(';', chr(10))}\nret void\n}}\n{sizes}{after}\n"


def facts_of(text, cpu="gfx900", wave_size=None, llvm_version=None):
    function = function_of(text)
    return Facts(function, target_of(function, cpu, wave_size), llvm_version)


def all_facts(text, cpu="gfx900"):
    return [Facts(function, target_of(function, cpu)) for function in functions_of(text)]


def verdict(facts, name="r"):
    """`uniform`, `divergent`, or `assumed` if no chain leads to a real source."""
    value, uniformity = facts.function.values[name], facts.get(Uniformity)
    if not uniformity.is_divergent(value):
        return "uniform"
    return "divergent" if uniformity.is_certainly_divergent(value) else "assumed"


def use_of(facts, name, user):
    values = facts.function.values
    return next(use for use in values[user].operands if use.value is values[name])
