from collections.abc import Iterator

from wavelens.amdgpu.immediates.decoded import listing
from wavelens.analysis.author_names import SourceNames
from wavelens.analysis.facts import Facts
from wavelens.analysis.live_code import is_reached
from wavelens.analysis.memory.divisibility import AN_OFFSET, Lack
from wavelens.analysis.memory.narrow import NarrowSet, Obstacle, narrow_sets
from wavelens.analysis.memory.screening import may_have_findings
from wavelens.analysis.memory.triton import is_from_triton
from wavelens.ir import traits
from wavelens.ir.instructions import Argument, Instruction, Local
from wavelens.rules.access.support.causes import finding_on, loops_first
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.syntax.types import PointerType

_OBSTACLES = {
    Obstacle.MASK: "each element has its own mask",
    Obstacle.WRAP: "their 32-bit index may wrap between two of them",
    Obstacle.ALIGNMENT: "their alignment is too small",
    Obstacle.ORDER: "something between them may touch the same memory",
    Obstacle.SUB_WORD: "they are buffer intrinsics, which llc merges only in whole words",
    Obstacle.LAYOUT: "neighbouring elements go to different lanes",
}
_CURES = {
    Obstacle.MASK: "test once whether they all pass, and keep the masks for the edge",
    Obstacle.WRAP: "index with `int` or `size_t`, not `unsigned`",
    Obstacle.ORDER: "move them together, or make the pointers `__restrict__` if they never overlap",
    Obstacle.SUB_WORD: "use one intrinsic of a vector type",
    Obstacle.LAYOUT: "give each lane a run of elements",
}
_ALIGNED = "aligned to 16 bytes"
_WRAP_NOTE = "This sum may wrap, as it has 32 bits and no flag that rules that out"
_TRITON_MASK_CURE = "Triton shares a mask only if its bound is a multiple of 16"


@function_check(Severity.INFO, needs=[traits.AMDGPU_INTRINSIC, traits.FUNCTION_CALL])
def narrow_accesses(facts: Facts) -> Iterator[Finding]:
    """Accesses of 4 bytes or less stay narrow, where wide ones could do their work.

    A lane can move 16 bytes with one instruction. The message says what keeps llc from merging them. In
    Triton the usual cause is a pointer, stride or bound that is not known to be a multiple of 16, and the
    message names it. Triton finds that out for each launch by itself. Do not add a `tl.multiple_of` that
    may be false: the kernel would then read and write the wrong elements.

    GPUs: all, if the GPU is known.

    Not when: there are fewer than eight, or four that a bound has split; llc merges them; barriers part
    them; they are volatile or atomic; or the function is not optimised. Outside Triton, whole words that
    neighbouring lanes take side by side are left alone. In Triton, so is a width that it chose freely.

    Example:
        define amdgpu_kernel void @clear(ptr addrspace(1) %out) "target-cpu"="gfx942" {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %p0 = getelementptr i16, ptr addrspace(1) %out, i32 %id
          store i16 0, ptr addrspace(1) %p0
          %p1 = getelementptr i16, ptr addrspace(1) %p0, i32 256
          store i16 0, ptr addrspace(1) %p1
          %p2 = getelementptr i16, ptr addrspace(1) %p0, i32 512
          store i16 0, ptr addrspace(1) %p2
          %p3 = getelementptr i16, ptr addrspace(1) %p0, i32 768
          store i16 0, ptr addrspace(1) %p3
          %p4 = getelementptr i16, ptr addrspace(1) %p0, i32 1024
          store i16 0, ptr addrspace(1) %p4
          %p5 = getelementptr i16, ptr addrspace(1) %p0, i32 1280
          store i16 0, ptr addrspace(1) %p5
          %p6 = getelementptr i16, ptr addrspace(1) %p0, i32 1536
          store i16 0, ptr addrspace(1) %p6
          %p7 = getelementptr i16, ptr addrspace(1) %p0, i32 1792
          store i16 0, ptr addrspace(1) %p7
          ret void
        }
    """
    for found in narrow_sets(facts) if facts.get(may_have_findings) else ():
        group = loops_first(found.members, facts)
        access = group[0].access
        if is_reached(access.instruction, facts):
            size = "1 byte" if access.size == 1 else f"{access.size} bytes"
            accesses = f"{len(group)} {access.operation.kind}s of {size} each"
            notes = [Note(found.wrapping_sum.span, _WRAP_NOTE)] if found.wrapping_sum else []
            yield finding_on(group, f"{accesses} could be wide ones, but {_why(found, facts)}", facts, notes)


def _why(found: NarrowSet, facts: Facts) -> str:
    is_triton, obstacle = facts.get(is_from_triton), _OBSTACLES[found.obstacle]
    if not found.lacking:
        cure = _TRITON_MASK_CURE if is_triton else _CURES.get(found.obstacle)
        return f"{obstacle}; {cure}" if cure else obstacle
    lack = _lack_in_words(found.lacking, facts)
    if found.obstacle is Obstacle.MASK:
        lack = f"{obstacle}, as {lack}"
    return f"{lack}; {_triton_cure(found.lacking, facts) if is_triton else _CURES[found.obstacle]}"


def _lack_in_words(lacking: list[Lack], facts: Facts) -> str:
    names = _names_of(lacking, facts)
    are_pointers = all(isinstance(each, Local) and isinstance(each.type, PointerType) for each in lacking)
    if len(names) == 1:
        return f"{names[0]} is not known to be {_ALIGNED if are_pointers else 'a multiple of 16'}"
    wanted = _ALIGNED if are_pointers else "multiples of 16"
    if facts.target.kernel_names is None and facts.get(is_from_triton):
        # Only the `.ttgir` says which of them Triton knew to be multiples.
        return f"not all of {listing(names)} are known to be {wanted}"
    return f"{listing(names)} are not known to be {wanted}"


def _triton_cure(lacking: list[Lack], facts: Facts) -> str:
    """Triton looks at each launch's arguments by itself. Of any other value, it knows what it is told."""
    cure = f"pad or align the data so that {'it is' if len(_names_of(lacking, facts)) == 1 else 'they are'}"
    if any(isinstance(each, Instruction) and each.opcode in ("load", "extractelement") for each in lacking):
        return f"{cure} in every launch, and only then say so with `tl.multiple_of`"
    if any(isinstance(each, Argument) for each in lacking):
        return f"{cure}, and keep such arguments out of `do_not_specialize`"
    return cure


def _names_of(lacking: list[Lack], facts: Facts) -> list[str]:
    return list(dict.fromkeys(_name_of(each, facts.get(SourceNames)) for each in lacking))


def _name_of(lack: Lack, names: SourceNames) -> str:
    if isinstance(lack, str):
        return lack
    # A numbered instruction that the source has no name for would mean nothing to the author.
    return f"`{names.text(lack)}`" if isinstance(lack, Argument) or names.of(lack) else AN_OFFSET
