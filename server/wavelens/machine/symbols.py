"""The addresses and contents of a module's variables and functions, and constants that are made from them."""

import operator
from collections.abc import Callable

import numpy as np

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.target import Target
from wavelens.ir.addresses import strides_of
from wavelens.ir.constants import (
    ConstantExpression,
    GlobalAddress,
    IntConstant,
    NullPointer,
    Undefined,
    is_all_zero_bits,
)
from wavelens.ir.scope import Scope
from wavelens.ir.symbols import GlobalVariable
from wavelens.ir.values import Value
from wavelens.machine.endings import Ending, Stop, not_modelled
from wavelens.machine.guess import guess_buffer
from wavelens.machine.launch import Buffer
from wavelens.machine.memory import addresses
from wavelens.machine.memory.address_map import Contents, Variable
from wavelens.machine.memory.addresses import SlotAllocator, Window
from wavelens.semantics.arrays.group import Group
from wavelens.semantics.arrays.meanings import Meanings
from wavelens.semantics.arrays.values import LaneValue, data_of
from wavelens.syntax.types import VectorType

_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "xor": operator.xor,
}
_SAME_BITS = ("bitcast", "ptrtoint", "ptrtoaddr", "inttoptr", "trunc", "zext")
_CODE_OBJECT_VERSION = 600


class Symbols:
    """Addresses are given out on first use, and are the same in every run."""

    def __init__(self, scope: Scope, target: Target, meanings: Meanings) -> None:
        self._scope = scope
        self._target = target
        self._meanings = meanings
        self._layout = scope.data_layout
        self._slots = SlotAllocator(for_module=True)
        self._addresses: dict[str, int] = {}
        self._owners: dict[tuple[Window, int], tuple[GlobalVariable, range]] = {}
        self._variables: dict[str, Variable] = {}
        self.functions: dict[int, str] = {}
        """The name of the function at each address."""

    def constant(self, value: Value) -> LaneValue:
        return self._meanings.constant(value, resolve=self._resolve)

    def variable_at(self, window: Window, slot: int) -> Variable | None:
        if (window, slot) not in self._owners:
            return None
        variable, slots = self._owners[window, slot]
        if variable.name not in self._variables:
            contents = self._contents(variable, window)
            is_guess = isinstance(contents, Buffer) and contents.pattern != Buffer().pattern
            # The host or an earlier launch may have changed a variable that is not constant.
            is_guessed = is_guess or (window is not addresses.LDS and not variable.is_constant)
            self._variables[variable.name] = Variable(
                f"@{variable.name}", variable.value_type, slots, contents, is_guessed
            )
        return self._variables[variable.name]

    def _resolve(self, value: Value) -> LaneValue:
        if isinstance(value, ConstantExpression) and value.opcode == "bitcast":
            operand = value.operands[0]
            return self._meanings.named("bitcast", value.type, [operand.type])(
                Group(1, 1), self.constant(operand)
            )
        if isinstance(value.type, VectorType):
            raise not_modelled("a constant expression of vector type")
        number = self._number(value)
        dtype = self._meanings.dtype(value.type)
        if dtype.kind not in "uO":
            raise not_modelled(f"a constant expression of type `{value.type}`")
        return np.array([number], dtype)

    def _number(self, value: Value) -> int:
        match value:
            case IntConstant():
                return value.value
            case NullPointer():
                return 0
            case GlobalAddress():
                return self._address_of(value.name)
            case ConstantExpression():
                return self._evaluate(value) % (1 << (self._layout.size_in_bits(value.type) or 0))
        raise not_modelled(f"`{value.text[:40]}` in a constant expression")

    def _evaluate(self, expression: ConstantExpression) -> int:
        opcode, operands = expression.opcode, expression.operands
        if opcode in _SAME_BITS:
            return self._number(operands[0])
        if opcode in _ARITHMETIC:
            return _ARITHMETIC[opcode](*map(self._number, operands))
        if opcode == "addrspacecast":
            pointer = np.array([self._number(operands[0])], self._meanings.dtype(operands[0].type))
            spaces = address_space_of(operands[0].type), address_space_of(expression.type)
            return int(addresses.cast_between(*spaces)(pointer)[0])
        if type := expression.source_element_type:
            indices = [each.signed if isinstance(each, IntConstant) else None for each in operands[1:]]
            strides = strides_of(type, indices, self._layout, self._scope.resolve)
            if strides and not strides.steps:
                return self._number(operands[0]) + strides.fixed
        raise not_modelled(f"this constant `{opcode}`")

    def _address_of(self, name: str) -> int:
        if name not in self._addresses:
            self._addresses[name] = self._allocate(name)
        return self._addresses[name]

    def _allocate(self, name: str) -> int:
        variable = self._scope.variable(name)
        if variable is None:
            if self._scope.prototype(name) is None:
                raise Stop(Ending.NOT_MODELLED, f"`@{name}` is not a variable or function of this module")
            address = self._slots.take(addresses.GLOBAL, 0).start << addresses.GLOBAL.slot_bits
            self.functions[address] = name
            return address
        window, size = addresses.window_of(variable.address_space), self._size_of(variable)
        if variable.address_space == AddressSpace.LDS and variable.initializer is None and not size:
            # Every such declaration names the LDS that is allocated at launch.
            return 0
        slots = self._slots.take(window, size or 0)
        self._owners.update({(window, slot): (variable, slots) for slot in slots})
        return slots.start << window.slot_bits

    def _size_of(self, variable: GlobalVariable) -> int | None:
        return self._layout.alloc_size(variable.value_type)

    def _contents(self, variable: GlobalVariable, window: Window) -> Contents:
        initializer, size = variable.initializer, self._size_of(variable)
        if window is addresses.LDS or isinstance(initializer, Undefined):
            return Buffer(size)
        if initializer is None:
            setting = self._library_setting(variable.name)
            if setting is None or not size:
                return Buffer(size or None, guess_buffer(0).pattern)
            return np.frombuffer(setting.to_bytes(size, "little"), np.uint8)
        if is_all_zero_bits(initializer):
            return Buffer(size)
        data, _ = self._meanings.codec(variable.value_type).encode(self.constant(initializer))
        return np.pad(data_of(data)[0], (0, (size or 0) - data.shape[1]))

    def _library_setting(self, name: str) -> int | None:
        """The device libraries read their options from constants, which the linker would define."""
        if name == "__oclc_wavefrontsize64" and self._target.wave_size:
            return int(self._target.wave_size == 64)
        if name == "__oclc_ISA_version" and (gpu := self._target.processor):
            return 1000 * gpu.major + 100 * gpu.minor + gpu.stepping
        return {
            "__oclc_ABI_version": _CODE_OBJECT_VERSION,
            "__oclc_daz_opt": 0,
            "__oclc_finite_only_opt": 0,
            "__oclc_unsafe_math_opt": 0,
            "__oclc_correctly_rounded_sqrt32": 1,
        }.get(name)
