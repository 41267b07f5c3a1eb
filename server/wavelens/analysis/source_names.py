"""What the author calls a value: `stride_cm`, not `%8`.

The names come from debug records, from OpenCL's `!kernel_arg_name`, and from what Triton's `.ttgir` says.
"""

import re
from functools import cached_property

from wavelens.amdgpu.conventions import KERNELS, convention_name
from wavelens.amdgpu.front_end import KernelSource, Parameter
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Argument, Instruction, Local

_RECORD = re.compile(
    r"dbg[_.](value|declare)\([^%!]*%([\w$.-]+), (?:metadata )?(![0-9]+), "
    r"(?:metadata )?!DIExpression\(([^)]*)\)"
)
# On AMDGPU, clang ends even the expression of a whole, unchanged variable with its address space.
_WHOLE_VARIABLE = re.compile(r"(DW_OP_constu, \d+, DW_OP_swap, DW_OP_xderef)?")
_NAME = re.compile(r'\bname: "([^"\\`]+)"')
_POSITION = re.compile(r"\barg: (\d{1,4})\b")
_RETAINED = re.compile(r"\bretainedNodes: (![0-9]+)")
_INLINED_AT = re.compile(r"\binlinedAt: (![0-9]+)")
_PLACE = re.compile(r"\bline: (\d{1,9}), column: (\d{1,9})")
_REFERENCE = re.compile(r"![0-9]+")
_QUOTED = re.compile(r'!"(\w*)"')
_NUMBERED_IN_BACKTICKS = re.compile(r"`%([0-9]+)`")
_DEEPEST_INLINING = 64


def argument_names(facts: Facts) -> list[str | None]:
    """The source's name for each of the function's arguments, where that is known."""
    return [source_name(each, facts) for each in facts.function.arguments]


def source_name(value: Local, facts: Facts) -> str | None:
    return facts.get(_Names).of(value)


def in_source_words(message: str, facts: Facts) -> str:
    """The message, with the source's name for each numbered value that it has in backticks."""

    def renamed(found: re.Match[str]) -> str:
        value = facts.function.values.get(found[1])
        name = source_name(value, facts) if value else None
        return f"`{name}`" if name else found[0]

    return _NUMBERED_IN_BACKTICKS.sub(renamed, message)


def parameter_of(argument: Argument, facts: Facts) -> Parameter | None:
    """What Triton knew of the argument. None without a `.ttgir`, and for an argument that Triton added."""
    source = _kernel_source(facts)
    return source.parameters[argument.index] if source and argument.index < len(source.parameters) else None


def _kernel_source(facts: Facts) -> KernelSource | None:
    source: KernelSource | None = getattr(facts.target, "kernel_source", None)
    if source is None or source.function != facts.function.name:
        return None
    # Triton adds at most two pointers of its own. With more, a parameter became several arguments, as a
    # tensor descriptor does, and the positions no longer match.
    return source if 0 <= len(facts.function.arguments) - len(source.parameters) <= 2 else None


class _Names:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._function = facts.function

    def of(self, value: Local) -> str | None:
        if isinstance(value, Argument):
            parameter = parameter_of(value, self._facts)
            return parameter.name if parameter else self._recorded.get(value) or self._declared(value)
        assert isinstance(value, Instruction)
        if value.opcode == "load":
            slot = _slot_behind(value.local_operand(0))
            return self._recorded.get(value) or self._recorded.get(slot) or self._assigned(value)
        return self._recorded.get(value) or self._assigned(value)

    @cached_property
    def _recorded(self) -> dict[Local | None, str]:
        """The first name that a debug record gives each value or stack slot."""
        function = self._function
        texts = [statement.text for _, statement in function.annotations]
        texts += (call.source_text for call in function.debug_calls)
        names: dict[Local | None, str] = {}
        for record in filter(None, map(_RECORD.search, texts)):
            kind, local, variable, expression = record.groups()
            value, name = function.values.get(local), _NAME.search(self._text(variable))
            if value and name and _WHOLE_VARIABLE.fullmatch(expression):
                names.setdefault((_slot_behind(value) if kind == "declare" else None) or value, name[1])
        # Unoptimised code has records only for the slots that it stores its arguments in.
        for argument in function.arguments:
            store = argument.sole_user
            if store and store.opcode == "store" and store.local_operand(0) is argument:
                slot = _slot_behind(store.local_operand(1))
                if slot in names:
                    names.setdefault(argument, names[slot])
        return names

    def _declared(self, argument: Argument) -> str | None:
        """By position, which holds only in a kernel: elsewhere a struct may become several arguments."""
        function = self._function
        if convention_name(function.calling_convention) not in KERNELS:
            return None
        header = function.header
        attached = {each.kind: self._text(header.slice(each.value)) for each in header.node.attachments}
        listed = _QUOTED.findall(attached.get("kernel_arg_name", ""))
        if len(listed) == len(function.arguments):
            return listed[argument.index] or None
        retained = _RETAINED.search(attached.get("dbg", ""))
        for variable in map(self._text, _REFERENCE.findall(self._text(retained[1])) if retained else ()):
            position, name = _POSITION.search(variable), _NAME.search(variable)
            if position and name and int(position[1]) == argument.index + 1:
                return name[1]
        return None

    def _assigned(self, value: Instruction) -> str | None:
        """Triton names every step of `n = a * b + c` after `n`, and only the last one is `n` itself."""
        variable = self._variable_at(value)
        if variable is None:
            return None
        name, line = variable
        later_steps = (self._variable_at(user) for user in value.users if user.opcode != "phi")
        return None if any(step and step[0] == name and step[1] <= line for step in later_steps) else name

    def _variable_at(self, instruction: Instruction) -> tuple[str, int] | None:
        """The variable of the kernel that the instruction helps to compute, and the line that does so."""
        source = _kernel_source(self._facts)
        if source is None or "dbg" not in instruction.attachments:
            return None
        location = self._text(instruction.attachments["dbg"])
        for _ in range(_DEEPEST_INLINING):
            if not (caller := _INLINED_AT.search(location)):
                break
            location = self._text(caller[1])
        place = _PLACE.search(location)
        name = source.variables.get((int(place[1]), int(place[2]))) if place else None
        return (name, int(place[1])) if name and place else None

    def _text(self, reference: str) -> str:
        return self._function.scope.metadata_text(reference) or ""


def _slot_behind(pointer: Local | None) -> Local | None:
    if isinstance(pointer, Instruction) and pointer.opcode == "addrspacecast":
        pointer = pointer.local_operand(0)
    return pointer if isinstance(pointer, Instruction) and pointer.opcode == "alloca" else None
