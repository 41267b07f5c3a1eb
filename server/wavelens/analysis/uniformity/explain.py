"""Why a value is divergent, as a shortest chain to a source, or else why it is uniform."""

from enum import Enum
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.propagation import Caution, Departure, Propagation
from wavelens.analysis.uniformity.seeds import Seeds, SourceKind
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.constants import Undefined
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction, Local, Operand
from wavelens.ir.values import Unresolved, Value


class StepKind(Enum):
    SOURCE = "source"
    OPERAND = "operand"
    JOIN = "join of a divergent branch"
    LOOP_EXIT = "exit of a divergent loop"
    ARGUMENT = "argument"
    """Of a callable function: an assumption about its callers."""
    ASSUMPTION = "assumption"


class Step(NamedTuple):
    value: Local
    kind: StepKind
    text: str
    """A plain sentence without a full stop. It holds names from the file."""


class Explanation(NamedTuple):
    is_divergent: bool
    summary: str
    """One line: why it is uniform, or where its divergence starts."""
    steps: tuple[Step, ...] = ()
    """From the value back to the source."""
    is_assumed: bool = False
    """Whether it is divergent only by assumption."""


_SOURCE_STEPS = {
    SourceKind.REAL: StepKind.SOURCE,
    SourceKind.ARGUMENT: StepKind.ARGUMENT,
    SourceKind.ASSUMPTION: StepKind.ASSUMPTION,
    SourceKind.INACTIVE_LANES: StepKind.ASSUMPTION,
}


def explain(facts: Facts, value: Value) -> Explanation:
    """At its definition. A chain to a real source is preferred to a shorter one to an assumption."""
    uniformity = facts.get(Uniformity)
    if not isinstance(value, Local):
        if isinstance(value, Unresolved):
            return Explanation(True, f"{value.text} is not a valid value here", is_assumed=True)
        return Explanation(False, f"{value.text} is a constant")
    if not uniformity.is_divergent(value):
        return Explanation(False, _uniform_reason(facts, value))
    level = next(each for each in map(uniformity.at, Caution) if each.causes[value.index])
    return _chain(uniformity.seeds, level, [], value)


def explain_use(facts: Facts, use: Operand) -> Explanation:
    """Agrees with `Uniformity.is_uniform`."""
    return explain_at(facts, use.value, use.user)


def explain_at(facts: Facts, value: Value, user: Instruction) -> Explanation:
    uniformity = facts.get(Uniformity)
    if not isinstance(value, Local) or uniformity.is_uniform_at(value, user):
        return explain(facts, value)
    level = next(each for each in map(uniformity.at, Caution) if each.is_divergent_at(value, user))
    departure = level.departure(value, user)
    if level.causes[value.index] or departure is None:
        return _chain(uniformity.seeds, level, [], value)
    return _chain(uniformity.seeds, level, [_departure_step(level, user, departure)], departure.branch)


def explain_branch(facts: Facts, block: Block) -> Explanation:
    if block.terminator is None:
        return Explanation(True, f"%{block.name} has no terminator", is_assumed=True)
    return explain(facts, block.terminator)


def _chain(seeds: Seeds, level: Propagation, steps: list[Step], value: Local) -> Explanation:
    while (cause := level.causes[value.index]) is not value:
        assert cause
        steps.append(_step(seeds, level, value, cause))
        value = cause
    source = seeds.sources[value]
    steps.append(Step(value, _SOURCE_STEPS[source.kind], _sentence(value, source.reason)))
    decisive = next((step for step in steps if step.kind is StepKind.ASSUMPTION), steps[-1])
    return Explanation(True, decisive.text, tuple(steps), level.caution > Caution.REAL_SOURCES)


