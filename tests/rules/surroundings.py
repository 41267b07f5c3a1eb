"""Cuts each finding's code out of a fixture, and puts it in surroundings that try a fix in different ways.

Fixtures leave results unused, and llc drops such code before it can fail on it. So every function that is
made here uses its results.
"""

import re
from typing import NamedTuple

from wavelens.ir.instructions import Call, Instruction
from wavelens.syntax import types
from wavelens.syntax.types import FloatType, IntType, PointerType, VectorType

_FAST_MATH_OPCODES = re.compile(r"= ((?:tail )?call|fadd|fsub|fmul|fdiv|fneg|fptrunc|fpext) ")
_HEADER = re.compile(r"define (amdgpu_\w+ )?.*?@[\w.]+(\(.*)\{", re.DOTALL)


class Excerpt(NamedTuple):
    """A call, what it is computed from, and what is computed from it."""

    call: Call
    instructions: list[Instruction]

    @property
    def results(self):
        """The values that the excerpt computes from the call and then returns, passes on or leaves unused."""
        return [
            each
            for each in _reached(self.call, _users)
            if each.name and (not each.users or any(not user.name for user in each.users))
        ]

    @property
    def has_floats(self):
        return any(re.search("half|float|double", each.statement.text) for each in self.instructions)


def excerpt_of(call):
    function = call.function
    if len(function.blocks) > 1:
        return Excerpt(call, function.instructions)
    used = [each for each in _reached(call, _users) if each is call or not _is_sink(each)]
    kept = {source for each in used for source in _reached(each, _inputs)}
    return Excerpt(call, [each for each in function.instructions if each in kept or each.opcode == "ret"])


def stored(excerpt, attributes=""):
    return _function(excerpt, _store, attributes=attributes)


def flushing(excerpt):
    mode = '"denormal-fp-math"="preserve-sign,preserve-sign"'
    return stored(excerpt, mode) if excerpt.has_floats else None


def fast(excerpt):
    def flagged(instruction):
        text = instruction.statement.text
        is_float = isinstance(instruction.type.scalar, FloatType)
        return _FAST_MATH_OPCODES.sub(r"= \1 fast ", text) if is_float else text

    return _function(excerpt, _store, flagged) if excerpt.has_floats else None


def feeding_a_descriptor(excerpt):
    def use(value):
        lines, word = _as_word(value)
        descriptor = f"%descriptor.{value.index}"
        return [
            *lines,
            f"{descriptor} = insertelement <4 x i32> zeroinitializer, i32 {word}, i32 0",
            f"call void @llvm.amdgcn.raw.buffer.store(i32 0, <4 x i32> {descriptor}, i32 0, i32 0, i32 0)",
        ]

    return _function(excerpt, use) if excerpt.results and all(map(_as_word, excerpt.results)) else None


def from_lds_to_a_descriptor(excerpt):
    """Each argument becomes a load from LDS, which is uniform but in vector registers."""
    text = feeding_a_descriptor(excerpt)
    function = excerpt.call.function
    if text is None or len(function.blocks) > 1 or not function.arguments:
        return None
    loads = "".join(
        f"  {each.text} = load volatile {each.type}, ptr addrspace(3) null\n"
        for each in function.arguments
        if any(user in excerpt.instructions for user in each.users)
    )
    return (
        "define amdgpu_kernel void @NAME() {\n"
        + loads
        + text[text.index("{\n") + 2 :].removeprefix("  entry:\n")
    )


def in_tail_position(excerpt):
    call = excerpt.call
    if len(call.function.blocks) > 1:
        return None
    lines = [each.statement.text for each in sorted(_reached(call, _inputs), key=lambda each: each.index)]
    lines[-1] = re.sub(r"(tail )?call ", "musttail call ", lines[-1], count=1)
    lines.append(f"ret {call.typed_text if call.name else 'void'}")
    # A musttail call must pass its arguments as its function gets them.
    return _text(call.function, lines, call.type, keeps_convention=False).replace(" inreg ", " ")


SURROUNDINGS = (stored, flushing, fast, feeding_a_descriptor, from_lds_to_a_descriptor, in_tail_position)


def _is_sink(instruction):
    """A fixture returns its results, or passes them all to one `@use`, which would tie them together."""
    return instruction.opcode == "ret" or (isinstance(instruction, Call) and instruction.callee_name == "use")


def _users(value):
    return value.users


def _inputs(value):
    return [each for each in value.inputs if isinstance(each, Instruction)]


def _reached(start, neighbours):
    found = [start]
    for value in found:
        found += (each for each in dict.fromkeys(neighbours(value)) if each not in found)
    return found


def _store(value):
    return [f"store volatile {value.typed_text}, ptr addrspace(1) null"]


def _as_word(value):
    """The instructions that make an i32 of the value, and its name. None for a type that has no such bits."""
    lines, type, text = [], value.type, value.text

    def convert(operation, result):
        nonlocal type, text
        name = f"%word.{value.index}.{len(lines)}"
        lines.append(f"{name} = {operation.format(f'{type} {text}', result)}")
        type, text = result, name

    if isinstance(type, VectorType):
        convert("extractelement {}, i32 0", type.element)
    if isinstance(type, PointerType):
        convert("ptrtoint {} to {}", types.I32)
    if isinstance(type, FloatType):
        convert("bitcast {} to {}", types.integer(type.bits))
    if not isinstance(type, IntType):
        return None
    if type is types.I1:
        convert("select {}, i32 64, i32 4096", types.I32)
    if type is not types.I32:
        convert("trunc {} to {}" if type.bits > 32 else "zext {} to {}", types.I32)
    return lines, text


def _function(excerpt, use, text_of=lambda each: each.statement.text, attributes=""):
    results, lines = excerpt.results, []
    for block in excerpt.call.function.blocks:
        lines += [f"{block.name}:"] if block.label else []
        *body, last = (each for each in block.instructions if each in excerpt.instructions)
        lines += map(text_of, body)
        lines += (line for each in body if each in results for line in use(each))
        lines.append("ret void" if last.opcode == "ret" else last.statement.text)
    return _text(excerpt.call.function, lines, types.VOID, attributes=attributes)


def _text(function, lines, result, keeps_convention=True, attributes=""):
    """The function is named `@NAME`, and has no GPU of its own."""
    convention, rest = _HEADER.search(function.header.text).groups("")
    rest = re.sub(r'"target-cpu"="[\w-]+"', "", rest)
    rest = re.sub(r"(!\w+ !.*)?$", rf"{attributes} \1", rest, count=1)
    body = "".join(f"  {line.strip()}\n" for line in lines)
    return f"define {convention * keeps_convention}{result} @NAME{rest} {{\n{body}}}\n"
