"""What two forms of a function are compared by."""

from collections import Counter

from wavelens.ir.constants import IntConstant, Poison, VectorConstant
from wavelens.ir.instructions import Argument, Call, Instruction

_COMMUTATIVE = ("add", "mul", "and", "or", "xor", "fadd", "fmul")
_POISON = "poison"


def amdgpu_calls(function):
    return [call for call in function.calls if (call.callee_name or "").startswith("llvm.amdgcn.")]


def written_calls(function):
    return Counter(map(_written, amdgpu_calls(function)))


def changed_calls(before, after):
    """The AMDGPU calls that do not stand in `after` with the same callee and operands."""
    gone = written_calls(before) - written_calls(after)
    return [call for call in amdgpu_calls(before) if _written(call) in gone]


def _written(call):
    return call.callee_name, *(each.text for each in call.arguments)


def computed_calls(function):
    """Each AMDGPU call with the whole expression behind each operand. Names and flags do not count."""
    expressions = _Expressions(function)
    return Counter(map(expressions.of, amdgpu_calls(function)))


def outputs(function):
    """The expressions that it returns, stores or passes to a function without a result."""
    expressions = _Expressions(function)
    return [expressions.of(each) for each in function.instructions if each.name is None]


class _Expressions:
    """A vector that is put together is the list of its elements, however that was done."""

    def __init__(self, function):
        self._known = {}
        for each in function.instructions:
            self._known[each] = self._vector(each) or self._operation(each)

    def of(self, value):
        if isinstance(value, Instruction):
            return self._known.get(value, "defined further down")
        if isinstance(value, VectorConstant):
            return [self.of(each) for each in value.elements]
        if isinstance(value, Argument):
            return f"argument {value.index}"
        return _POISON if isinstance(value, Poison) else value.typed_text

    def _operation(self, instruction):
        operands = [str(self.of(each.value)) for each in instruction.operands]
        name = instruction.callee_name if isinstance(instruction, Call) else instruction.opcode
        if name in ("icmp", "fcmp"):
            name = instruction.predicate
        if name in _COMMUTATIVE:
            operands.sort()
        # A hash keeps an expression short, however often it uses a value.
        return f"{name} {hash((instruction.type.text, *operands))}"

    def _vector(self, instruction):
        if instruction.opcode not in ("insertelement", "shufflevector"):
            return None
        first, second, choice = (each.value for each in instruction.operands)
        elements = self._elements(first)
        if isinstance(choice, IntConstant):
            return [self.of(second) if at == choice.value else each for at, each in enumerate(elements)]
        if isinstance(choice, VectorConstant):
            both = elements + self._elements(second)
            return [
                both[each.value] if isinstance(each, IntConstant) else _POISON for each in choice.elements
            ]
        return None

    def _elements(self, vector):
        whole = self.of(vector)
        if isinstance(whole, list):
            return whole
        return [whole if whole == _POISON else f"{whole}[{at}]" for at in range(vector.type.count)]
