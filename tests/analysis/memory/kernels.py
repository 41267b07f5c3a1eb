"""Short ways to write a kernel with one access, and to read its cost."""

from tests.support.engine import analyzer_of, findings
from wavelens.analysis.memory.costs import Costs

RULES = ("lds-bank-conflict", "uncoalesced-access", "narrow-accesses")
TYPES = {1: "i8", 2: "i16", 4: "i32", 8: "<2 x i32>", 12: "<3 x i32>", 16: "<4 x i32>"}


def kernel(body, parameters="", after=""):
    """`;` ends a line too. %id is the x id, @lds an array in LDS, and %g one in global memory."""
    return f"""@lds = addrspace(3) global [16384 x i32] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %g, i32 %n{parameters}) {{
%id = call i32 @llvm.amdgcn.workitem.id.x()
{body.replace(";", chr(10))}
ret void
}}
{after}
"""


def costs_of(text, cpu="gfx942", **settings):
    facts = analyzer_of(text, mcpu=cpu, **settings).facts_at(1)
    return facts.get(Costs).all, facts


def messages(text, rules=RULES, cpu="gfx942"):
    return [each.message for each in findings(text, rules, mcpu=cpu)]


def access(kind, size, space=3):
    """At the byte offset %at."""
    pointer = f"ptr addrspace({space}) %p, align 16"
    address = f"%p = getelementptr i8, ptr addrspace({space}) {'@lds' if space == 3 else '%g'}, i32 %at;"
    if kind == "load":
        return f"{address} %x = load {TYPES[size]}, {pointer}"
    return f"{address} store {TYPES[size]} zeroinitializer, {pointer}"


def strided(cpu, kind, size, stride, space=3):
    [costed], _ = costs_of(kernel(f"%at = mul i32 %id, {stride}; {access(kind, size, space)}"), cpu)
    return costed.cost


def scattered(cpu, kind, size, addresses, others=None):
    """The lanes in `addresses` use those. The others use `others`, or take no part if that is None."""
    steps, at, on = [], others or 0, "false"
    for lane, address in addresses.items():
        steps += [f"%is{lane} = icmp eq i32 %id, {lane}", f"%on{lane} = or i1 {on}, %is{lane}"]
        steps.append(f"%at{lane} = select i1 %is{lane}, i32 {address}, i32 {at}")
        at, on = f"%at{lane}", f"%on{lane}"
    guard = f"br i1 {on if others is None else 'true'}, label %go, label %done; go:"
    body = f"{';'.join(steps)}; %at = add i32 {at}, 0; {guard}; {access(kind, size)}; br label %done; done:"
    [costed], _ = costs_of(kernel(body), cpu, chosen_workgroup_size=(64, 1, 1))
    return costed.cost.conflicts
