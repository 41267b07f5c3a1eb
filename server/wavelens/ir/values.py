"""What an operand can be."""

from wavelens.syntax.names import STRING, unquote
from wavelens.syntax.types import Type


class Value:
    __slots__ = ("type",)

    type: Type

    @property
    def text(self) -> str:
        """How it is written as an operand, without its type."""
        raise NotImplementedError

    @property
    def typed_text(self) -> str:
        return f"{self.type} {self.text}"

    def __repr__(self) -> str:
        return self.typed_text


class Spelled(Value):
    """A value known by its text."""

    __slots__ = ("_text",)

    def __init__(self, type: Type, text: str) -> None:
        self.type = type
        self._text = text

    @property
    def text(self) -> str:
        return self._text


class Unresolved(Spelled):
    """A name that is undefined or used with the wrong type, or a literal that does not fit its type."""

    __slots__ = ()


class MetadataValue(Spelled):
    __slots__ = ()


class InlineAsm(Spelled):
    """The callee of `call void asm sideeffect "s_nop 0", ""()`."""

    __slots__ = ("constraints", "flags", "template")

    def __init__(self, type: Type, text: str) -> None:
        super().__init__(type, text)
        strings = STRING.findall(text)
        self.template: str = unquote(strings[0])
        """The assembly text, with its escapes read: `\\0A` is a line feed."""
        self.constraints: str = unquote(strings[-1])
        self.flags = tuple(text.partition('"')[0].split()[1:])
        """Such as `sideeffect`."""
