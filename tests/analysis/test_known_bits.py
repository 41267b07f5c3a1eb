import gc
import random
import weakref
from collections import defaultdict
from functools import partial
from itertools import product

import pytest

from tests.analysis.snippets import facts_of, kernel
from tests.semantics.support import lanes_of
from tests.wave_model import random_masks, run
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.analysis.values.bit_arithmetic import EXTREMES, OPERATORS, compare
from wavelens.analysis.values.bits import KnownBits
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.engine.steps import finish
from wavelens.machine.guess import guess_launch
from wavelens.machine.listener import Listener
from wavelens.machine.program import Program
from wavelens.machine.running import run as run_on_machine
from wavelens.semantics.scalars import integer_function
from wavelens.syntax.types import IntType

PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]


def random_step(rng, values, name):
    """Lines that define `name`, an i32, from earlier values. Poison is possible, undefined behaviour not."""

    def operand():
        constant = rng.choice([rng.randrange(34), 1 << rng.randrange(31), -1 << rng.randrange(32), -1])
        return rng.choice(values[-8:] if rng.random() < 0.6 else [*values, *[constant] * len(values)])

    a, b, opcode = operand(), operand(), rng.choice([*OPERATORS, "and", "or", "cast", "select", "call"])
    if opcode == "cast":
        type = f"i{rng.choice([1, 3, 8, 16])}"
        return f"{name}.n = trunc i32 {a} to {type}; {name} = {rng.choice('sz')}ext {type} {name}.n to i32"
    if opcode == "select":
        test = f"{name}.c = icmp {rng.choice(PREDICATES)} i32 {a}, {b}"
        return f"{test}; {name} = select i1 {name}.c, i32 {operand()}, i32 {operand()}"
    if opcode == "call":
        two = rng.choice([*EXTREMES, "amdgcn.mbcnt.lo", "amdgcn.mbcnt.hi"])
        one = rng.choice(["ctpop.i32", "amdgcn.readfirstlane.i32"])
        call = f"{two}(i32 {a}, i32 {b})" if rng.random() < 0.8 else f"{one}(i32 {a})"
        return f"{name} = call i32 @llvm.{call}"
    if opcode.endswith(("div", "rem")):
        divisor = f"{name}.m = and i32 {b}, 255; {name}.d = or i32 {name}.m, {rng.choice([1, 4, 16])}"
        return f"{divisor}; {name} = {opcode} i32 {a}, {name}.d"
    if opcode.endswith(("shl", "shr")):
        return f"{name}.s = and i32 {b}, {rng.choice([3, 12, 31])}; {name} = {opcode} i32 {a}, {name}.s"
    return f"{name} = {opcode} i32 {a}, {b}"


def random_arithmetic(rng):
    """Straight-line code, then a loop that feeds two of its results back."""
    values, lines = ["%t", "%u"], []
    for n in range(24):
        if n == 10:
            lines.append("br label %h; h:; %i = phi i32 [0, %entry], [%n, %h]")
            lines += [f"%p{k} = phi i32 [{rng.choice(values)}, %entry], [%v{23 - k}, %h]" for k in range(2)]
            values += ["%i", "%p0", "%p1"]
        lines.append(random_step(rng, values, f"%v{n}"))
        values.append(f"%v{n}")
    lines.append("%n = add i32 %i, 2; %more = icmp ult i32 %n, 8; br i1 %more, label %h, label %x; x:")
    return kernel(";".join(lines), size=rng.choice([None, (64, 1, 1), (200, 1, 1), (16, 4, 2)]))


def test_no_run_contradicts_a_known_bit():
    known = total = 0
    for seed in range(250):
        rng = random.Random(seed)
        text, wave_size = random_arithmetic(rng), rng.choice([32, 64])
        facts = facts_of(text, *rng.choice([("gfx1100", wave_size), (None,)]))
        mask = rng.choice(random_masks(wave_size, seed))
        trace = run(text, wave_size=wave_size, mask=mask, seed=seed, wave_index=rng.randrange(16)).trace
        names = sorted(trace.seen.keys() - {"%p"})
        for name in rng.sample(names, len(names)):
            bits = facts.get(KnownBitsAnalysis).of(facts.function.values[name[1:]])
            assert all(bits.allows(each) for each in trace.seen[name] - {None}), (seed, name, bits.pattern)
            known += bits.known.bit_count()
            total += bits.width
    assert known > total / 3


