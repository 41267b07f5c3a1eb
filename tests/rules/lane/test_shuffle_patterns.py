"""The shuffle table, against the wave model and llc."""

import random

import pytest

from tests.support.engine import findings, fixed
from tests.support.lanes import fixed_alike, function_text
from tests.wave_model import assert_same_lanes, random_masks

RULE = "fixed-shuffle-pattern"
TARGETS = [
    *((cpu, 64) for cpu in ("gfx700", "gfx803", "gfx900", "gfx90a", "gfx950")),
    *((cpu, size) for cpu in ("gfx1030", "gfx1100", "gfx1200") for size in (32, 64)),
    ("gfx1250", 32),
]


def shuffle(index_lines, cpu, size, kind="wave.shuffle", type="i32", name="f"):
    """`index_lines` compute `%index` from `%lane`."""
    call = [f"%r = call {type} @@wave.shuffle({type} %x, i32 %index)"]
    if kind == "ds.bpermute":
        call = ["%address = shl i32 %index, 2", "%r = call i32 @@ds.bpermute(i32 %address, i32 %x)"]
    lane = ["%low = call i32 @@mbcnt.lo(i32 -1, i32 0)", "%lane = call i32 @@mbcnt.hi(i32 -1, i32 %low)"]
    lines = [*lane, *index_lines, *call, f"ret {type} %r"]
    return function_text(f"{type} @{name}({type} %x)", lines, cpu, size)


def steps(*operations):
    """Such as `and 48`, each applied to the result so far."""
    names = ["%lane", *(f"%t{n}" for n in range(len(operations) - 1)), "%index"]
    return [
        f"{names[n + 1]} = {opcode} i32 {names[n]}, {operand}"
        for n, (opcode, operand) in enumerate(map(str.split, operations))
    ]


def in_groups(sources, flip=0):
    """Looks each lane's source up in a table that is packed into a constant."""
    table = sum(source << 4 * place for place, source in enumerate(sources))
    return [
        f"%place = urem i32 %lane, {len(sources)}",
        "%shift = mul i32 %place, 4",
        "%wide = zext i32 %shift to i64",
        f"%entry = lshr i64 {table}, %wide",
        "%cut = trunc i64 %entry to i32",
        "%source = and i32 %cut, 15",
        "%group = sub i32 %lane, %place",
        "%near = add i32 %group, %source",
        f"%index = xor i32 %near, {flip}",
    ]


def rotation(size, amount):
    return [
        f"%sum = add i32 %lane, {amount}",
        f"%place = and i32 %sum, {size - 1}",
        f"%group = and i32 %lane, {-size}",
        "%index = or disjoint i32 %group, %place",
    ]


def random_maps(rng, cpu, size):
    """One of each row of the table that the GPU has, by an independent reading of the generations."""
    generation = int(cpu[3:-2])

    def table(length):
        return [length - 1, 0, *(rng.randrange(length) for _ in range(length - 2))]

    yield in_groups(table(4))
    yield steps(f"xor {rng.choice([7, 15])}")
    yield steps(f"xor {rng.randrange(1, 32)}")
    yield steps("and -16", f"or {rng.randrange(16)}")
    yield steps(f"and {rng.randrange(32) | 33}", f"or {rng.randrange(16) * 2}", f"xor {rng.randrange(32)}")
    if generation >= 8:
        yield rotation(16, rng.randrange(1, 16))
    if generation >= 9:
        yield rotation(32, rng.randrange(1, 32))
    if generation >= 10:
        yield from (in_groups(table(8)), in_groups(table(16)), in_groups(table(16), flip=16))


@pytest.mark.parametrize(("cpu", "size"), TARGETS)
def test_random_maps_keep_every_lane_and_compile(cpu, size, llvm):
    rng = random.Random(f"{cpu} {size}")
    results = []
    for kind in ("wave.shuffle", "ds.bpermute")[: 1 if cpu == "gfx700" else 2]:
        for lines in random_maps(rng, cpu, size):
            type = rng.choice(["i32", "float", "<2 x half>"][: 2 if cpu == "gfx700" else 3])
            before = shuffle(
                lines, cpu, size, kind, type if kind == "wave.shuffle" else "i32", f"f{len(results)}"
            )
            after = fixed_alike(
                before,
                RULE,
                size,
                masks=random_masks(size, len(results))[3:8],
                permute_within_halves=cpu in ("gfx1030", "gfx1100"),
            )
            assert kind not in after
            assert "mbcnt" not in after
            results.append(after)
    if size == 64 and cpu in ("gfx1100", "gfx1200"):
        results.append(fixed_alike(shuffle(steps("xor 32"), cpu, size, type="float"), RULE, size))
    if cpu != "gfx700":
        results.append(
            fixed(shuffle(steps("xor 1"), cpu, size, type="ptr addrspace(3)", name="pointer"), RULE)
        )
    compiled = llvm.llc("".join(results), cpu, size)
    assert compiled.returncode == 0, compiled.stderr
    assert "ds_bpermute" not in compiled.stdout


