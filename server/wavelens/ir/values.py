"""What an operand can be."""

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
    __slots__ = ("constraints",)

    def __init__(self, type: Type, text: str, constraints: str) -> None:
        super().__init__(type, text)
        self.constraints = constraints
