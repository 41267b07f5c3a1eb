"""Whether a load from a uniform address goes through the scalar cache.

That cache is not kept in step with stores. So llc uses it for constant memory, and for global memory that
nothing in the kernel can have written before the load.
"""

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic, is_call_to
from wavelens.amdgpu.conventions import system_of
from wavelens.analysis.facts import Facts, structural
from wavelens.analysis.launch import Convention, launch_of
from wavelens.analysis.registers.inlining import may_be_inlined
from wavelens.analysis.registers.units import PINNED, UNKNOWN, Selection, vector
from wavelens.ir.constants import GlobalAddress
from wavelens.ir.function import Block
from wavelens.ir.instructions import Argument, Call, Instruction
from wavelens.ir.values import Value

_CONSTANT_SPACES = (AddressSpace.CONSTANT, AddressSpace.CONSTANT_32BIT)
_SPACES_APART = (AddressSpace.LDS, AddressSpace.REGION, AddressSpace.PRIVATE)
_WRITING_OPCODES = frozenset({"store", "atomicrmw", "cmpxchg", "call"})
_HARMLESS = ("barrier", "llvm.assume", "llvm.lifetime", "llvm.dbg", "iglp.opt", "noalias.scope")
_MAX_WRITERS = 256
_MAX_STEPS = 32


def load_selection(load: Instruction, facts: Facts) -> Selection:
    space = address_space_of(load.operand_types[0])
    if _may_be_forwarded(load):
        return UNKNOWN
    if space in (AddressSpace.LDS, AddressSpace.REGION):
        return vector("is loaded from LDS, which only the vector unit can read")
    if space not in (*_CONSTANT_SPACES, AddressSpace.GLOBAL):
        is_buffer = space == AddressSpace.BUFFER_FAT_POINTER and "invariant.load" not in load.attachments
        return vector("is loaded by a vector memory instruction") if is_buffer else UNKNOWN
    if load.ordering or ("volatile" in load.flags and space == AddressSpace.GLOBAL):
        return vector(
            f"is {'an atomic' if load.ordering else 'a volatile'} load, which cannot be a scalar one"
        )
    by_size = _by_size(load, space in _CONSTANT_SPACES, facts)
    if space in _CONSTANT_SPACES or "invariant.load" in load.attachments or by_size not in (PINNED, UNKNOWN):
        return by_size
    by_writers = _by_writers(load, facts)
    return by_size if by_writers is PINNED else by_writers


def is_scalar_if_constant(load: Instruction, facts: Facts) -> bool:
    """Whether it would be a scalar load, were its address uniform and in constant memory."""
    return not load.flags and not load.ordering and _by_size(load, True, facts) is PINNED


def _may_be_forwarded(load: Instruction) -> bool:
    """llc replaces a load by the value that was just stored there."""
    pointer = load.local_operand(0)
    instructions = load.block.instructions
    place = load.index - instructions[0].index
    for earlier in reversed(instructions[max(0, place - _MAX_STEPS) : place]):
        if earlier.opcode == "fence" or is_call_to(earlier, "s.barrier", "s.barrier.wait"):
            break
        if earlier.opcode == "store" and earlier.local_operand(1) is pointer:
            return not load.flags and earlier.operands[1].value == load.operands[0].value
    return False


def _by_size(load: Instruction, is_constant: bool, facts: Facts) -> Selection:
    layout = facts.function.scope.data_layout
    size, alignment = layout.store_size(load.type), load.alignment or layout.alignment(load.type)
    if size is None or alignment is None:
        return UNKNOWN
    if alignment >= 4 and (size >= 4 or is_constant):
        return PINNED
    # llc may know a better alignment than the one written, from the pointer's source.
    if not isinstance(base := base_of(load.operands[0].value), Argument) or "align" in base.attributes:
        return UNKNOWN
    if size >= 4:
        if _may_split_into_scalar_loads(facts):
            return UNKNOWN
        return vector("is loaded with an alignment below 4, which a scalar load cannot have")
    if facts.target.has("gfx12-insts") is False and alignment < 4:
        return vector("is a load of less than a dword, which the scalar unit has only from gfx12")
    return UNKNOWN


