"""What is known about each bit of an integer."""

from typing import NamedTuple


class KnownBits(NamedTuple):
    """`zeros` and `ones` are the bits known to be clear and set, wherever the value is not poison."""

    width: int
    zeros: int = 0
    ones: int = 0

    @staticmethod
    def exactly(width: int, value: int) -> "KnownBits":
        mask = (1 << width) - 1
        return KnownBits(width, ~value & mask, value & mask)

    @staticmethod
    def between(width: int, lowest: int, highest: int) -> "KnownBits":
        """The leading bits that all of an unsigned range share; none if it does not fit the width."""
        if not 0 <= lowest <= highest < 1 << width:
            return KnownBits(width)
        shared = (1 << width) - (1 << (lowest ^ highest).bit_length())
        return KnownBits(width, ~lowest & shared, lowest & shared)

    @property
    def mask(self) -> int:
        return (1 << self.width) - 1

    @property
    def known(self) -> int:
        return self.zeros | self.ones

    @property
    def is_unknown(self) -> bool:
        return not self.known

    @property
    def constant(self) -> int | None:
        """The unsigned value, if every bit is known."""
        return self.ones if self.known == self.mask else None

    @property
    def min(self) -> int:
        """Unsigned, as is `max`."""
        return self.ones

    @property
    def max(self) -> int:
        return self.mask & ~self.zeros

    @property
    def is_non_negative(self) -> bool:
        return self.zeros >> self.width - 1 == 1

    @property
    def trailing_zeros(self) -> int:
        return _trailing_ones(self.zeros)

    @property
    def trailing_known(self) -> int:
        return _trailing_ones(self.known)

    @property
    def pattern(self) -> str:
        """Highest bit first, with `?` for unknown."""
        return "".join(
            "1" if self.ones >> bit & 1 else "0" if self.zeros >> bit & 1 else "?"
            for bit in reversed(range(self.width))
        )

    def allows(self, value: int) -> bool:
        return not value & self.zeros and not self.ones & ~value

    def either(self, other: "KnownBits") -> "KnownBits":
        """What holds of a value that is one of the two."""
        return KnownBits(self.width, self.zeros & other.zeros, self.ones & other.ones)

    def both(self, other: "KnownBits") -> "KnownBits":
        """What holds if both do. Bits on which they disagree are unknown: such a value is poison."""
        zeros, ones = self.zeros | other.zeros, self.ones | other.ones
        return KnownBits(self.width, zeros & ~ones, ones & ~zeros)

    def inverted(self) -> "KnownBits":
        return KnownBits(self.width, self.ones, self.zeros)

    def describe(self) -> str:
        """Such as `0 to 1020, a multiple of 4`; empty if nothing is known."""
        if self.constant is not None:
            return f"always {('false', 'true')[self.ones] if self.width == 1 else self._signed(self.ones)}"
        parts = []
        unknown = self.mask & ~self.known
        leading = self.width - unknown.bit_length()
        if leading == 1:
            parts.append("not negative" if self.is_non_negative else "negative")
        elif leading:
            parts.append(f"{self._signed(self.min)} to {self._signed(self.max)}")
        step = 1 << self.trailing_known
        if step == 2:
            parts.append("odd" if self.ones & 1 else "even")
        elif step > 2:
            parts.append(f"{self.ones % step} more than " * bool(self.ones % step) + f"a multiple of {step}")
        middle = (1 << unknown.bit_length()) - step
        for bits, state in ((self.zeros & middle, "clear"), (self.ones & middle, "set")):
            if bits:
                parts.append(f"bits {bits:#x} {state}")
        return ", ".join(parts)

    def _signed(self, value: int) -> int:
        return value - (value >> self.width - 1 << self.width)


def _trailing_ones(bits: int) -> int:
    return (~bits & bits + 1).bit_length() - 1
