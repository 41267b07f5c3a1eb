"""The code that is sure to reach instruction selection, whatever llc folds on the way there.

`live_code` leaves out what is certainly dead. This also leaves out what may be, such as the arms of

    %arch = load i32, ptr addrspace(4) @constant
    %is_rdna = icmp eq i32 %arch, 1100
    br i1 %is_rdna, label %rdna, label %cdna

llc keeps only one of them. Which one is not worked out, so nothing is claimed of either.
"""

from collections.abc import Hashable

from wavelens.amdgpu.calls import called_intrinsic, is_call_to
from wavelens.analysis.call_graph import summary_of
from wavelens.analysis.cfg.control import ControlDependence
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts, ModuleView
from wavelens.analysis.live_code import is_live, is_reached, may_go_unused, taken_successors
from wavelens.analysis.purity import is_removable
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.analysis.values.solver import Formula, Solver
from wavelens.ir.constants import Constant, ConstantExpression, GlobalAddress
from wavelens.ir.function import Block
from wavelens.ir.instructions import Call, Instruction, Local
from wavelens.ir.values import Value

_ANSWERED_BY_LLC = ("llvm.is.constant", "llvm.objectsize", "llvm.allow.runtime.check", "wavefrontsize")
_OF_THE_LANE = ("mbcnt.lo", "mbcnt.hi")
_MARKERS = ("llvm.assume", "llvm.lifetime.start", "llvm.lifetime.end")
_DECIDED_BY_ONE_OPERAND = ("and", "or", "mul")
_CANCELLING = ("icmp", "sub", "xor")
_ADDRESS_STEPS = ("getelementptr", "addrspacecast", "bitcast")
_MOST_USERS_FOLLOWED = 64
_MOST_ADDRESS_STEPS = 8


def is_kept(instruction: Instruction, facts: Facts) -> bool:
    return (
        is_live(instruction, facts)
        and _is_in_kept_block(instruction, facts)
        and (not may_go_unused(instruction) or _feeds_a_kept_effect(instruction, facts))
    )


def may_be_constant(value: Value, facts: Facts) -> bool:
    """Whether llc may work the value out while it compiles."""
    return facts.get(_constancy).of(value)


def is_never_called(module: ModuleView, name: str) -> bool:
    """For `facts.ask`: whether only internal functions lead to this internal one, so that llc skips it."""
    seen, pending = {name}, [name]
    for each in pending:
        facts, users = module.facts_of(each), module.users_of(each)
        if facts is None or users is None or facts.function.prototype.linkage not in ("internal", "private"):
            return False
        callers = {user.function.name for user in users} - seen
        seen |= callers
        pending += sorted(callers)
    return True


def _is_in_kept_block(instruction: Instruction, facts: Facts) -> bool:
    block = instruction.block
    return block.index == 0 or (is_reached(instruction, facts) and block not in facts.get(_doubtful_blocks))


def _doubtful_blocks(facts: Facts) -> set[Block]:
    """Those that depend on a branch which llc may fold either way."""
    branches = [
        branch
        for block in facts.function.blocks
        if (branch := block.terminator) and branch.opcode in ("br", "switch")
        if is_reached(branch, facts) and len(taken_successors(block, facts)) > 1
    ]
    doubtful = [each for each in branches if may_be_constant(each.operands[0].value, facts)]
    doubtful += _asked_before(branches, facts)
    return set(facts.get(ControlDependence).regions(doubtful)) if doubtful else set()


def _asked_before(branches: list[Instruction], facts: Facts) -> list[Instruction]:
    """The branches on a condition that an earlier branch or an `llvm.assume` has settled."""
    settled_in: dict[Hashable, list[Block]] = {}
    for call in facts.function.callees.get("llvm.assume", ()):
        if call.arguments:
            settled_in.setdefault(_question(call.arguments[0].value), []).append(call.block)
    repeated = []
    for branch in branches:
        places = settled_in.setdefault(_question(branch.operands[0].value), [])
        recent = places[-_MOST_USERS_FOLLOWED:]
        if any(facts.get(Dominators).dominates(place, branch.block) for place in recent):
            repeated.append(branch)
        places += (arm for arm in branch.block.successors if len(arm.predecessors) == 1)
    return repeated


def _question(condition: Value) -> Hashable:
    """Equal for two comparisons that llc takes for one."""
    if isinstance(condition, Instruction) and condition.opcode in ("icmp", "fcmp"):
        return condition.operation_text
    return condition


def _feeds_a_kept_effect(instruction: Instruction, facts: Facts) -> bool:
    """With too many users to follow, it is taken to."""
    seen, pending = {instruction}, [instruction]
    while pending and len(seen) <= _MOST_USERS_FOLLOWED:
        value = pending.pop()
        for user in value.users:
            if user in seen or not _is_in_kept_block(user, facts) or _may_ignore(user, value, facts):
                continue
            if not may_go_unused(user):
                return True
            seen.add(user)
            pending.append(user)
    return bool(pending)


def _may_ignore(user: Instruction, value: Instruction, facts: Facts) -> bool:
    """Whether llc may drop this use of the value."""
    if is_call_to(user, *_MARKERS):
        return True
    if user.opcode == "store":
        return _is_overwritten(user)
    if user.opcode == "select":
        condition, if_true, if_false = (each.value for each in user.operands)
        known = _known(condition, facts)
        if known is not None:
            return value is not (if_true if known else if_false)
        return may_be_constant(condition, facts)
    return user.opcode in _DECIDED_BY_ONE_OPERAND and may_be_constant(user, facts)