def _may_split_into_scalar_loads(facts: Facts) -> bool:
    """Unless unaligned access is on, as under HSA, llc loads the bytes singly. gfx12's scalar unit can."""
    target = facts.target
    stays_whole = system_of(target.triple) == "amdhsa" and not target.turns_off_unaligned_access
    return not stays_whole and target.has("gfx12-insts") is not False


def _by_writers(load: Instruction, facts: Facts) -> Selection:
    base = base_of(load.operands[0].value)
    if isinstance(base, GlobalAddress):
        variable = facts.function.scope.variable(base.name)
        if variable is None or variable.is_constant:
            return UNKNOWN
    if facts.get(launch_of).convention not in (Convention.KERNEL, Convention.SHADER):
        if may_be_inlined(facts.function) or _is_unaliased(base):
            return UNKNOWN
        return vector("is loaded from global memory that a caller may have written, so not by a scalar load")
    writers = facts.get(_Writers).before(load)
    verdict = PINNED if len(writers) <= _MAX_WRITERS else UNKNOWN
    for writer in writers[:_MAX_WRITERS]:
        clobbers = _clobbers(writer, load, base)
        if clobbers:
            what = "a call" if isinstance(writer, Call) else "a store"
            return vector(f"is loaded after {what} that may write the same memory, so not by a scalar load")
        if clobbers is None:
            verdict = UNKNOWN
    return verdict


@structural
class _Writers:
    """The instructions that may write global memory, by block."""

    def __init__(self, facts: Facts) -> None:
        self._within: dict[Block, list[Instruction]] = {}
        self._above: dict[Block, list[Instruction]] = {}
        for each in facts.function.instructions:
            if each.opcode in _WRITING_OPCODES and _may_write(each):
                self._within.setdefault(each.block, []).append(each)

    def before(self, load: Instruction) -> list[Instruction]:
        """Those that can run before the load. In a loop, that includes the ones below it."""
        block = load.block
        if block not in self._above:
            reached = dict.fromkeys(block.predecessors)
            pending = list(reached)
            while pending:
                new = [each for each in dict.fromkeys(pending.pop().predecessors) if each not in reached]
                reached |= dict.fromkeys(new)
                pending += new
            self._above[block] = [writer for each in reached for writer in self._within.get(each, ())]
        return [each for each in self._within.get(block, ()) if each.index < load.index] + self._above[block]


def _may_write(instruction: Instruction) -> bool:
    if not isinstance(instruction, Call):
        return address_space_of(instruction.operand_types[instruction.opcode == "store"]) not in _SPACES_APART
    name = called_intrinsic(instruction)
    if name is None:
        return True
    return (instruction.name is None or "atomic" in name or name.startswith("s.")) and not any(
        word in name for word in _HARMLESS
    )


def _clobbers(writer: Instruction, load: Instruction, base: Value) -> bool | None:
    """Whether llc takes the writer to change what the load reads. None if its alias analysis may know."""
    if "tbaa" in load.attachments and "tbaa" in writer.attachments:
        return None
    if {"alias.scope", "noalias"} & load.attachments.keys():
        return None
    if isinstance(writer, Call):
        name = called_intrinsic(writer)
        if _is_unaliased(base):
            return None
        if name:
            return True if ("buffer." in name and "lds" not in name) or name.startswith("image.") else None
        attributes, assembly = writer.attributes, writer.inline_asm
        is_described = any(word in attributes for word in ("memory", "readnone", "readonly", "alwaysinline"))
        return None if is_described or (assembly and "sideeffect" not in assembly.flags) else True
    written = base_of(writer.operands[writer.opcode == "store"].value)
    are_named = all(isinstance(each, Argument | GlobalAddress) for each in (base, written))
    if written == base or (isinstance(base, GlobalAddress) and isinstance(written, GlobalAddress)):
        return None
    if _is_unaliased(base) or _is_unaliased(written):
        return False if are_named else None
    return True if address_space_of(written.type) not in _SPACES_APART else None


def base_of(pointer: Value) -> Value:
    for _ in range(_MAX_STEPS):
        if not (isinstance(pointer, Instruction) and pointer.opcode in ("getelementptr", "addrspacecast")):
            break
        pointer = pointer.operands[0].value
    return pointer


def _is_unaliased(pointer: Value) -> bool:
    return isinstance(pointer, Argument) and "noalias" in pointer.attributes
