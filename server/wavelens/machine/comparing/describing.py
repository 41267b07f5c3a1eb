"""Puts the inputs of a counterexample into words."""

from collections import Counter

from wavelens.ir.instructions import Argument
from wavelens.machine.comparing.behaviour import Behaviour
from wavelens.machine.comparing.results import Counterexample, Difference
from wavelens.machine.comparing.trials import BYTES_BETWEEN_LANES, Pointer
from wavelens.machine.lane_texts import lane_texts

_MOST_EXCEPTIONS = 4


def counterexample_of(before: Behaviour, difference: Difference) -> Counterexample:
    trial, arguments = before.trial, before.subject.program.facts.function.arguments
    inputs = [(argument.text, _argument_text(argument, before)) for argument in arguments]
    if before.has_read_memory:
        inputs.append(("memory", trial.contents.description))
    inputs += [(f"@{name}", "returns small numbers") for name in before.calls_answered]
    shape = trial.shape if trial.exec_mask is None else None
    return Counterexample(difference, trial.wave_size, trial.exec_mask, shape, trial.group, tuple(inputs))


def _argument_text(argument: Argument, run: Behaviour) -> str:
    value, function = run.trial.arguments[argument.index], argument.function
    if isinstance(value, Pointer):
        if value.owner is None:
            return "null"
        memory = (
            "a buffer"
            if value.owner == argument.index
            else f"the buffer of {function.arguments[value.owner].text}"
        )
        return f"{memory}, plus {BYTES_BETWEEN_LANES} bytes for each lane" if value.is_spread else memory
    texts = lane_texts(value, argument.type, range(run.group.size), function.scope, run.group.memory.map)
    by_lane: dict[int, str] = {lane: texts[lane] for lane in run.group.launched.indices.tolist()}
    usual, count = Counter(by_lane.values()).most_common(1)[0]
    if count == len(by_lane):
        return usual
    if all(text in (str(lane), str(float(lane))) for lane, text in by_lane.items()):
        return "the lane's number"
    if len(by_lane) <= _MOST_EXCEPTIONS:
        return ", ".join(f"{text} in lane {lane}" for lane, text in by_lane.items())
    if len(by_lane) - count <= _MOST_EXCEPTIONS:
        exceptions = (f"{text} in lane {lane}" for lane, text in by_lane.items() if text != usual)
        return f"{', '.join(exceptions)}, and {usual} in the others"
    return f"by active lane: {', '.join(by_lane.values())}"