def _is_overwritten(store: Instruction) -> bool:
    """By the very next instruction."""
    place = store.index - store.block.instructions[0].index
    value, pointer = (each.value for each in store.operands)
    return not store.flags and any(
        _is_store_to(following, pointer) and following.operands[0].type is value.type
        for following in store.block.instructions[place + 1 : place + 2]
    )


def _is_store_to(instruction: Instruction, pointer: Value) -> bool:
    return instruction.opcode == "store" and instruction.operands[1].value is pointer


def _known(value: Value, facts: Facts) -> int | None:
    bits = facts.get(KnownBitsAnalysis).of(value)
    return bits.constant if bits else None


def _constancy(facts: Facts) -> Solver[bool]:
    return Solver(_Constancy(facts, follows_calls=True))


def _may_return_a_constant(facts: Facts) -> bool:
    solver = Solver(_Constancy(facts, follows_calls=False))
    returns = (each for each in facts.function.instructions if each.opcode == "ret")
    return all(solver.of(operand.value) for each in returns for operand in each.operands)


_YES, _NO = Formula[bool]((), lambda: True), Formula[bool]((), lambda: False)


class _Constancy:
    def __init__(self, facts: Facts, follows_calls: bool) -> None:
        self._facts = facts
        self._follows_calls = follows_calls
        self._stored: dict[Local, list[Value]] = {}

    def of_constant(self, value: Value) -> bool:
        return isinstance(value, Constant)

    def unknown(self, value: Local) -> bool:
        return False

    def merge(self, first: bool, second: bool) -> bool:
        return first and second

    def formula(self, value: Local) -> Formula[bool]:
        if not isinstance(value, Instruction) or value.opcode == "alloca":
            return _NO
        if _known(value, self._facts) is not None:
            return _YES
        if isinstance(value, Call):
            return self._of_call(value)
        if not is_removable(value):
            return _NO
        opcode, inputs = value.opcode, [each.value for each in value.operands]
        if opcode == "load":
            return self._of_load(inputs[0])
        if opcode == "phi":
            arrivals = zip(inputs, value.targets, strict=False)
            taken = {each for each, block in arrivals if block and self._is_reached(block)}
            return _if_all([*taken]) if len(taken) == 1 else _NO
        if opcode == "fcmp" and value.predicate in ("true", "false"):
            return _YES
        if opcode in _CANCELLING and inputs[0] is inputs[1]:
            return _YES
        if opcode == "select":
            # `a && b` and `a || b` are written as selects, and either side may decide them.
            if value.type is not inputs[0].type:
                return Formula(inputs, lambda condition, first, second: condition and (first or second))
            return _if_any_local(inputs)
        return _if_any_local(inputs) if opcode in _DECIDED_BY_ONE_OPERAND else _if_all(inputs)

    def _is_reached(self, block: Block) -> bool:
        return bool(block.instructions) and is_reached(block.instructions[0], self._facts)

    def _of_call(self, call: Call) -> Formula[bool]:
        intrinsic, arguments = called_intrinsic(call), [each.value for each in call.arguments]
        if intrinsic in _ANSWERED_BY_LLC:
            return _YES
        if intrinsic == "ballot" and arguments and _known(arguments[0], self._facts):
            return _NO  # It reads which lanes are active.
        if intrinsic:
            is_pure = is_removable(call) or (intrinsic.startswith("llvm.") and may_go_unused(call))
            return _if_all(arguments) if arguments and is_pure and intrinsic not in _OF_THE_LANE else _NO
        if not (call.callee_name and "alwaysinline" in call.attributes):
            return _NO
        if self._follows_calls and self._facts.ask(summary_of, _may_return_a_constant, call.callee_name):
            return _YES
        return _if_all(arguments) if arguments else _NO

    def _of_load(self, pointer: Value) -> Formula[bool]:
        base = _base_of(pointer)
        variable = self._facts.function.scope.variable(base.name) if isinstance(base, GlobalAddress) else None
        if variable and variable.is_constant and variable.initializer is not None:
            return _if_all([pointer])
        if not (isinstance(base, Instruction) and base.opcode == "alloca" and isinstance(pointer, Local)):
            return _NO
        if pointer not in self._stored:
            stores = (each for each in pointer.users if _is_store_to(each, pointer))
            self._stored[pointer] = [*{each.operands[0].value for each in stores}]
        stored = self._stored[pointer]
        return _if_all(stored) if len(stored) == 1 else _NO


def _if_all(inputs: list[Value]) -> Formula[bool]:
    return Formula(inputs, lambda *answers: all(answers))


def _if_any_local(inputs: list[Value]) -> Formula[bool]:
    """Known bits have told already what a literal operand decides."""
    computed = [each for each in inputs if isinstance(each, Local)]
    return Formula(computed, lambda *answers: any(answers)) if computed else _YES


def _base_of(pointer: Value) -> Value:
    for _ in range(_MOST_ADDRESS_STEPS):
        if isinstance(pointer, Instruction) and pointer.opcode in _ADDRESS_STEPS:
            pointer = pointer.operands[0].value
        elif isinstance(pointer, ConstantExpression) and pointer.opcode in _ADDRESS_STEPS:
            pointer = pointer.operands[0]
    return pointer
