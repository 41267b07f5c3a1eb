"""LLVM's InstCombine tests against what opt makes of them, and seeded mutations of those outputs."""

import re
from typing import NamedTuple

from tests.comparing.support import compare_modules
from tests.rules.instcombine.loading import accepted_part
from tests.support.compiling import by_name
from wavelens.amdgpu.processors import PROCESSORS

FOLDER = "llvm-21/Transforms/InstCombine/AMDGPU"

# What a function must hold for one of LLVM 22's known faults to show in it.
_NAN, _INFINITY = r"0x[7F]FF(?!0{13})[0-9A-F]{13}", r"0x[7F]FF0{13}"
KNOWN_FAULTS = {
    "a dmask with gaps": r"image\.store\.[^(]*\([^\n]*?, i32 (2|4|5|6|8|9|10|11|12|13|14), ",
    "fmed3 with a third NaN": rf"fmed3[^(]*\([^\n]*, float {_NAN}\)",
    "fmed3 with a signalling NaN on gfx12": r"fmed3[^(]*\([^\n]*0x[7F]FF(?!0{13})[0-7]",
    "fmed3 with an infinity": rf"fmed3[^(]*\([^\n]*{_INFINITY}",
    "trig.preop gives a NaN": rf"trig\.preop[^(]*\(double (undef|{_NAN})",
    "fmul.legacy and the sign of zero": r"fmul\.legacy",
}
_SWAPS = (
    "add sub mul", "and or xor", "shl lshr ashr", "zext sext", "fadd fsub fmul fdiv", "eq ne", "ult ule ugt",
    "slt sle sgt", "oeq une", "olt ole ogt ult", "ord uno", "true false", "minnum maxnum",
    "minimumnum maximumnum", "sitofp uitofp", "rcp rsq", "sin cos", "ubfe sbfe",
)  # fmt: skip
_WORD = re.compile(r"(?<![\w%@#!-])(?:(?<!\.)-?\d[\w.+-]*(?! x )(?![\w.+-])|[a-z]+(?!\w))|%[\w.]+")


class File(NamedTuple):
    name: str
    before: str
    after: str
    cpu: str

    def compare(self, names=None, after=None, **options):
        """opt has worked for the GPU's default wave size."""
        target = {"mcpu": self.cpu, "wave_size": PROCESSORS[self.cpu].default_wave_size}
        return compare_modules(self.before, after or self.after, names, **target, **options)

    def fault_in(self, name):
        text = by_name(self.before)[name]
        faults = (fault for fault, pattern in KNOWN_FAULTS.items() if re.search(pattern, text))
        return next((each for each in faults if "gfx12" not in each or self.cpu.startswith("gfx12")), None)

    def cut_to(self, name):
        """With no other function, which makes it quick to read again."""
        texts = (_only(name, each) for each in (self.before, self.after))
        return File(self.name, *texts, self.cpu)


def _only(name, module):
    kept = re.sub(r";.*", "", by_name(module)[name])
    rest = re.sub(r"(?ms)^define .*?^}[^\n]*\n", "", module)
    lines = [each for each in rest.splitlines(True) if each.strip() and not each.startswith(";")]
    unused = [
        each for each in lines if each.startswith("declare") and re.search(r"@[\w.]+", each)[0] not in kept
    ]
    return "".join(each for each in lines if each not in unused) + kept


def optimised(name, text, cpu, llvm):
    accepted, _ = accepted_part(text, llvm)
    return File(name, accepted, llvm.opt(accepted, "instcombine<no-verify-fixpoint>", cpu).stdout, cpu)


def mutated(module, rng):
    """The module with one constant, operation or operand of its last function changed. It may be invalid."""
    start = module.index("{\n", module.rindex("define "))
    words = list(_WORD.finditer(module, start))
    values = sorted({*re.findall(r"%[\w.]+", module[module.rindex("define ") :])})
    rng.shuffle(words)
    for word in words:
        is_fixed = module[: word.start()].endswith(("align ", "addrspace(")) or module.startswith(
            " =", word.end()
        )
        if not is_fixed and (choices := [each for each in _others(word[0], values) if each != word[0]]):
            return module[: word.start()] + rng.choice(choices) + module[word.end() :]
    return None


def _others(word, values):
    if word.startswith("%"):
        return values
    if re.fullmatch(r"-?\d+", word):
        return [str(int(word) + step) for step in (1, -1)] + [str(2 * int(word))]
    if word.startswith("0xH"):
        return ["0xH3C00", "0xH0000", "0xHC000"]
    if word[0] in "-0123456789":
        return ["1.0", "0.0", "-0.0", "-2.0", "0x7FF0000000000000"]
    return next((each.split() for each in _SWAPS if word in each.split()), [])
