import re
from itertools import product

from tests.support.engine import fixed

MFMA = "{a}, {b}, {c}, i32 {a_format}, i32 {b_format}, i32 0, i32 1, i32 0, i32 1"
WMMA = "i32 {a_format}, {a}, i32 {b_format}, {b}, i16 0, {c}"
SCALES = ", i32 0, i32 0, {0} 1, i32 0, i32 0, {0} 1, i1 false, i1 false"
FORMS = [
    ("mfma.scale.f32.16x16x128", 8, "<4 x float>", MFMA),
    ("mfma.scale.f32.32x32x64", 8, "<16 x float>", MFMA),
    ("wmma.f32.16x16x128", 16, "<8 x float>", WMMA),
    ("wmma.scale.f32.16x16x128", 16, "<8 x float>", WMMA + SCALES.format("i32")),
    ("wmma.scale16.f32.16x16x128", 16, "<8 x float>", WMMA + SCALES.format("i64")),
]


def function(form, a_format, b_format):
    name, count, result, template = form
    a, b, c = f"<{count} x i32> %a", f"<{count} x i32> %b", f"{result} %c"
    arguments = template.format(a=a, b=b, c=c, a_format=a_format, b_format=b_format)
    return f"""define {result} @{name}.{a_format}{b_format}({a}, {b}, {c}) {{
  %d = call {result} @llvm.amdgcn.{name}.f8f6f4({arguments})
  ret {result} %d
}}
"""


def test_every_pair_of_formats_is_cut_as_in_llvm(llvm):
    def cuts(text, passes):
        return re.findall(r"shufflevector .*|@llvm[\w.]+(?=\(.*%)", llvm.opt(text, passes).stdout)

    before = "".join(function(*each) for each in product(FORMS, range(5), range(5)))
    expected = cuts(before, "instcombine")
    assert len(expected) > len(FORMS) * 25
    assert cuts(fixed(before, "matrix-operand-width"), "verify") == expected
