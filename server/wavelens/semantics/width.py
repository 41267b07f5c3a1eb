"""The few steps in which integer arithmetic differs between Python's numbers and arrays of them."""

from typing import Any, TypeAlias

Bits: TypeAlias = Any
"""An unsigned Python int, or an array of unsigned integers."""
Truth: TypeAlias = Any
"""A bool, or an array of them."""


class Width:
    """Integers of one width, as Python ints. `arrays.integers` overrides the methods for arrays.

    A formula that uses only these methods and Python's operators serves both. It must not count on a
    negative number or on bits above the width, except in what `signed` and the `exact` methods return.
    """

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.mask = (1 << bits) - 1
        self.sign_bit = 1 << (bits - 1)

    def wrap(self, value: Bits) -> Bits:
        """Drops the bits that a sum, product or shift has carried above the width."""
        return value & self.mask

    def unsigned(self, value: Any) -> Bits:
        """The low bits of any number: a signed one, an exact one, or a truth value."""
        return value & self.mask

    def signed(self, value: Bits) -> Any:
        """The same bits, read in two's complement."""
        return (value ^ self.sign_bit) - self.sign_bit

    def exact(self, value: Bits) -> Any:
        """The same number, in a form with room for the product of two."""
        return value

    def exact_signed(self, value: Bits) -> Any:
        return self.signed(value)

    def choose(self, condition: Truth, if_true: Bits, if_false: Bits) -> Bits:
        return if_true if condition else if_false

    def count_ones(self, value: Bits) -> Bits:
        return value.bit_count()