@pytest.mark.parametrize("name", [*OPERATORS, *EXTREMES, *PREDICATES])
def test_every_pair_of_three_bit_operands(name):
    every = [KnownBits(3, zeros, ones) for zeros, ones in product(range(8), repeat=2) if not zeros & ones]
    is_comparison = name in PREDICATES
    transfer = partial(compare, name) if is_comparison else (OPERATORS | EXTREMES)[name]
    concrete = integer_function(f"llvm.{name}" if name in EXTREMES else name, 3, 1 if is_comparison else 3)
    for a, b in product(every, repeat=2):
        result = transfer(a, b)
        for x, y in product(filter(a.allows, range(8)), filter(b.allows, range(8))):
            value = concrete(x, y)
            assert value is None or result.allows(value), (a.pattern, b.pattern)


class Recording(Listener):
    def __init__(self):
        self.seen = defaultdict(set)

    def group_started(self, group):
        self.group = group

    def watches(self, instruction):
        return isinstance(instruction.type, IntType)

    def computed(self, instruction, operands, result):
        self.seen[instruction].update(lanes_of(result, self.group.size, self.group.lanes.indices))
        return result


def test_semantics_contradicts_no_known_bit():
    checked = 0
    for seed in range(30):
        rng = random.Random(seed)
        facts, recording = facts_of(random_arithmetic(rng), "gfx1100", rng.choice([32, 64])), Recording()
        launch = guess_launch(facts, integer=rng.getrandbits(rng.choice([5, 30])))
        finish(run_on_machine(Program(facts), launch, [recording]))
        for instruction, values in recording.seen.items():
            bits = facts.get(KnownBitsAnalysis).of(instruction)
            assert all(map(bits.allows, values - {None})), (seed, instruction.text, bits.pattern)
            checked += bits.known.bit_count()
    assert checked > 10_000


def test_a_chain_of_10_000_instructions():
    steps = ["add i32 {}, 64", "xor i32 {}, 128", "mul i32 {}, 3", "select i1 %c, i32 {}, i32 192"]
    chain = "".join(f"%x{n + 1} = {steps[n % 4].format(f'%x{n}')};" for n in range(10_000))
    facts = facts_of(kernel(f"%x0 = shl i32 %u, 6; {chain} %r = and i32 %t, %x10000", size=(256, 1, 1)))
    values = facts.function.values
    assert facts.get(KnownBitsAnalysis).of(values["x10000"]).describe() == "a multiple of 64"
    assert not facts.get(Uniformity).is_divergent(values["r"])


LOW = "%l = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0);"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%r = shl i32 %t, 2", "0 to 4092, a multiple of 4"),
        (LOW + "%r = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %l)", "0 to 63"),
        ("%r = call range(i32 8, 16) i32 @f()", "8 to 15"),
        ("%r = call range(i32 -4, 4) i32 @f()", ""),
        ("%r = call i32 @ranged()", "0 to 3"),
        ("%r = load i32, ptr addrspace(1) %p, !range !1", "0 to 19, bits 0xc clear"),
        ("%r = call i32 @llvm.amdgcn.wavefrontsize()", "always 64"),
        ("%r = icmp ult i32 %t, 1024", "always true"),
        ("%s = shl i32 %u, 4; %r = freeze i32 %s", ""),
        ("%r = or i32 undef, 1", "odd"),
        (
            "br label %h; h:; %r = phi i32 [3, %entry], [%n, %h]; %n = add i32 %r, 8;"
            "br i1 %c, label %h, label %x; x:",
            "3 more than a multiple of 8",
        ),
        ("ret void; dead:; %r = shl i32 %r, 1", ""),
    ],
)
def test_what_is_known(body, expected):
    after = "declare range(i32 0, 4) i32 @ranged()\n!1 = !{i32 0, i32 2, i32 16, i32 20}"
    facts = facts_of(kernel(body, after=after))
    assert facts.get(KnownBitsAnalysis).of(facts.function.values["r"]).describe() == expected


def test_ranges_of_arguments_and_sized_ids():
    facts = facts_of(kernel("", size=(48, 2, 1)).replace("i32 %u", "i32 range(i32 0, 100) %u"))
    assert [facts.get(KnownBitsAnalysis).of(facts.function.values[name]).max for name in "ut"] == [127, 63]
    assert facts.get(KnownBitsAnalysis).of(facts.function.values["p"]) is None


def test_results_are_kept_with_the_function_and_go_with_it():
    facts = facts_of(kernel("%r = shl i32 %t, 2"))
    assert facts.get(KnownBitsAnalysis).of(facts.function.values["r"]) is facts.get(KnownBitsAnalysis).of(
        facts.function.values["r"]
    )
    watched = weakref.ref(facts.function), weakref.ref(facts.get(KnownBitsAnalysis))
    del facts
    gc.collect()
    assert [each() for each in watched] == [None, None]
