"""Functions far deeper than Python's stack. Quadratic work would keep these from ending."""

from tests.analysis.snippets import facts_of, kernel, verdict
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.uniformity.explain import StepKind, explain
from wavelens.analysis.uniformity.verdicts import Uniformity


def test_50_000_blocks_in_a_row_of_joins():
    count = 25_000
    steps = (
        f"br i1 %x{n}, label %a{n}, label %j{n + 1}; a{n}:; br label %j{n + 1};"
        f"j{n + 1}:; %x{n + 1} = phi i1 [0, %j{n}], [1, %a{n}];"
        for n in range(count)
    )
    facts = facts_of(kernel("br label %j0; j0:; %x0 = xor i1 %d, 1;" + "".join(steps)))
    blocks = facts.function.blocks
    chain = explain(facts, facts.function.values[f"x{count}"]).steps
    assert sum(step.kind is StepKind.JOIN for step in chain) == count
    assert facts.get(Dominators).immediate(blocks[-1]) is blocks[-3]
    assert facts.get(Uniformity).controlling_branch(blocks[-2]) is blocks[-3].terminator


def test_2_000_nested_loops_each_with_an_exit_from_all():
    depth = 2000
    entering = (
        f"br label %h{n}; h{n}:; %x{n} = add i32 %u, 1; br i1 %d, label %out{n}, label %b{n};"
        f"out{n}:; %y{n} = add i32 %x{n}, 1; br label %end; b{n}:;"
        for n in range(depth)
    )
    leaving = (f"br i1 %d, label %h{n}, label %a{n}; a{n}:;" for n in reversed(range(depth)))
    facts = facts_of(kernel("".join((*entering, *leaving)) + "br label %end; end:"))
    assert facts.get(Cycles).all[-1].depth == len(facts.get(Uniformity).divergent_exits) == depth
    assert {(verdict(facts, f"x{n}"), verdict(facts, f"y{n}")) for n in range(depth)} == {
        ("uniform", "divergent")
    }


def test_a_loop_with_5_000_exits_keeps_the_uniform_ones_apart():
    exits = (f"c{n}:; br i1 %d, label %c{n + 1}, label %x{n}; x{n}:; br label %end;" for n in range(5000))
    last = "c5000:; switch i32 %u, label %c0 [i32 0, label %a i32 1, label %b];"
    merge = "a:; br label %m; b:; br label %m; m:; %r = phi i32 [1, %a], [2, %b]; br label %end; end:"
    facts = facts_of(kernel("br label %c0;" + "".join(exits) + last + merge))
    assert [block.name for block in facts.get(Uniformity).joins] == ["end"]
    assert verdict(facts) == "uniform"
