"""Tries one trial after another, in each wave size, until the versions differ."""

from collections.abc import Generator
from dataclasses import replace

from wavelens.amdgpu.target import Origin, Target
from wavelens.analysis.facts import Facts
from wavelens.ir.copies import globals_named_by
from wavelens.ir.function import Function
from wavelens.machine.comparing.describing import counterexample_of
from wavelens.machine.comparing.judging import Verdict, judge
from wavelens.machine.comparing.results import RUNS, Comparison, Obstacle
from wavelens.machine.comparing.shrinking import Shrinking
from wavelens.machine.comparing.trials import Trial, Trials
from wavelens.machine.comparing.version import Version
from wavelens.machine.endings import Ending, Stop
from wavelens.machine.guess import GUESSED_STEPS
from wavelens.machine.launch import LaunchError
from wavelens.semantics.errors import NotModelled
from wavelens.syntax.types import ArrayType, StructType, Type

# Steps of the first version, for the search and again for shrinking. A step takes some microseconds.
_STEP_BUDGET = 400_000
# An extreme bound can make any loop endless, so later runs get a few times the steps of the longest so far.
_LEAST_STEP_LIMIT = 4_000
_GROWTH = 4
_MOST_SHRINKING_RUNS = 300
_RUNS_BEFORE_GIVING_UP = 12
_RANKS = (*Origin, None)


def compare(
    before: Facts, after: Facts, runs: int = RUNS, keeps_wave_size: bool = False
) -> Generator[None, None, Comparison]:
    """Yields every few milliseconds. Both versions run on the target that the surer source names.

    A GPU's default wave size rules out the other only with `keeps_wave_size`.
    """
    target = min((before.target, after.target), key=lambda each: _RANKS.index(each.cpu_origin))
    gpu = target.processor
    comparison = Comparison(before.function.name, after.function.name, gpu.name if gpu else None)
    if reason := _misfit(before, after):
        comparison.obstacle = Obstacle(reason)
        return comparison
    own = (target.wave_size,) if keeps_wave_size and target.wave_size else None
    for wave_size in own or _wave_sizes(target, before.target, after.target):
        sized = replace(target, wave_size=wave_size)
        try:
            search = _Search(before.for_target(sized), after.for_target(sized), comparison)
            yield from search.run(runs)
        except (NotModelled, Stop, LaunchError) as error:
            reason = f"not modelled: {error}" if isinstance(error, NotModelled) else str(error)
            comparison.obstacle = comparison.obstacle or Obstacle(reason)
        if comparison.counterexample:
            break
    if comparison.runs and not comparison.unjudged:
        comparison.obstacle = None
    return comparison


def _wave_sizes(target: Target, *versions: Target) -> tuple[int, ...]:
    possible = target.processor.wave_sizes if target.processor else (64, 32)
    for each in sorted(versions, key=lambda version: _RANKS.index(version.wave_size_origin)):
        if each.wave_size in possible and each.wave_size and each.wave_size_origin is not Origin.PROCESSOR:
            return (each.wave_size,)
    return possible


def _misfit(before: Facts, after: Facts) -> str | None:
    functions, targets = (before.function, after.function), (before.target, after.target)
    if not all(each.is_amdgpu for each in targets):
        return "its triple is not AMDGPU's"
    if broken := next((each for each in functions if not each.is_well_formed), None):
        return f"@{broken.name} has a syntax error"
    if (
        before.target.cpu_origin is after.target.cpu_origin
        and targets[0].processor is not targets[1].processor
    ):
        return f"one version is for {targets[0].cpu_name}, and the other for {targets[1].cpu_name}"
    if _signature(before.function) != _signature(after.function):
        return "the versions differ in the types of their arguments or of their result"
    return None


def _signature(function: Function) -> list[object]:
    def spelled_out(type: Type) -> object:
        """The same struct may have another name in each file."""
        body = function.scope.resolve(type)
        if isinstance(body, ArrayType):
            return body.count, spelled_out(body.element)
        is_sized = isinstance(body, StructType) and function.scope.data_layout.store_size(body) is not None
        return list(map(spelled_out, body.fields)) if isinstance(body, StructType) and is_sized else body

    result = function.prototype.type
    return [result and spelled_out(result.result), *(spelled_out(each.type) for each in function.arguments)]


