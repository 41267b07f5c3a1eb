"""Which flags, attributes and other words may stand where, and in which order."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from wavelens.ir.fast_math import FAST_MATH_FLAGS
from wavelens.ir.opcodes import FLOAT_OPERATORS
from wavelens.ir.slips.slip import Slip, Topic, unknown_word
from wavelens.ir.slips.vocabulary import all_words, words_of
from wavelens.ir.symbols import LINKAGES
from wavelens.ir.typecheck.constant_types import operands_within
from wavelens.syntax.nodes import AttributeNode, Form, Kind, StatementNode
from wavelens.syntax.statement import Statement

ATOMIC_OPERATIONS = frozenset(
    """xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat
    fadd fsub fmax fmin fmaximum fminimum fmaximumnum fminimumnum""".split()  # noqa: SIM905
)
_MOST_CHOICES = 4
_QUOTED = ""
"""The word of a string attribute, or of a group such as `#0`."""


class _Slot(NamedTuple):
    words: frozenset[str]
    takes_several: bool = False


class _Place(NamedTuple):
    what: str
    """Completes "is not", as in `a flag of add`."""
    slots: Sequence[_Slot]


def _one(words: str) -> _Slot:
    return _Slot(frozenset(words.split()))


def _several(words: str) -> _Slot:
    return _Slot(frozenset(words.split()), takes_several=True)


_FAST_MATH = _Slot(FAST_MATH_FLAGS, takes_several=True)
_WRAPPING = _several("nuw nsw")
_FLAGS: dict[str, Sequence[_Slot]] = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), (_WRAPPING,)),
    **dict.fromkeys(("udiv", "sdiv", "lshr", "ashr"), (_one("exact"),)),
    **dict.fromkeys((*FLOAT_OPERATORS, "fneg", "fcmp", "select", "phi"), (_FAST_MATH,)),
    **dict.fromkeys(("fpext", "fptrunc", "sitofp"), (_FAST_MATH,)),
    **dict.fromkeys(("load", "store"), (_one("atomic"), _one("volatile"), _one("elementwise"))),
    "uitofp": (_Slot(FAST_MATH_FLAGS | {"nneg"}, takes_several=True),),
    "or": (_one("disjoint"),),
    "zext": (_one("nneg"),),
    "icmp": (_one("samesign"),),
    "getelementptr": (_several("inbounds nuw nusw"),),
    "cmpxchg": (_one("weak"), _one("volatile")),
    "atomicrmw": (_one("volatile"), _one("elementwise"), _Slot(ATOMIC_OPERATIONS)),
    "alloca": (_one("inalloca"), _one("swifterror")),
}
_OF_ANY_SYMBOL = (
    _Slot(LINKAGES),
    _one("dso_local dso_preemptable"),
    _one("default hidden protected"),
    _one("dllimport dllexport"),
)
_UNNAMED, _ADDRESS_SPACE = _one("unnamed_addr local_unnamed_addr"), _one("addrspace")
_OF_DATA = (*_OF_ANY_SYMBOL, _one("thread_local"), _UNNAMED, _ADDRESS_SPACE, _one("externally_initialized"))
_AFTER_FUNCTION = {"section", "partition", "comdat", "gc", "prefalign"}
_AFTER_DATA = {"section", "partition", "comdat", "code_model", "no_sanitize_address", "no_sanitize_hwaddress"}
_AFTER_DATA |= {"sanitize_address_dyninit"}
_OF_ASSEMBLY = _Place("a flag of `asm`", [*map(_one, ("sideeffect", "alignstack", "inteldialect", "unwind"))])
_OF_COMDAT = (_one("comdat"), _one("any exactmatch largest nodeduplicate samesize"))


def order_slips(statement: Statement) -> Iterator[Slip]:
    node = statement.node
    # The parser has checked a comparison's last word, its predicate.
    leading = node.leading[:-1] if node.opcode in ("icmp", "fcmp") else node.leading
    if leading:
        yield from _slips_among(statement, leading, _before_type(node.kind, _flag_owner(node)))
    if node.opcode == "atomicrmw" and leading[-1].word in ("volatile", "elementwise"):
        yield Slip(
            Topic.WORD, *statement.offsets(leading[-1]), "expected an operation, such as `add`, after this"
        )
    if node.kind is Kind.ATTRIBUTE_GROUP and not node.trailing:
        yield Slip(Topic.WORD, *statement.offsets(node), "an attribute group cannot be empty")
    if node.trailing:
        yield from _slips_among(statement, node.trailing, _after_type(node.kind))
    for each in node.attributed_values:
        yield from _slips_among(statement, each.attributes, _of_parameter())
    for value in (each.value for each in operands_within(node)):
        if value.form is Form.EXPRESSION and value.flags and value.word not in ("icmp", "fcmp"):
            yield from _slips_among(statement, value.flags, _before_type(Kind.INSTRUCTION, value.word))
    if node.callee and node.callee.flags:
        yield from _slips_among(statement, node.callee.flags, _OF_ASSEMBLY)


def _flag_owner(node: StatementNode) -> str:
    return node.opcode if node.kind is Kind.INSTRUCTION else ""


def _attributes(place: str, *others: str) -> _Slot:
    return _Slot(words_of(f"{place} attributes").union([_QUOTED, *others]), takes_several=True)


@cache
def _of_parameter() -> _Place:
    return _Place("an attribute of a parameter", [_attributes("parameter")])


@cache
def _before_type(kind: Kind, opcode: str) -> _Place:
    convention_and_result = _Slot(words_of("conventions")), _attributes("result")
    if kind in (Kind.DEFINE, Kind.DECLARE):
        what = "a linkage, a calling convention or an attribute of a result"
        return _Place(what, [*_OF_ANY_SYMBOL, *convention_and_result])
    if kind in (Kind.VARIABLE, Kind.ALIAS):
        return _Place("a linkage or a qualifier of a variable", _OF_DATA)
    if opcode in ("call", "invoke", "callbr"):
        flags = [_FAST_MATH] if opcode == "call" else []
        what = "a flag, a calling convention or an attribute of a result"
        return _Place(what, [*flags, *convention_and_result, _ADDRESS_SPACE])
    what = "a flag or an operation" if opcode == "atomicrmw" else "a flag"
    return _Place(f"{what} of `{opcode}`", _FLAGS.get(opcode, ()))


@cache
def _after_type(kind: Kind) -> _Place:
    if kind is Kind.COMDAT:
        return _Place("a kind of `comdat`", _OF_COMDAT)
    if kind in (Kind.VARIABLE, Kind.ALIAS):
        return _Place("a property of a variable", [_attributes("function", *_AFTER_DATA)])
    if kind in (Kind.DEFINE, Kind.DECLARE):
        slots = [_UNNAMED, _ADDRESS_SPACE, _attributes("function", *_AFTER_FUNCTION)]
        return _Place("an attribute of a function", slots)
    return _Place("an attribute of a function", [_attributes("function")])


def _slips_among(statement: Statement, nodes: Sequence[AttributeNode], place: _Place) -> Iterator[Slip]:
    first_open, previous, seen = 0, "", set[str]()
    for node in nodes:
        word = "cc" if node.word.startswith("cc") and node.word[2:].isdigit() else node.word
        fitting = next((index for index, slot in enumerate(place.slots) if word in slot.words), None)
        is_doubled = word in ("nuw", "nsw") and word in seen and _WRAPPING in place.slots
        seen.add(word)
        if fitting is not None and is_doubled:
            yield Slip(Topic.WORD, *statement.offsets(node), f"`{word}` is here twice", replacement="")
            continue
        if fitting is not None and fitting >= first_open:
            first_open, previous = fitting if place.slots[fitting].takes_several else fitting + 1, word
            continue
        start, end = statement.offsets(node)
        written = word or statement.slice(node)
        if fitting is not None:
            is_rival = previous in place.slots[fitting].words
            fault = (
                f"cannot follow `{previous}`"
                if is_rival
                else f"must come before `{previous or 'the attributes'}`"
            )
            yield Slip(Topic.WORD, start, end, f"`{written}` {fault}")
        elif word == _QUOTED or word in all_words():
            yield Slip(
                Topic.WORD, start, end, f"`{written}` is not {place.what}{_choices(place)}", replacement=""
            )
        else:
            expected = frozenset[str]().union(*(slot.words for slot in place.slots)) - {_QUOTED}
            yield unknown_word(Topic.WORD, start, word, expected, place.what)


def _choices(place: _Place) -> str:
    words = [f"`{word}`" for slot in place.slots for word in sorted(slot.words - {"elementwise"})]
    if not words:
        return ", which has none"
    return f", which has {', '.join(words)}" if len(words) <= _MOST_CHOICES else ""
