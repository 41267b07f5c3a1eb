"""How often each block ran, and with what share of its lanes."""

from wavelens.engine.execution import Execution
from wavelens.ir.function import Block


def block_hints(execution: Execution) -> list[tuple[int, str]]:
    """For the launched function and those that it called: a document line, and the text to stand after it."""
    functions = dict.fromkeys([execution.facts.function, *execution.recorder.functions])
    return sorted(
        (_line_of(block), _text(block, execution)) for function in functions for block in function.blocks
    )


def _line_of(block: Block) -> int:
    """That of its label, or for an entry without one that of the function's opening brace."""
    function = block.function
    is_bare_entry = block.index == 0 and block.label is None
    line = max(function.span.line, block.span.line - 1) if is_bare_entry else block.span.line
    return function.scope.segment.start + line


def _text(block: Block, execution: Execution) -> str:
    recorder, launch = execution.recorder, execution.launch
    count = recorder.blocks.get(block)
    if count is None:
        return "never ran" if execution.outcome.is_finished else "not reached"
    waves = launch.wave_count * recorder.groups_ended
    # Rounding must not turn a few idle lanes into none, or a few busy ones.
    share = 100 * count.lanes / (count.waves * launch.wave_size)
    percent = 100 if share == 100 else min(99, max(1, round(share)))
    if count.waves < waves:
        often = f"{count.waves:,}× in {waves:,} waves"
    else:
        often = f"{count.waves / waves:,.1f}".removesuffix(".0") + "× per wave"
    return f"ran {often}, {percent}% of lanes"
