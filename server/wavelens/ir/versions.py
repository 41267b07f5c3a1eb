"""Finds the spellings that only some versions of LLVM read.

The numbers come from `llvm-as` 14 to 22. What all of those reject counts as LLVM 23's.
"""

import sys
from collections.abc import Iterator
from typing import NamedTuple

from wavelens.caches import bounded_cache
from wavelens.ir.float_spelling import parse_float, spell_float
from wavelens.ir.floats import DOUBLE, FORMATS
from wavelens.ir.typecheck.constant_types import all_operands
from wavelens.syntax.lexing import TOKEN
from wavelens.syntax.literals import BYTE_TYPE, CLASSIC_FLOAT
from wavelens.syntax.nodes import Form, Kind
from wavelens.syntax.outline import Outline
from wavelens.syntax.shape_cache import ShapeCache
from wavelens.syntax.statement import Statement
from wavelens.text.span import SegmentSpan

AFTER_PROBED = 23


def _by_word(words_by_version: dict[int, str]) -> dict[str, int]:
    return {word: version for version, words in words_by_version.items() for word in words.split()}


_FIRST_WITH_WORD = _by_word(
    {
        15: "allocptr",
        16: "memory",
        17: "nofpclass amdgpu_cs_chain amdgpu_cs_chain_preserve",
        18: "dead_on_unwind writable optdebug",
        19: "range initializes",
        20: "captures noext nodivergencesource sanitize_type",
        21: "dead_on_return",
        22: "nocreateundeforpoison amdgpu_gfx_whole_wave",
        AFTER_PROBED: "denormal_fpenv",
    }
)
_FAST_MATH = "fast nnan ninf nsz arcp contract afn reassoc"
_FIRST_WITH_FLAG = {
    "or": {"disjoint": 18},
    "zext": {"nneg": 18},
    "uitofp": _by_word({19: "nneg", AFTER_PROBED: _FAST_MATH}),
    "sitofp": _by_word({AFTER_PROBED: _FAST_MATH}),
    "trunc": {"nuw": 19, "nsw": 19},
    "getelementptr": {"nuw": 19, "nusw": 19},
    "icmp": {"samesign": 20},
    "fpext": _by_word({20: _FAST_MATH}),
    "fptrunc": _by_word({20: _FAST_MATH}),
    "atomicrmw": _by_word(
        {
            15: "fmax fmin",
            16: "uinc_wrap udec_wrap",
            20: "usub_cond usub_sat",
            21: "fmaximum fminimum",
            AFTER_PROBED: "fmaximumnum fminimumnum elementwise",
        }
    ),
}
_FIRST_WITH_TOKEN = {"splat": 18, "errnomem": 21, "ptrtoaddr": 22, "target_mem0": 22, "target_mem1": 22}
_FIRST_WITH_DEBUG_RECORDS = 19
_LAST_WITH_EXPRESSION = _by_word(
    {
        14: "udiv sdiv urem srem fadd fsub fmul fdiv frem extractvalue insertvalue",
        15: "fneg",
        16: "select",
        17: "lshr ashr and or zext sext fpext fptrunc fptoui fptosi uitofp sitofp",
        18: "shl icmp fcmp",
        20: "mul",
    }
)


class Spelling(NamedTuple):
    what: str
    """As a message names it, such as `icmp samesign`."""
    first: int = 0
    last: int = sys.maxsize
    replacement: str | None = None
    """Text that means the same, and that every version reads."""


_Found = tuple[int, int, Spelling]


def unreadable_spellings(outline: Outline, version: int) -> Iterator[tuple[SegmentSpan, Spelling]]:
    """In source order, statement by statement."""
    summaries = _SUMMARIES.answers([statement for _, statement in outline.statements])
    for (line, statement), (first, last, has_floats) in zip(outline.statements, summaries, strict=True):
        found = [] if first <= version <= last else list(_words(statement))
        if has_floats and version < AFTER_PROBED:
            found += _floats(statement)
        for start, end, spelling in found:
            if not spelling.first <= version <= spelling.last:
                yield statement.span_between(start, end, line), spelling


def _summarise(statement: Statement) -> tuple[int, int, bool]:
    """The first and last version that read the words of its shape, and whether it has float literals."""
    spellings = [Spelling(""), *(spelling for _, _, spelling in _words(statement))]
    has_floats = any(
        each.value.form is Form.NUMBER and each.type.text in FORMATS for each in all_operands(statement)
    )
    return max(each.first for each in spellings), min(each.last for each in spellings), has_floats


_SUMMARIES = ShapeCache(_summarise)


def _words(statement: Statement) -> Iterator[_Found]:
    node = statement.node
    if statement.problem or node.kind in (Kind.LABEL, Kind.OTHER):
        return
    flags = _FIRST_WITH_FLAG.get(node.opcode, {})
    for each in node.all_attributes:
        start = statement.offset(each.start)
        if each.word in flags:
            yield start, start + len(each.word), Spelling(f"`{node.opcode} {each.word}`", flags[each.word])
        elif each.word in _FIRST_WITH_WORD:
            yield start, start + len(each.word), Spelling(f"`{each.word}`", _FIRST_WITH_WORD[each.word])
    for value in (operand.value for operand in all_operands(statement)):
        if value.form is Form.EXPRESSION and (last := _LAST_WITH_EXPRESSION.get(value.word)):
            start = statement.offset(value.start)
            yield (
                start,
                start + len(value.word),
                Spelling(f"`{value.word}` as a constant expression", last=last),
            )
        elif value.form is Form.EXPRESSION and value.word == "getelementptr":
            start, end = statement.offsets(value)
            for word in TOKEN.finditer(statement.text, start, statement.text.index("(", start, end)):
                if first := _FIRST_WITH_FLAG[value.word].get(word["word"]):
                    yield *word.span("word"), Spelling(f"`getelementptr {word['word']}`", first)
    for token in TOKEN.finditer(statement.text) if node.kind is not Kind.METADATA else ():
        kind = token.lastgroup or ""
        if kind == "record":
            yield *token.span(kind), Spelling("debug records", _FIRST_WITH_DEBUG_RECORDS)
        elif kind in ("word", "label") and token[kind] in _FIRST_WITH_TOKEN:
            yield *token.span(kind), Spelling(f"`{token[kind]}`", _FIRST_WITH_TOKEN[token[kind]])
        elif kind == "word" and BYTE_TYPE.fullmatch(token[kind]):
            yield *token.span(kind), Spelling("byte types", AFTER_PROBED)


def _floats(statement: Statement) -> Iterator[_Found]:
    for operand in all_operands(statement):
        is_float = operand.value.form is Form.NUMBER and operand.type.text in FORMATS
        if is_float and (spelling := newer_float(statement.slice(operand.value), operand.type.text)):
            yield *statement.offsets(operand.value), spelling


@bounded_cache(4096)
def newer_float(text: str, type: str) -> Spelling | None:
    """None also for a literal that no version reads, which is a type mismatch."""
    value = parse_float(text, FORMATS[type])
    if value is None:
        return None
    if not CLASSIC_FLOAT.fullmatch(text):
        what = "`f0x` literals" if text.startswith("f0x") else "named floats such as `+inf`"
        what = "hexadecimal floats with an exponent" if "p" in text.lower() else what
        return Spelling(what, AFTER_PROBED, replacement=spell_float(value))
    double = None if text.startswith("0x") else parse_float(text, DOUBLE)
    if double is not None and double.exactly(FORMATS[type]) is None:
        return Spelling(
            f"a decimal that is not exactly a `{type}`", AFTER_PROBED, replacement=spell_float(value)
        )
    return None
