"""Turns the terminals that the parser would accept into a user's words."""

from collections.abc import Mapping

_TYPE = {"SIMPLE_TYPE", "PTR", "VOID", "LABEL_", "METADATA", "TARGET", "LOCAL"}
_BRACKETS = {"LESSTHAN", "LSQB", "LBRACE", "PACKED_OPEN"}
_EXPRESSION = {"CAST", "GETELEMENTPTR", "BINARY", "UNARY", "COMPARE", "SELECT", "PTRAUTH", "BLOCKADDRESS"}
_VECTOR_OPERATIONS = {"EXTRACTELEMENT", "INSERTELEMENT", "SHUFFLEVECTOR", "EXTRACTVALUE", "INSERTVALUE"}
_ATOMS = {"LOCAL", "GLOBAL", "NUMBER", "KEYWORD_CONSTANT", "BYTES", "SPLAT", "ASM", "GLOBAL_WRAPPER"}
_METADATA = {"METADATA_ID", "METADATA_STRING", "METADATA_NAME", "TUPLE_OPEN", "ARGUMENT_LIST", "DISTINCT"}
_ATTRIBUTE = {"WORD", "STRING", "GROUP_ID", "NUMBERED_ATTRIBUTE", "ADDRSPACE"}

# A terminal that gives a whole group away, the group, and its name. Groups without one are optional
# wherever they may stand, so naming them would not help.
_GROUPS: list[tuple[str, set[str], str]] = [
    ("BLOCKADDRESS", _ATOMS | _BRACKETS | _EXPRESSION | _VECTOR_OPERATIONS, "a value"),
    ("SIMPLE_TYPE", _TYPE | _BRACKETS, "a type"),
    ("METADATA_ID", _METADATA, "metadata"),
    ("GROUP_ID", _ATTRIBUTE | {"FUNCTION_DATA", "METADATA_NAME"}, ""),
    ("STAR", {"STAR", "ADDRSPACE", "LPAR"}, ""),
]
_NAMES = {
    "$END": "the end of the statement",
    "LOCAL": "a name such as `%x`",
    "GLOBAL": "a name such as `@f`",
    "GROUP_ID": "an attribute group such as `#0`",
    "METADATA_NAME": "an attachment such as `!dbg`",
    "NUMBER": "a number",
    "STRING": "a string",
    "ORDERING": "an ordering such as `monotonic`",
    "STORAGE": "`global` or `constant`",
    "INDIRECTION": "`alias`",
    "CLAUSE": "`catch` or `filter`",
    "NUMBERED_ATTRIBUTE": "`align`",
}


def describe_expected(accepted: set[str], spellings: Mapping[str, str]) -> str:
    """`spellings` has the text of each terminal that is a fixed string."""
    if "DEFINE" in accepted:
        return "expected an instruction, a label or a definition"
    if "UNREACHABLE" in accepted:
        return "expected an instruction"
    if "SUMMARY_ID" in accepted:
        return (
            f"expected `{next(spellings[each] for each in ('RPAR', 'RBRACE', 'RSQB') if each in accepted)}`"
        )
    phrases, rest = [], set(accepted)
    for telltale, group, phrase in _GROUPS:
        if telltale in accepted and (phrase or len(accepted) > 1):
            phrases.append(phrase)
            rest -= group
    fixed = sorted(f"`{spellings[each]}`" for each in rest if spellings[each])
    phrases = [*filter(None, phrases), *fixed, *(name for each, name in _NAMES.items() if each in rest)]
    *others, last = phrases or ["a keyword"]
    return f"expected {', '.join(others)} or {last}" if others else f"expected {last}"
