import random
import re

import pytest

from wavelens.text.buffer import Buffer, split_lines
from wavelens.text.span import Edit, Span

PIECES = ["a", "b ", "\n", "\r\n", "\r", "\f", "\u2028", "😀"]


def random_text(rng):
    return "".join(rng.choices(PIECES, k=rng.randrange(12)))


def positions(text):
    """Each offset at which LSP has a position, with that position."""
    for offset in range(len(text) + 1):
        if text[offset - 1 : offset + 1] != "\r\n" or offset == 0:
            lines = re.split(r"\r\n|\r|\n", text[:offset])
            yield offset, (len(lines) - 1, len(lines[-1]))


def test_only_lf_and_cr_end_lines():
    assert split_lines("a\fb\u2028c\x85\r\nd\re\n") == ["a\fb\u2028c\x85\r\n", "d\r", "e\n", ""]


def test_edits_agree_with_string_slicing():
    rng = random.Random(1)
    for _ in range(3000):
        text, new = random_text(rng), random_text(rng)
        (start, first), (end, last) = sorted(rng.choices(list(positions(text)), k=2))
        buffer = Buffer(text)
        buffer.apply(Edit(Span(*first, *last), new))
        assert buffer.lines == split_lines(text[:start] + new + text[end:])


def test_difference_leads_to_the_other_text():
    rng = random.Random(2)
    for _ in range(3000):
        old, new = random_text(rng), random_text(rng)
        buffer = Buffer(old)
        if edit := buffer.difference(new):
            assert buffer.clamp(edit.span) == edit.span
            buffer.apply(edit)
        assert buffer.text == new


def test_difference_is_minimal():
    assert Buffer("one\ntwo\nthree\n").difference("one\ntao\nthree\n") == Edit(Span(1, 1, 1, 2), "a")


def test_positions_beyond_the_text_are_moved_into_it():
    buffer = Buffer("ab\r\ncd")
    buffer.apply(Edit(Span(0, 99, 0, 99), "!"))
    buffer.apply(Edit(Span(7, 0, 9, 0), "?"))
    assert buffer.text == "ab!\r\ncd?"


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="overlap"):
        Buffer("abcd").edited([Edit(Span(0, 0, 0, 2), ""), Edit(Span(0, 1, 0, 3), "")])
