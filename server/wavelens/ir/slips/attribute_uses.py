"""Whether an attribute has the right argument, and suits the type or the symbol that it is on."""

from collections.abc import Iterator, Sequence

from wavelens.ir.constants import IntConstant, read_constant
from wavelens.ir.fast_math import FAST_MATH_FLAGS
from wavelens.ir.slips.operands import alignment_fault
from wavelens.ir.slips.slip import Slip, Topic, unknown_word
from wavelens.ir.slips.vocabulary import all_words, words_of
from wavelens.ir.symbols import LINKAGES
from wavelens.syntax import types
from wavelens.syntax.lexing import Token, Word, kind_of_word, tokens_in
from wavelens.syntax.literals import BYTE_TYPE
from wavelens.syntax.nodes import AttributeNode, Kind, Node, OperandNode
from wavelens.syntax.statement import Statement
from wavelens.syntax.types import ArrayType, FloatType, FunctionType, IntType, PointerType, StructType, Type

_EFFECTS = frozenset({"none", "read", "write", "readwrite"})
_CAPTURED = frozenset({"none", "address", "address_is_null", "provenance", "read_provenance"})
_FLOAT_CLASSES = frozenset({"all", "nan", "snan", "qnan"}).union(
    sign + kind for sign in ("", "n", "p") for kind in ("inf", "norm", "sub", "zero")
)
# For an attribute whose argument is made of words: those words, and the ones that go before a colon.
_INNER_WORDS = {
    "memory": (_EFFECTS, frozenset({"argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1"})),
    "captures": (_CAPTURED, frozenset({"ret"})),
    "nofpclass": (_FLOAT_CLASSES, frozenset[str]()),
    "uwtable": (frozenset({"sync", "async"}), frozenset[str]()),
    "thread_local": (frozenset({"localdynamic", "initialexec", "localexec"}), frozenset[str]()),
}
_ARGUMENT_IS_OPTIONAL = frozenset({"uwtable", "thread_local", "comdat", "dead_on_return"})
_OTHERS_WITH_ARGUMENT = frozenset({"addrspace", "cc", "prefalign", "riscv_vls_cc"})
_OF_A_TYPE = frozenset({"byval", "byref", "sret", "inalloca", "preallocated", "elementtype"})
_OF_A_SIZE = frozenset({"dereferenceable", "dereferenceable_or_null"})
_BEFORE_A_STRING = frozenset({"section", "partition", "gc", "code_model"})
_MOST_DIGITS = 100
_SORTS = {"integers": IntType, "floats": FloatType, "pointers": PointerType}
_LINKAGES_OF = {
    Kind.DEFINE: LINKAGES - {"extern_weak", "common", "appending"},
    Kind.DECLARE: frozenset({"external", "extern_weak"}),
}


def attribute_slips(statement: Statement) -> Iterator[Slip]:
    node = statement.node
    result = node.type.result if isinstance(node.type, FunctionType) else node.type
    has_result_attributes = node.kind in (Kind.DEFINE, Kind.DECLARE) or node.callee is not None
    typed = [(each.attributes, each.type) for each in node.attributed_values]
    if has_result_attributes:
        typed.append((node.leading, result))
    # LLVM drops the attributes of a declared intrinsic for its own before it checks them.
    is_verified = not (node.kind is Kind.DECLARE and _is_intrinsic(statement))
    for attributes, type in typed:
        for attribute in attributes:
            yield from _argument_slips(statement, attribute)
            if is_verified and (fault := _type_fault(statement, attribute, type)):
                yield Slip(Topic.WORD, *statement.offsets(attribute), fault)
    for attribute in node.trailing if has_result_attributes else (*node.leading, *node.trailing):
        yield from _argument_slips(statement, attribute)
    if node.opcode in ("call", "select", "phi") and not _may_hold_floats(result):
        for flag in (each for each in node.leading if each.word in FAST_MATH_FLAGS):
            message = f"`{flag.word}` needs a floating-point result, not `{result}`"
            yield Slip(Topic.WORD, *statement.offsets(flag), message, replacement="")
    if node.kind in (Kind.DEFINE, Kind.DECLARE, Kind.VARIABLE):
        for where, fault in _symbol_faults(statement):
            yield Slip(Topic.WORD, *statement.offsets(where), fault)


