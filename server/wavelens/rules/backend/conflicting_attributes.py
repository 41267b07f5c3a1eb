from collections.abc import Container, Iterator
from itertools import combinations

from wavelens.ir.locating import prototypes_in
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.nodes import Kind

_ON_FUNCTIONS = [
    ("noinline", "alwaysinline"),
    *((first, second) for first in ("optnone", "optdebug") for second in ("optsize", "minsize")),
    ("optnone", "optdebug"),
]
_ON_PARAMETERS = [
    ("zeroext", "signext"),
    *combinations(("readnone", "readonly", "writeonly"), 2),
    ("writable", "readnone"),
    ("writable", "readonly"),
    *(
        pair
        for pair in combinations(("byval", "byref", "sret", "inreg", "nest"), 2)
        if pair != ("sret", "inreg")
    ),
]


@segment_check(Severity.ERROR, needs=[Kind.DEFINE, Kind.DECLARE])
def conflicting_attributes(facts: SegmentFacts) -> Iterator[Finding]:
    """A function or a parameter has two attributes that exclude each other.

    This happens when a front end adds `alwaysinline` to every device function, and clang at `-O0` has
    already given it `noinline optnone`. LLVM's verifier rejects the module.

    GPUs: all.

    Not when: the attributes are on a call, or one is on the call and the other on its callee.

    Example:
        define void @helper() noinline alwaysinline {
          ret void
        }
    """
    for prototype, place in prototypes_in(facts.outline, facts.scope):
        attributes = prototype.attributes
        for second, message in _conflicts(attributes.words, _ON_FUNCTIONS):
            yield Finding(place.word(second) or place.name, message)
        if "optnone" in attributes and "noinline" not in attributes and attributes.is_complete:
            yield Finding(place.word("optnone") or place.name, "`optnone` needs `noinline` beside it")
        for index in place.parameters_with_several_attributes():
            for _, message in _conflicts(prototype.parameter_attributes(index).words, _ON_PARAMETERS):
                yield Finding(place.parameter(index), message)


def _conflicts(words: Container[str], pairs: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    for first, second in pairs:
        if first in words and second in words:
            yield second, f"`{first}` and `{second}` conflict; remove one"
