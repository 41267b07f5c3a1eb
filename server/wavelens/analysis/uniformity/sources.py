"""Finds where divergence starts in a function, and what it cannot reach."""

from wavelens.amdgpu.calls import intrinsic_of, is_call_to
from wavelens.amdgpu.traits import traits_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import ID_DIMENSIONS, Convention, launch_of
from wavelens.analysis.uniformity.call_sources import calls_to_seed, seed_call, seed_cast, seed_load
from wavelens.analysis.uniformity.id_sources import seed_id
from wavelens.analysis.uniformity.seeds import Seeds, SourceKind
from wavelens.ir.function import Block, Function
from wavelens.ir.instructions import Argument, Call, Instruction, Local

_NOTABLE = frozenset({"load", "atomicrmw", "cmpxchg", "addrspacecast", "va_arg", "landingpad"})


def added_inreg(facts: Facts) -> frozenset[Argument]:
    """The arguments to treat as if they were `inreg`. There are none, except in a what-if."""
    return frozenset()


def find_seeds(facts: Facts) -> Seeds:
    inreg = facts.get(added_inreg)
    function, launch = facts.function, facts.get(launch_of)
    seeds = Seeds()
    for argument in function.arguments:
        if argument not in inreg:
            _seed_argument(seeds, argument, launch.convention)
    for call in calls_to_seed(function):
        intrinsic = intrinsic_of(call)
        if intrinsic in ID_DIMENSIONS:
            seed_id(seeds, call, ID_DIMENSIONS[intrinsic], facts)
        else:
            seed_call(seeds, call, intrinsic, facts.target)
    damage: dict[Local, str] = {}
    for instruction in function.instructions:
        if instruction.opcode in _NOTABLE:
            _seed_instruction(seeds, instruction, facts)
        if None in instruction.inputs:
            name = instruction.input_names[instruction.inputs.index(None)]
            damage[instruction] = f"uses %{name}, which is not defined"
    damage |= _find_damage(function)
    if launch.has_one_work_item and not damage and _keeps_other_lanes_off(facts):
        return Seeds(is_single_lane=True)
    for value, reason in damage.items():
        seeds.assume(value, reason)
    return seeds


def _seed_argument(seeds: Seeds, argument: Argument, convention: Convention) -> None:
    words = argument.attributes
    if argument.is_broken:
        seeds.assume(argument, "is an argument of a function whose header does not parse")
    elif convention is Convention.KERNEL:
        seeds.always_uniform[argument] = "is a kernel argument, which every lane receives alike"
    elif "inreg" in words or ("byval" in words and convention is not Convention.CALLABLE):
        seeds.always_uniform[argument] = "is an argument passed in scalar registers"
    elif convention is Convention.SHADER:
        seeds.add(argument, SourceKind.REAL, "is a shader input without inreg, so each lane has its own")
    else:
        seeds.add(
            argument, SourceKind.ARGUMENT, "is an argument without inreg, so a caller may vary it by lane"
        )


def _seed_instruction(seeds: Seeds, instruction: Instruction, facts: Facts) -> None:
    match instruction.opcode:
        case "load":
            seed_load(seeds, instruction)
        case "addrspacecast":
            seed_cast(seeds, instruction, facts.target)
        case "atomicrmw" | "cmpxchg":
            seeds.add(instruction, SourceKind.REAL, "is the result of an atomic, which lanes perform in turn")
        case "va_arg" | "landingpad":
            seeds.assume(
                instruction, f"comes from {instruction.opcode}, which may give each lane its own value"
            )


def _find_damage(function: Function) -> dict[Local, str]:
    """Values that invalid text leaves in doubt."""
    damage: dict[Local, str] = {}
    if torn := [block for block in function.blocks if _has_unknown_edges(block)]:
        reason = f"may merge divergent paths, since it is not clear where %{torn[0].name} leads"
        damage |= {each: reason for each in function.instructions if each.opcode == "phi"}
        damage |= {
            block.terminator: "names a label that is not defined" for block in torn if block.terminator
        }
    for duplicate in function.redefinitions:
        for each in (duplicate, function.values.get(duplicate.name or "")):
            if isinstance(each, Local):
                damage[each] = "is defined more than once"
    return damage | dict.fromkeys(function.broken, "does not parse")


def _has_unknown_edges(block: Block) -> bool:
    last = block.terminator
    if last is None or last.is_broken:
        return True
    return len(block.successors) != last.target_count


def _keeps_other_lanes_off(facts: Facts) -> bool:
    """Whole-wave code, here or in a caller, runs lanes that hold no work-item."""
    function = facts.function
    called = [traits_of(name) for name in set(map(intrinsic_of, function.calls))]
    if any(each.wakes_lanes for each in called):
        return False
    if any(each.reads_inactive_lanes for each in called) and any(
        map(_may_write_inactive_lanes, function.calls)
    ):
        return False
    if "amdgpu-no-wwm" in function.attributes.strings:
        return True
    is_entry = facts.get(launch_of).convention in (Convention.KERNEL, Convention.SHADER)
    return is_entry and (facts.llvm_version or 0) < 23


def _may_write_inactive_lanes(call: Call) -> bool:
    is_opaque = call.signature.is_inline_asm or is_call_to(call, "llvm.read_register")
    return is_opaque or traits_of(intrinsic_of(call)).writes_inactive_lanes
