"""Reads types, attributes and operands from the tokens of one statement."""

import re
from typing import NamedTuple

from tests.wave_model.errors import Unsupported
from tests.wave_model.values import (
    DOUBLE,
    FLOATS,
    VOID,
    Type,
    from_number,
    infinity,
    pointer,
    to_number,
    wrap,
)

TOKEN = re.compile(r'[%@!]?"[^"]*"|[%@!#]?[-+\w.$]+|;.*|\S')
TYPE = re.compile(r"i\d+|half|bfloat|float|double|ptr|void|token|[<\[]")
VALUE = re.compile(r"[-+%@<\d].*|f0x\w+|true|false|null|none|poison|undef|zeroinitializer|splat")
ATTRIBUTE = re.compile(r'[\w"=].*')


class Operand(NamedTuple):
    type: Type
    name: str | None = None  # a local or a global, with its sigil; None for a constant
    constant: object = None
    noundef: bool = False


def tokenize(line):
    return [token for token in TOKEN.findall(line) if not token.startswith(";")]


def plain_name(name):
    """The name as LLVM prints it, without needless quotes."""
    return re.sub(r'"([-A-Za-z_.$][-\w.$]*)"', r"\1", name) if '"' in name else name


class Tokens:
    def __init__(self, tokens):
        self._rest = tokens[::-1]

    def peek(self):
        return self._rest[-1] if self._rest else ""

    def take(self):
        if not self._rest:
            raise Unsupported("the statement ends early")
        return self._rest.pop()

    def accept(self, token):
        return self.peek() == token and self.take()

    def expect(self, *tokens):
        for token in tokens:
            if not self.accept(token):
                raise Unsupported(f"expected '{token}', found '{self.peek()}'")

    def more_operands(self):
        """Steps over a comma, unless only an alignment or metadata follows it."""
        return self.accept(",") and not re.fullmatch("!.*|align|addrspace", self.peek())

    def until(self, closer, read):
        """A list of what `read` gives, with or without commas between."""
        items = []
        while not self.accept(closer):
            items.append(read())
            self.accept(",")
        return items

    def attributes(self, before=TYPE):
        """Flags, predicates and attributes, each with the tokens in its parentheses."""
        found = {}
        while ATTRIBUTE.fullmatch(self.peek()) and not before.fullmatch(self.peek()):
            word = self.take()
            found[word] = [self.take()] if word == "align" else []
            if self.accept("("):
                found[word] = self.until(")", self._token_or_group)
        return found

    def _token_or_group(self):
        return self.until(")", self._token_or_group) if self.accept("(") else self.take()

    def type(self):
        word = self.take()
        if not TYPE.fullmatch(word):
            raise Unsupported(f"type '{word}'")
        if word in "<[":
            count = int(self.take())
            self.expect("x")
            element = self.type()
            self.expect(">" if word == "<" else "]")
            return Type(
                "vector" if word == "<" else "array", count * element.bits, count=count, element=element
            )
        if word == "ptr":
            return pointer(self.address_space() or 0)
        if word[0] == "i":
            return Type("int", int(word[1:]))
        return {**FLOATS, "void": VOID, "token": Type("int", 1)}[word]

    def address_space(self):
        if not self.accept("addrspace"):
            return None
        self.expect("(")
        return int(*self.until(")", self.take))

    def label(self):
        self.expect("label")
        return plain_name(self.take())

    def operand(self):
        type = self.type()
        noundef = "noundef" in self.attributes(before=VALUE)
        if not VALUE.fullmatch(self.peek()):
            raise Unsupported("constant expressions and aggregates")
        return self.value(type)._replace(noundef=noundef)

    def value(self, type):
        if type.kind == "array":
            raise Unsupported("array values")
        if self.peek().startswith(("%", "@")):
            return Operand(type, plain_name(self.take()))
        return Operand(type, constant=self._constant(type))

    def _constant(self, type):
        word = self.take()
        if not VALUE.fullmatch(word) or word[0] == "@":
            raise Unsupported(f"constant '{word}'")
        if word in ("poison", "undef"):
            return type.splat(None)
        if word in ("zeroinitializer", "null", "none", "false", "true"):
            return type.splat(int(word == "true"))
        if word == "splat":
            self.expect("(")
            return type.splat(*self.until(")", lambda: self._constant(self.type())))
        if word == "<":
            return tuple(self.until(">", lambda: self._constant(self.type())))
        return self._float(word, type) if type.kind == "float" else wrap(int(word), type.bits)

    def _float(self, word, type):
        if word.startswith(("0xH", "0xR", "f0x")):
            return int(word[3:], 16)
        sign = word.startswith("-") << (type.bits - 1)
        if word[1:] in ("qnan", "nan", "snan"):
            payload = int(*self.until(")", self.take), 16) if self.accept("(") else 0
            return sign | infinity(type) | (word[1] != "s") << (type.fraction_bits - 1) | payload
        if "0x" not in word or "." in word:
            return from_number(float.fromhex(word) if "0x" in word else float(word), type)
        double = int(word, 16)
        if wrap(double, 63) <= infinity(DOUBLE):
            return from_number(to_number(double, DOUBLE), type)
        payload = wrap(double, 52) >> (52 - type.fraction_bits)
        return double >> 63 << (type.bits - 1) | infinity(type) | payload