def is_malformed_name(name: str) -> bool:
    return name[:1].isdigit() and not name.isdigit()


def _is_intrinsic(statement: Statement) -> bool:
    return (statement.name or "").lstrip('"').startswith("llvm.")


def _argument_slips(statement: Statement, attribute: AttributeNode) -> Iterator[Slip]:
    word = attribute.word
    if word not in all_words() or word in _OTHERS_WITH_ARGUMENT:
        return
    start, end = statement.offsets(attribute)
    is_bare = end - start == len(word)
    takes_argument = word in words_of("attributes with an argument")
    if is_bare == takes_argument and word not in _ARGUMENT_IS_OPTIONAL:
        # The `inalloca` of an `alloca` is a flag, and has no type.
        if statement.shape.opcode != "alloca":
            demand = "needs an argument in parentheses" if is_bare else "takes no argument"
            yield Slip(Topic.WORD, start, end, f"`{word}` {demand}")
    elif not is_bare:
        tokens = tokens_in(statement.text, start + len(word), end)
        inside = tokens[1:-1] if tokens[0].text == "(" else tokens[-1:]
        if word in _INNER_WORDS:
            yield from _inner_word_slips(word, inside)
        if fault := _argument_fault(word, inside):
            yield Slip(Topic.WORD, start, end, fault)


def _inner_word_slips(attribute: str, tokens: Sequence[Token]) -> Iterator[Slip]:
    values, labels = _INNER_WORDS[attribute]
    for kind, text, start in tokens:
        expected = labels if kind == "label" else values
        if kind in ("word", "label") and text not in expected:
            slip = unknown_word(Topic.WORD, start, text, expected, f"a word of `{attribute}(...)` here")
            yield slip._replace(may_be_newer=False) if text in all_words() else slip


def _argument_fault(word: str, inside: Sequence[Token]) -> str | None:
    texts = [token.text for token in inside]
    if not inside:
        return f"`{word}` needs an argument"
    if word in ("align", "alignstack"):
        return alignment_fault(texts[0])
    if word in _OF_A_SIZE and not (len(texts) == 1 and texts[0].isdigit() and texts[0].strip("0")):
        return f"`{word}` takes a number of bytes above zero"
    if word in _OF_A_TYPE and inside[0].kind in ("word", "number"):
        is_type = inside[0].kind == "word" and (kind_of_word(texts[0]) is Word.TYPE or texts[0] == "target")
        return None if is_type else f"`{word}` takes a type, not `{texts[0]}`"
    if word == "range":
        if [token.kind for token in inside] != ["word", "number", "mark", "number"]:
            return "`range` takes a type and two integers, as in `range(i32 0, 64)`"
        return _range_fault(texts[0], texts[1], texts[3])
    if word == "memory":
        return _memory_fault(texts)
    return None


def _range_fault(type: str, lower: str, upper: str) -> str | None:
    numbers = [each.removeprefix("-") for each in (type[1:], lower, upper)]
    if not (type[0] == "i" and all(each.isdigit() for each in numbers)):
        return None if "0x" in lower + upper else "`range` takes an integer type and two integers"
    if max(map(len, numbers)) > _MOST_DIGITS:
        return None
    if any(int(each).bit_length() > int(numbers[0]) for each in numbers[1:]):
        return f"a bound of this `range` does not fit `{type}`"
    return "the bounds of a `range` must differ, unless both are 0" if int(lower) == int(upper) != 0 else None


