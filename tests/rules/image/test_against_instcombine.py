"""Every image intrinsic, with operands that invite a fold, must end up as instcombine leaves it."""

import re
from random import Random

import pytest

from tests.support.engine import fixed
from wavelens.amdgpu.catalogue import lookup
from wavelens.amdgpu.intrinsics import base_names
from wavelens.rules.registry import all_rules

NOT_IN_LLVM_22 = ("image-zero-slice", "image-d16-pkrtz")
RULES = [name for name, rule in all_rules().items() if rule.family == "image" and name not in NOT_IN_LLVM_22]
PARAMETERS = "<8 x i32> %image, <4 x i32> %sampler, ptr %out, half %h, i16 %n, float %f, i32 %i"
FIXED_ARGUMENTS = {
    "rsrc": "<8 x i32> %image",
    "sampler": "<4 x i32> %sampler",
    "unorm": "i1 false",
    "texfailctrl": "i32 0",
    "cachepolicy": "i32 0",
    "zcompare": "float %f",
}
USES = [
    "%r = extractelement <4 x float> %v, i32 1\n  store float %r, ptr %out",
    "%r = fptrunc <4 x float> %v to <4 x half>\n  store <4 x half> %r, ptr %out",
    "%b = extractelement <4 x float> %v, i32 2\n  %r = fptrunc float %b to half\n  store half %r, ptr %out",
    "store <4 x float> %v, ptr %out",
]


def random_argument(random, base, name):
    if name in FIXED_ARGUMENTS:
        return FIXED_ARGUMENTS[name]
    if name == "dmask":
        return "i32 1" if re.search("gather4|msaa.load", base) else "i32 15"
    is_float = name != "offset" and re.search("sample|gather4|getlod", base)
    narrow, wide = (["%e", "0.0", "-2.0"], ["%f", "2049.0"]) if is_float else (["%z", "0"], ["%i", "65536"])
    return f"{'float' if is_float else 'i32'} {random.choice(wide if random.random() < 0.15 else narrow)}"


def random_function(random, base):
    arguments = ", ".join(
        random_argument(random, base, each.name) for each in lookup(base).signature().parameters
    )
    return f"""define void @{base}({PARAMETERS}) {{
  %e = fpext half %h to float
  %z = zext i16 %n to i32
  %v = call <4 x float> @llvm.amdgcn.{base}({arguments})
  {random.choice(USES)}
  ret void
}}
"""


def calls_in(process):
    assert process.returncode == 0, process.stderr
    return re.findall(r"call [^@]*(@llvm.amdgcn.*\))", process.stdout)


@pytest.mark.parametrize("cpu", ["gfx700", "gfx900", "gfx1030"])
def test_image_calls_end_up_as_in_llvm(cpu, llvm):
    random = Random(cpu)
    reads = re.compile(r"image\.(sample|gather4|load|msaa|get)(?!.*nortn)")
    bases = [base for base in base_names() if reads.match(base) and lookup(base).exists_in(22)]
    before = "".join(random_function(random, base) for base in bases)
    expected = calls_in(llvm.opt(before, "instcombine<no-verify-fixpoint>", cpu))
    assert len(expected) == len(bases) > 300
    assert calls_in(llvm.opt(fixed(before, RULES, mcpu=cpu), "verify", cpu)) == expected
