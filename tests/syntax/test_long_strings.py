"""An embedded binary is one `c"..."` of many megabytes."""

import re
import tracemalloc
from random import Random

import pytest

from tests.support.engine import analyzer_of, findings
from wavelens.syntax import literals

BLOB = "\\00a\\\\\\FF;@x = /*" * 2000
LENGTH = 12 * 2000


def test_bytes_are_counted_across_chunks(monkeypatch):
    random = Random(1)
    for _ in range(2000):
        monkeypatch.setattr(literals, "_CHUNK", random.randint(1, 7))
        content = "".join(random.choices("\\\\0aFgé", k=random.randrange(12)))
        expected = len(re.sub(rb"\\(?:\\|[0-9a-fA-F]{2})", b".", content.encode()))
        assert literals.byte_count(f'c"{content}"', 0, len(content) + 3) == expected, content


@pytest.mark.parametrize("surplus", [0, 1])
def test_a_long_string_is_checked_and_what_follows_keeps_its_place(llvm, surplus):
    text = f'@a = constant [{LENGTH + surplus} x i8] c"{BLOB}", align 4, !note !0 @b = global ptr @a\n'
    assert (llvm.complaint(text + "!0 = !{}") is None) == (not surplus)
    analyzer = analyzer_of(text + "@c = global ptr @b")
    places = [analyzer.document.buffer.slice(each.span) for each in analyzer.results()]
    assert places == [f'c"{BLOB}"'] * surplus + ["!0"]


def test_it_is_not_copied_more_than_twice():
    text = f'@a = constant [{LENGTH * 400} x i8] c"{BLOB * 400}"\n; the end\n'
    findings('@a = constant [1 x i8] c"a"')
    tracemalloc.start()
    try:
        assert findings(text) == []
        assert tracemalloc.get_traced_memory()[1] < 2.5 * len(text)
    finally:
        tracemalloc.stop()
