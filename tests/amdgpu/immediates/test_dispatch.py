import pytest

from wavelens.amdgpu.immediates import IS_FPCLASS, decode
from wavelens.amdgpu.processors import PROCESSORS


@pytest.mark.parametrize(
    ("base", "index", "value", "cpu", "label"),
    [
        ("s.waitcnt", 0, 49279, "gfx900", "lgkmcnt(0)"),
        ("s.waitcnt", 0, 49279, "gfx1100", "vmcnt(48) lgkmcnt(7)"),
        ("s.waitcnt", 0, -16257, "gfx900", "lgkmcnt(0)"),
        ("update.dpp", 2, 322, "gfx1100", "row_bcast:15"),
        ("update.dpp", 2, 337, None, "row_share:1"),
        ("update.dpp", 3, 10, None, "rows 1,3"),
        ("update.dpp", 4, 1, None, "bank 0"),
        ("permlanex16", 3, -19088744, None, "[8,9,10,11,12,13,14,15]"),
        ("raw.ptr.buffer.load", 3, -2147483639, "gfx900", "glc swz volatile"),
        ("s.buffer.load", 2, 1, "gfx942", "glc"),
        ("global.load.lds", 4, 17, "gfx942", "sc0 sc1"),
        ("raw.atomic.buffer.load", 3, 1, "gfx1200", "TH_LOAD_NT"),
        ("image.store.2d", 1, 5, None, "xz"),
        ("mfma.scale.f32.16x16x128.f8f6f4", 4, 4, None, "fp4"),
        ("sched.barrier", 0, 0, None, "none"),
        ("sched.barrier", 0, 6, None, "VALU|SALU"),
        ("make.buffer.rsrc", 3, 0x27000, "gfx942", "data format 4"),
        ("make.buffer.rsrc", 3, 0x20000, "gfx1100", "format 32, range check: structured"),
        ("make.buffer.rsrc", 3, 0x31014000, "gfx1030", "format 20, range check: raw"),
        (IS_FPCLASS, 1, 516, None, "inf"),
    ],
)
def test_labels(base, index, value, cpu, label):
    decoded = decode(base, index, value, PROCESSORS.get(cpu))
    assert decoded.label == label
    assert decoded.detail.endswith(".")


@pytest.mark.parametrize(
    ("base", "index", "value"),
    [
        ("s.waitcnt", 0, 49279),
        ("s.sendmsg", 0, 3),
        ("raw.buffer.load", 3, 1),
        ("ds.swizzle", 1, 0xC020),
        ("s.getreg", 0, 63489),
    ],
)
def test_silent_where_the_processor_matters_and_is_unknown(base, index, value):
    assert decode(base, index, value, PROCESSORS["gfx900"])
    assert decode(base, index, value, None) is None


@pytest.mark.parametrize(
    ("base", "index", "value"),
    [
        ("raw.buffer.load", 3, 0),
        ("raw.buffer.load", 1, 1),
        ("raw.buffer.load", 9, 1),
        ("update.dpp", 3, 15),
        ("update.dpp", 2, -1),
        ("mbcnt.lo", 0, -1),
        ("no.such.name", 0, 1),
        (IS_FPCLASS, 0, 3),
    ],
)
def test_silent_where_there_is_nothing_to_say(base, index, value):
    assert decode(base, index, value, PROCESSORS["gfx900"]) is None


def test_the_argument_count_picks_the_form():
    gfx1250 = PROCESSORS["gfx1250"]
    assert decode("tensor.load.to.lds", 4, 1, gfx1250, 5).label == "TH_LOAD_NT"
    assert decode("tensor.load.to.lds", 5, 1, gfx1250, 6).label == "TH_LOAD_NT"
    assert decode("tensor.load.to.lds", 4, 1, gfx1250, 6) is None
    assert decode("tensor.load.to.lds", 4, 1, gfx1250, 7) is None


@pytest.mark.parametrize(
    ("base", "index", "value", "cpu", "detail"),
    [
        ("raw.buffer.load", 3, 1, "gfx1100", "On gfx1100, coherent across the device."),
        ("raw.buffer.load", 3, 17, "gfx942", "On gfx942, coherent across the system."),
        ("raw.buffer.load", 3, 16, "gfx942", "On gfx942, coherent across the device."),
        ("raw.buffer.atomic.add", 4, 16, "gfx942", "On gfx942, coherent across the system."),
        ("raw.buffer.load", 3, 17, "gfx1201", "On gfx1201, non-temporal; coherent across the device."),
        ("s.waitcnt", 0, 64519, "gfx1201", "the operand is ignored, and the wave waits until it is idle."),
        ("permlane16", 2, 0x76543210, "gfx1100", "6 and 7 of their own row."),
        ("permlanex16", 2, 0x76543210, "gfx1100", "6 and 7 of the other row of the same 32 lanes."),
    ],
)
def test_the_sentence_says_what_happens_and_does_not_repeat_the_label(base, index, value, cpu, detail):
    decoded = decode(base, index, value, PROCESSORS[cpu])
    assert decoded.detail.endswith(detail)
    assert decoded.label not in decoded.detail