@pytest.mark.parametrize(
    ("cpu", "size", "lines", "expected"),
    [
        ("gfx1030", 32, steps("and 16"), "(i32 poison, i32 %x, i32 336, i32 15, i32 15, i1 true)"),
        ("gfx1030", 64, steps("and 65520", "or 7"), "i32 %x, i32 343,"),
        ("gfx90a", 64, steps("or 15"), "i32 %x, i32 351,"),
        ("gfx900", 64, steps("and 48", "or 7"), "ds.swizzle(i32 %x, i32 240)"),
        ("gfx803", 64, steps("xor 1"), "i32 %x, i32 177,"),
        ("gfx700", 64, steps("xor 1"), f"ds.swizzle(i32 %x, i32 {0x8000 + 177})"),
        ("gfx803", 64, steps("xor 7"), "i32 %x, i32 321,"),
        ("gfx1030", 32, steps("xor 15"), "i32 %x, i32 320,"),
        ("gfx1030", 32, steps("xor 8"), "i32 %x, i32 296,"),
        ("gfx803", 64, rotation(16, 3), "i32 %x, i32 301,"),
        ("gfx1030", 32, steps("xor 5"), "i32 %x, i32 357,"),
        ("gfx1030", 32, steps("or 7"), "mov.dpp8.i32(i32 %x, i32 16777215)"),
        ("gfx1030", 32, steps("xor 16"), "permlanex16.i32(i32 poison, i32 %x,"),
        ("gfx1030", 64, steps("xor 16"), "i32 1985229328, i32 -19088744, i1 false, i1 false)"),
        ("gfx942", 64, rotation(32, 5), f"ds.swizzle(i32 %x, i32 {0xC000 + 32 * 5})"),
        ("gfx1100", 64, steps("xor 32"), "permlane64.i32(i32 %x)"),
        ("gfx1030", 64, steps("xor 32"), "wave.shuffle"),
        ("gfx803", 64, rotation(32, 5), "wave.shuffle"),
        ("gfx942", 64, in_groups([3, 1, 4, 1, 5, 2, 6, 5]), "wave.shuffle"),
        ("gfx1030", 32, steps("shl 32"), "wave.shuffle"),
    ],
)  # fmt: skip
def test_first_fitting_row_wins(cpu, size, lines, expected):
    assert expected in fixed(shuffle(lines, cpu, size), RULE)


def test_an_index_may_be_clamped_as_hip_does_it():
    lines = [
        "%width = call i32 @@wavefrontsize()",
        "%partner = xor i32 %lane, 2",
        "%outside = icmp sge i32 %partner, %width",
        "%index = select i1 %outside, i32 %lane, i32 %partner",
    ]
    after = fixed_alike(shuffle(lines, "gfx942", 64, "ds.bpermute"), RULE, 64)
    assert after.count("\n  ") == 2


@pytest.mark.parametrize(
    "operations",
    [
        ("sub 63", "sdiv 2", "mul 2", "add 62"),
        ("shl 27", "ashr 27", "srem 32", "add 32", "urem 32", "xor 4"),
        ("udiv 8", "shl 3", "add 2"),
    ],
)
def test_signed_and_unsigned_arithmetic(operations):
    fixed_alike(shuffle(steps(*operations), "gfx1100", 32), RULE, 32)


def test_depth_is_not_limited():
    text = shuffle(steps(*["add 3", "sub 3"] * 1500, "xor 1"), "gfx1100", 32)
    assert fixed(text, RULE).count("\n  ") == 2


def test_bpermute_across_halves_needs_every_lane():
    text = shuffle(steps("xor 32"), "gfx1200", 64, "ds.bpermute")
    [finding] = findings(text, RULE)
    assert not finding.fix.is_safe
    with pytest.raises(AssertionError, match="became"):
        assert_same_lanes(text, fixed(text, RULE), 64)