def _memory_fault(texts: Sequence[str]) -> str | None:
    entries = [entry.split() for entry in " ".join(texts).split(",")]
    for place, entry in enumerate(entries):
        if len(entry) == 1 and place > 0 and any(":" in earlier for earlier in entries[:place]):
            return "in `memory(...)`, the effect without a location must come first"
        if len(entry) != 1 and (len(entry) != 3 or entry[1] != ":"):
            return "each entry of `memory(...)` is an effect, or a location, a colon and an effect"
    return None


def _type_fault(statement: Statement, attribute: AttributeNode, type: Type) -> str | None:
    word = attribute.word
    if "%" in type.text or BYTE_TYPE.fullmatch(type.scalar.text):
        return None
    if type is types.VOID and word == "noundef":
        return "`noundef` cannot be on `void`"
    for sort, scalar in _SORTS.items():
        if word in words_of(f"attributes of {sort}"):
            fits = _may_hold_floats(type) if scalar is FloatType else isinstance(type.scalar, scalar)
            if not fits:
                return f"`{word}` is for {sort}, not for `{type}`"
    if word == "range":
        stated = [token.text for token in tokens_in(statement.text, *statement.offsets(attribute))][2:3]
        if stated and stated != [type.scalar.text]:
            return f"this `range` is of `{stated[0]}`, and the value of `{type.scalar}`"
    return None


def _may_hold_floats(type: Type) -> bool:
    while isinstance(type, ArrayType):
        type = type.element
    if isinstance(type, StructType):
        return len(set(type.fields)) == 1 and _may_hold_floats(type.fields[0])
    return isinstance(type.scalar, FloatType) or "%" in type.text


def _may_be_zero(statement: Statement, operand: OperandNode) -> bool:
    value = read_constant(statement, operand)
    return operand.value.word not in ("undef", "poison") and not (
        isinstance(value, IntConstant) and value.value
    )


def _symbol_faults(statement: Statement) -> Iterator[tuple[Node, str]]:
    node = statement.node
    words = {each.word: each for each in node.leading}
    linkage = next((word for word in words if word in LINKAGES), None)
    if linkage and linkage not in _LINKAGES_OF.get(node.kind, LINKAGES):
        what = "a definition" if node.kind is Kind.DEFINE else "a declaration"
        yield words[linkage], f"{what} of a function cannot be `{linkage}`"
    if linkage in ("internal", "private"):
        for word in words.keys() & {"hidden", "protected", "dllimport", "dllexport"}:
            yield words[word], f"`{word}` cannot go with `{linkage}`"
    if linkage in ("external", "extern_weak") and node.kind is Kind.VARIABLE and node.operands:
        yield words[linkage], f"`{linkage}` declares a variable, so it can have no initializer"
    if linkage == "appending" and node.kind is Kind.VARIABLE and not isinstance(node.type, ArrayType):
        yield words[linkage], "only an array can be `appending`"
    for attribute, following in zip(node.trailing, [*node.trailing[1:], None], strict=False):
        if attribute.word in _BEFORE_A_STRING and (following is None or following.word):
            yield attribute, f"`{attribute.word}` needs a string after it"
    if linkage == "common" and not all(_may_be_zero(statement, each) for each in node.operands):
        yield words[linkage], "a `common` variable must start as zero"
    if node.name and is_malformed_name(statement.slice(node.name)[1:]):
        yield node.name, "a name that starts with a digit needs quotes"
    if node.kind is Kind.DEFINE and node.name and _is_intrinsic(statement):
        yield node.name, "a name that starts with `llvm.` is an intrinsic's, and cannot be defined"
    if not _is_intrinsic(statement):
        for attribute in (each for parameter in node.parameters for each in parameter.attributes):
            if attribute.word in ("immarg", "elementtype"):
                yield (
                    attribute,
                    f"only an intrinsic, whose name starts with `llvm.`, can have `{attribute.word}`",
                )
