"""What the author calls a function's values: `stride_cm`, where the IR says `%8`."""

import posixpath
import re
from functools import cached_property

from wavelens.analysis.facts import Facts
from wavelens.ir.debug_info import DebugInfo, variable_records
from wavelens.ir.instructions import Argument, Instruction, Local
from wavelens.ir.kernel_names import SourceArgument, SourcePlace
from wavelens.syntax.names import LOCAL_NAME, STRING, unquote

_ARITHMETIC = re.compile(r"f?(?:add|sub|mul)|[fsu](?:div|rem)|shl|[al]shr|and|x?or|[fi]cmp|getelementptr")


class SourceNames:
    """From the front end's own record, which the target carries, or else from debug information."""

    def __init__(self, facts: Facts) -> None:
        self._function = facts.function
        self._debug_info = DebugInfo(facts.function.scope)
        recorded = facts.target.kernel_names
        self._recorded = recorded if recorded and recorded.function == facts.function.name else None
        self._variables = dict(self._recorded.variables if self._recorded else ())

    def of(self, value: Local) -> str | None:
        if isinstance(value, Argument):
            return self.about(value).name
        assert isinstance(value, Instruction)
        return self._in_debug_records.get(value) or self._variable_assigned(value)

    def text(self, value: Local) -> str:
        """For a message: the source's name for a numbered value, and otherwise the IR's."""
        is_numbered = value.name is not None and value.name.isdigit()
        return (self.of(value) if is_numbered else None) or value.text

    def in_message(self, message: str) -> str:
        """The message with each numbered value of the function in the author's words."""

        def renamed(found: re.Match[str]) -> str:
            value = self._function.values.get(found[1])
            return self.text(value) if value else found[0]

        return LOCAL_NAME.sub(renamed, message)

    def about(self, argument: Argument) -> SourceArgument:
        if self._recorded and argument.index < len(self._recorded.arguments):
            return self._recorded.arguments[argument.index]
        return SourceArgument(self._in_debug_records.get(argument) or self._opencl_name(argument))

    def argument_named(self, name: str) -> Argument | None:
        return next((each for each in self._function.arguments if self.of(each) == name), None)

    def _opencl_name(self, argument: Argument) -> str | None:
        names = self._function.metadata("kernel_arg_name") or []
        quoted = STRING.search(names[argument.index].text) if argument.index < len(names) else None
        return unquote(quoted[0]) if quoted else None

    @cached_property
    def _in_debug_records(self) -> dict[Local, str]:
        names: dict[Local, str] = {}
        slots: dict[Local, str] = {}
        for value, variable, is_slot in variable_records(self._function):
            if name := self._debug_info.name_of(variable):
                (slots if is_slot else names).setdefault(value, name)
        for slot, name in slots.items():
            for value in (slot, *_held_in(slot)):
                names.setdefault(value, name)
        return names

    def _variable_assigned(self, instruction: Instruction) -> str | None:
        place = self._place_of(instruction) if self._variables else None
        if place not in self._variables:
            return None
        # In `a = b * c + d`, Triton gives the product the same place as the sum. Only the sum is `a`.
        later = (user for user in instruction.users if _ARITHMETIC.fullmatch(user.opcode))
        return None if any(self._place_of(user) == place for user in later) else self._variables[place]

    def _place_of(self, instruction: Instruction) -> SourcePlace | None:
        frames = self._debug_info.frames(instruction.attachments.get("dbg"))
        if not frames:
            return None
        return posixpath.basename(frames[0].filename), frames[0].line, frames[0].column


def _held_in(slot: Local) -> list[Local]:
    """Unoptimised code keeps a variable in a slot. These are its loads, and the argument stored there."""
    pointers = [slot, *(user for user in slot.users if user.opcode == "addrspacecast")]
    held: list[Local] = []
    for user in (user for pointer in pointers for user in pointer.users):
        if user.opcode == "load":
            held.append(user)
        elif user.opcode == "store":
            held += (each for each in user.inputs if isinstance(each, Argument))
    return held