class _Search:
    """In one wave size."""

    def __init__(self, before: Facts, after: Facts, comparison: Comparison) -> None:
        self._comparison = comparison
        self._first, self._second = Version(before, is_after=False), Version(after, is_after=True)
        self._trials = Trials(before, after.function, self._first.program.meanings)
        self._longest = 0
        self._step_limit = GUESSED_STEPS
        self._retries = 0
        functions = before.function, after.function
        named = {
            name
            for function in functions
            for each in function.instructions
            for name in globals_named_by(each)
        }
        shared = [name for name in sorted(named) if all(each.scope.variable(name) for each in functions)]
        self._first.place_variables(shared)
        self._second.place_variables(shared)

    def run(self, count: int) -> Generator[None, None, None]:
        comparison, judged, unmodelled = self._comparison, 0, 0
        for trial in self._trials.all(count):
            verdict = yield from self._judge_what_is_allowed(trial)
            if verdict.obstacle:
                self._note(verdict, verdict.obstacle)
                unmodelled += 1 if verdict.is_allowed else 0
            else:
                judged += 1
                comparison.is_vacuous = verdict.is_vacuous and (comparison.is_vacuous or not comparison.runs)
                comparison.runs += 1
                if trial.wave_size not in comparison.wave_sizes:
                    comparison.wave_sizes.append(trial.wave_size)
            if verdict.difference:
                yield from self._report(verdict)
                return
            if self._first.steps > _STEP_BUDGET or (not judged and unmodelled == _RUNS_BEFORE_GIVING_UP):
                return

    def _note(self, verdict: Verdict, obstacle: Obstacle) -> None:
        comparison = self._comparison
        if verdict.is_allowed:
            # What could not be judged says more than inputs that the first version does not allow.
            comparison.obstacle = comparison.obstacle if comparison.unjudged else obstacle
            comparison.unjudged += 1
        elif comparison.obstacle is None:
            reason = f"the first version allows none of the inputs that were tried: {obstacle.reason}"
            comparison.obstacle = obstacle._replace(reason=reason)

    def _judge(self, trial: Trial) -> Generator[None, None, Verdict]:
        verdict = yield from judge(self._first, self._second, trial, self._step_limit)
        outcome = verdict.before.outcome
        if outcome.is_finished:
            self._longest = max(self._longest, outcome.steps)
        if outcome.is_finished or outcome.ending is Ending.STEP_LIMIT:
            self._step_limit = min(max(_LEAST_STEP_LIMIT, _GROWTH * self._longest), GUESSED_STEPS)
        if self._longest and outcome.ending is Ending.STEP_LIMIT:
            # A loop that an extreme input makes long is no gap in what was tried.
            return verdict._replace(is_allowed=False)
        return verdict

    def _judge_what_is_allowed(self, trial: Trial) -> Generator[None, None, Verdict]:
        """Inputs differ by lane, so some lane often breaks a precondition. The others still count."""
        verdict = yield from self._judge(trial)
        mask, fault = trial.exec_mask, verdict.before.fault
        if verdict.is_allowed or mask is None:
            return verdict
        fewer = mask & ~sum(1 << lane for lane in set(fault.lanes.tolist())) if fault else mask
        for lanes in dict.fromkeys((fewer, fewer & -fewer)):
            if not verdict.is_allowed and lanes not in (0, mask):
                verdict = yield from self._judge(replace(trial, exec_mask=lanes))
        return verdict

    def _report(self, verdict: Verdict) -> Generator[None, None, None]:
        self._first.steps = 0
        shrinking = Shrinking(verdict, self._retry, self._trials.all_lanes)
        yield from shrinking.run()
        smallest = shrinking.verdict
        assert smallest.difference
        self._comparison.counterexample = counterexample_of(smallest.before, smallest.difference)

    def _retry(self, trial: Trial) -> Generator[None, None, Verdict | None]:
        self._retries += 1
        if (
            self._retries > _MOST_SHRINKING_RUNS
            or self._first.steps > _STEP_BUDGET
            or not self._trials.allow(trial)
        ):
            return None
        return (yield from self._judge(trial))
