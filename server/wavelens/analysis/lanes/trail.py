"""Says how a difference between lanes reaches a value, through stack slots and calls."""

from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.answers import Agreement, Lanes
from wavelens.analysis.lanes.flow.slots import Content, Merge, Slots
from wavelens.analysis.uniformity.explain import Step, StepKind, explain
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Argument, Call, Instruction, Local

_MOST_STEPS = 12


def trail_to_source(facts: Facts, value: Local) -> list[Step]:
    """For a value or a branch on which lanes certainly differ."""
    uniformity, lanes = facts.get(Uniformity), facts.get(Lanes)
    steps: list[Step] = []
    while len(steps) < _MOST_STEPS and not uniformity.is_certainly_divergent(value):
        if isinstance(value, Argument):
            return [*steps, _step(value, f"{value.text} is passed a value that differs between lanes")]
        assert isinstance(value, Instruction)
        seen = {each.value for each in steps}
        stores = _stores_read_by(value, facts)
        candidates = (each for each in stores or value.inputs if each and each not in seen)
        cause = next((each for each in candidates if _differs(each, lanes)), None)
        name = value.text if value.name else "This store" if value.opcode == "store" else "This branch"
        if cause is None:
            return [*steps, _step(value, f"{name} {_last_words(value, bool(stores))}")]
        verb = {"br": "tests", "switch": "tests", "store": "writes"}.get(value.opcode, "uses")
        steps.append(
            _step(value, f"{name} is read from a stack slot" if stores else f"{name} {verb} {cause.text}")
        )
        value = cause
    return [*steps, *explain(facts, value).steps] if len(steps) < _MOST_STEPS else steps


def _step(value: Local, text: str) -> Step:
    return Step(value, StepKind.OPERAND, text)


def _differs(value: Local, lanes: Lanes) -> bool:
    if isinstance(value, Instruction) and value.opcode == "store":
        return lanes.agreement(value.operands[0].value, value) is Agreement.DIFFERS
    return lanes.agreement(value) is Agreement.DIFFERS


def _last_words(value: Instruction, is_from_slot: bool) -> str:
    if isinstance(value, Call) and value.callee_name:
        return f"is returned by @{value.callee_name}, which gives each lane its own result"
    if is_from_slot or value.opcode == "phi":
        return "depends on the path that each lane took"
    return "differs between lanes"


def _stores_read_by(load: Instruction, facts: Facts) -> list[Instruction]:
    slots = facts.get(Slots)
    contents: list[Content] = [slots.read_by(load)] if slots.is_followed(load) else []
    seen = set(contents)
    for content in contents:
        if isinstance(content, Merge):
            fresh = dict.fromkeys(each for _, each in content.incoming if each not in seen)
            seen.update(fresh)
            contents += fresh
    return [each for each in contents if isinstance(each, Instruction)]