def _step(seeds: Seeds, level: Propagation, value: Local, cause: Local) -> Step:
    if value in level.departed:
        return _departure_step(level, value, level.departed[value])
    if value in level.tangled:
        entries = _listed([f"%{entry.name}" for entry in level.tangled[value].entries])
        text = f"is in an irreducible cycle, entered at {entries}"
        return _out_of_step(value, text, cause)
    if value in level.joined:
        assert isinstance(value, Instruction)
        defined = {each.value for each in value.operands if not isinstance(each.value, Undefined)}
        if len(defined) == 1:
            text = f"is undefined in lanes that took another path at {_name(cause)}"
            return Step(value, StepKind.ASSUMPTION, _sentence(value, text))
        text = f"picks its value by the path taken, and lanes part at {_name(cause)}"
        return Step(value, StepKind.JOIN, _sentence(value, text))
    if caveat := seeds.opaque.get(value):
        return Step(value, StepKind.ASSUMPTION, _sentence(value, f"uses {cause.text}; {caveat}"))
    if value in seeds.shuffles and level.caution is Caution.UNDEFINED_LANES:
        text = f"uses {cause.text}, and is poison in lanes that read an inactive one"
        return Step(value, StepKind.ASSUMPTION, _sentence(value, text))
    return Step(value, StepKind.OPERAND, _sentence(value, f"{_verb(value)} {cause.text}"))


def _departure_step(level: Propagation, user: Local, departure: Departure) -> Step:
    value, cycle, branch = departure
    if cycle in level.assumed_cycles:
        text = f"uses {value.text} from the irreducible cycle at %{cycle.header.name}"
        return _out_of_step(user, text, branch)
    text = (
        f"uses {value.text} after the loop at %{cycle.header.name}, which lanes leave in different iterations"
    )
    return Step(user, StepKind.LOOP_EXIT, _sentence(user, f"{text} because of {_name(branch)}"))


def _out_of_step(value: Local, text: str, branch: Local) -> Step:
    text += f", where lanes may be out of step after {_name(branch)}"
    return Step(value, StepKind.ASSUMPTION, _sentence(value, text))


def _uniform_reason(facts: Facts, value: Local) -> str:
    seeds = facts.get(Uniformity).seeds
    if seeds.is_single_lane:
        return "The work-group has one work-item, so only one lane runs"
    if value in seeds.always_uniform:
        return _sentence(value, seeds.always_uniform[value])
    assert isinstance(value, Instruction)
    if value in seeds.masked_ids:
        reason = (
            "keeps only bits of the work-item id that the required work-group size makes equal across a wave"
        )
    elif value in seeds.shuffles:
        is_one_value = not facts.get(Uniformity).is_divergent(value.operands[0].value)
        reason = "shuffles a uniform value" if is_one_value else "reads the same lane for the whole wave"
    elif value.opcode == "phi" and value.block in facts.get(Uniformity).joins:
        reason = "has the same uniform value on every path that defines it"
    elif value.opcode == "phi":
        reason = "merges uniform values, and all lanes arrive by the same path"
    elif value.opcode == "load":
        reason = "is loaded from one address, in memory that all lanes share"
    elif names := [each.text for each in dict.fromkeys(value.inputs) if each]:
        reason = f"depends only on {_listed(names)}, which {'is' if len(names) == 1 else 'are'} uniform"
    else:
        reason = "depends on nothing that differs between lanes"
    return _sentence(value, reason)


def _verb(value: Local) -> str:
    opcode = value.opcode if isinstance(value, Instruction) else ""
    return {"br": "tests", "switch": "tests", "load": "is loaded from", "phi": "can be"}.get(opcode, "uses")


def _name(value: Local) -> str:
    if value.name or not isinstance(value, Instruction):
        return value.text
    return f"the {'branch' if value.opcode == 'br' else value.opcode or 'statement'} in %{value.block.name}"


def _sentence(value: Local, predicate: str) -> str:
    name = _name(value)
    return f"{name[0].upper()}{name[1:]} {predicate}"


def _listed(names: list[str]) -> str:
    if len(names) > 4:
        names = [*names[:3], f"{len(names) - 3} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
