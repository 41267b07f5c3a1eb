"""Reads one function from IR that has a statement to a line (a switch may take several)."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from tests.wave_model.arithmetic import BINARY, CASTS
from tests.wave_model.errors import Unsupported
from tests.wave_model.tokens import VALUE, Tokens, plain_name, tokenize
from tests.wave_model.values import VOID, Type, pointer

TERMINATORS = {"br", "switch", "ret", "unreachable"}
DEFINE = re.compile(r'^[ \t]*define\b[^@\n]*(@"[^"]*"|@[-\w.$]+)', re.MULTILINE)


@dataclass
class Instruction:
    line: int
    opcode: str
    name: str | None = None
    type: Type = VOID
    operands: list = field(default_factory=list)
    flags: dict = field(default_factory=dict)  # also the predicate, and a call's return attributes
    labels: list = field(default_factory=list)  # a terminator's targets, or a phi's incoming blocks
    callee: str = ""
    pointee: Type = VOID  # of a getelementptr or an alloca


@dataclass
class Parameter:
    name: str
    type: Type
    attributes: dict


@dataclass
class Function:
    name: str
    is_kernel: bool
    parameters: list
    blocks: dict  # label to instructions, the entry first
    required_shape: tuple | None
    blank_globals: list  # those without an initial value, the only ones that the model can hold


@lru_cache(maxsize=8)
def read_function(text, name=None):
    """The function called `name`, or the only one that `text` defines."""
    found = [m for m in DEFINE.finditer(text) if name in (None, m[1][1:].strip('"'))]
    if len(found) != 1:
        raise Unsupported(f"{len(found)} definitions of {name or 'a function'}: name exactly one")
    start = found[0].start()
    reader = _Reader(text)
    pending = []
    for number, line in enumerate(text[start:].split("\n"), text.count("\n", 0, start) + 1):
        pending += tokenize(line)
        if pending == ["}"]:
            return reader.function
        if pending and pending.count("[") + pending.count("(") == pending.count("]") + pending.count(")"):
            try:
                reader.statement(pending, number)
            except (Unsupported, ValueError) as error:
                raise Unsupported(f"line {number}: {error}: {line.strip()}") from None
            pending = []
    raise Unsupported("the function has no closing brace on a line of its own")


class _Reader:
    def __init__(self, text):
        self.text = text
        self.function = None
        self.block = None
        self.next_slot = 0

    def name(self, written):
        if written is None:
            written = f"%{self.next_slot}"
        if written[1:].isdigit():
            self.next_slot = int(written[1:]) + 1
        return plain_name(written)

    def statement(self, words, line):
        if self.function is None:
            self.header(words)
            return
        if words[1:2] == [":"]:
            self.start_block("%" + words[0])
            words = words[2:]
        if not words or any(word.startswith(("#dbg_", "@llvm.dbg.")) for word in words):
            return
        if self.block is None:
            self.start_block(None)
        written = words[0] if words[1:2] == ["="] else None
        instruction = _read_instruction(Tokens(words[2:] if written else words), line)
        if instruction.type != VOID:
            instruction.name = self.name(written)
        self.block.append(instruction)
        if instruction.opcode in TERMINATORS:
            self.block = None

    def start_block(self, label):
        self.block = self.function.blocks[self.name(label)] = []

    def header(self, words):
        if words[-1] != "{":
            raise Unsupported("the header must end in its opening brace")
        at = next(n for n, word in enumerate(words) if word.startswith("@"))
        tokens = Tokens(words[at + 2 :])
        blank = r"^(@\S+) = (?:external .*|.* (?:undef|poison)\b)"
        self.function = Function(
            name=plain_name(words[at])[1:],
            is_kernel="amdgpu_kernel" in words or "spir_kernel" in words,
            parameters=tokens.until(")", lambda: self.parameter(tokens)),
            blocks={},
            required_shape=self.required_shape(words),
            blank_globals=re.findall(blank, self.text, re.MULTILINE),
        )

    def parameter(self, tokens):
        type = tokens.type()
        if type.kind == "array":
            raise Unsupported("array values")
        attributes = tokens.attributes(before=VALUE)
        return Parameter(
            self.name(tokens.take() if tokens.peek().startswith("%") else None), type, attributes
        )

    def required_shape(self, words):
        if "!reqd_work_group_size" not in words:
            return None
        node, *rest = words[words.index("!reqd_work_group_size") + 1 :]
        definition = re.search(rf"^\s*{node} = (.*)", self.text, re.MULTILINE)
        body = definition[1] if definition else " ".join(rest)
        return tuple(map(int, re.findall(r"i\d+ (\d+)", body)[:3]))


def _read_instruction(tokens, line):
    if tokens.peek() in ("tail", "musttail", "notail"):
        tokens.take()
    instruction = Instruction(line, tokens.take())
    if instruction.opcode in TERMINATORS:
        _read_terminator(tokens, instruction)
    else:
        instruction.flags = tokens.attributes()
        instruction.type = _read_operation(tokens, instruction)
    return instruction


def _read_terminator(tokens, instruction):
    operands, labels = instruction.operands, instruction.labels
    if instruction.opcode == "unreachable" or tokens.accept("void"):
        return
    if tokens.peek() == "label":
        labels.append(tokens.label())
        return
    operands.append(tokens.operand())
    while tokens.more_operands():
        labels.append(tokens.label())
    if tokens.accept("["):
        while not tokens.accept("]"):
            operands.append(tokens.operand())
            tokens.expect(",")
            labels.append(tokens.label())


def _read_operation(tokens, instruction):
    """Fills in the operands, and returns the type of the result."""
    opcode, operands = instruction.opcode, instruction.operands

    def operand_list():
        operands.append(tokens.operand())
        while tokens.more_operands():
            operands.append(tokens.operand())
        return [operand.type for operand in operands]

    if opcode in BINARY or opcode in ("icmp", "fcmp"):
        type = tokens.type()
        operands.append(tokens.value(type))
        tokens.expect(",")
        operands.append(tokens.value(type))
        return type if opcode in BINARY else _shaped_like(type, Type("int", 1))
    if opcode in CASTS or opcode == "bitcast":
        operands.append(tokens.operand())
        tokens.expect("to")
        return tokens.type()
    match opcode:
        case "fneg" | "freeze" | "insertelement":
            return operand_list()[0]
        case "select":
            return operand_list()[1]
        case "extractelement":
            return operand_list()[0].element
        case "shufflevector":
            first, _, mask = operand_list()
            return _shaped_like(mask, first.element)
        case "store":
            operand_list()
            return VOID
        case "load":
            type = tokens.type()
            tokens.expect(",")
            operand_list()
            return type
        case "getelementptr":
            instruction.pointee = tokens.type()
            tokens.expect(",")
            if any(type.kind == "vector" for type in operand_list()):
                raise Unsupported("vector addresses")
            return operands[0].type
        case "alloca":
            instruction.pointee = tokens.type()
            if tokens.more_operands():
                raise Unsupported("an alloca with a count")
            return pointer(5)
        case "phi":
            type = tokens.type()
            while not operands or tokens.more_operands():
                tokens.expect("[")
                operands.append(tokens.value(type))
                tokens.expect(",")
                instruction.labels.append(plain_name(tokens.take()))
                tokens.expect("]")
            return type
        case "call":
            type = tokens.type()
            if tokens.accept("("):
                tokens.until(")", tokens.take)
            if not tokens.peek().startswith("@"):
                raise Unsupported("indirect calls and inline assembly")
            instruction.callee = plain_name(tokens.take())[1:]
            tokens.expect("(")
            operands += tokens.until(")", tokens.operand)
            return type
    raise Unsupported(f"instruction '{opcode}'")


def _shaped_like(shape, scalar):
    return (
        shape._replace(element=scalar, bits=shape.count * scalar.bits) if shape.kind == "vector" else scalar
    )
