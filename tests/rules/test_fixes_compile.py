"""llc compiles the result of a safe fix no worse than the input: it fails no more, and builds no new loop."""

import re
from collections import Counter
from functools import cache
from itertools import combinations, product

import pytest

from tests.rules.surroundings import SURROUNDINGS, excerpt_of
from tests.rules.test_promises import fixable_samples, is_for_llvm_22
from tests.support.compiling import by_name, compile_each
from tests.support.engine import findings, fixed
from tests.support.ir import functions_of
from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import lookup
from wavelens.amdgpu.processors import find_processor
from wavelens.rules.registry import all_rules

FAMILIES = ("image", "lane", "math", "matrix", "memory", "misc", "tensor", "wave")
RULES = [name for name, rule in all_rules().items() if rule.family in FAMILIES]
GENERATIONS = ("gfx900", "gfx1100", "gfx1200")
# These take only the calls that none of the three has.
SPECIALISTS = ("gfx950", "gfx1250")
# Their fixes are never safe, or are for text that LLVM 22 does not read.
NEVER_COMPILED = {
    "absent-implicit-arguments",
    "image-d16-pkrtz",
    "reserved-tensor-group",
    "unsupported-tensor-form",
}


def regressions(llvm, functions, rules, cpu, rest=""):
    """What the safe fixes make worse, and the names of the functions that they change and llc compiles."""
    module = "".join(functions.values()) + rest
    assert llvm.complaint(module) is None
    after = by_name(fixed(module, rules, unsafe=False, mcpu=cpu))
    changed = {name: text for name, text in after.items() if text != functions[name]}
    new = compile_each(llvm, changed, cpu, rest)
    # Only a result that fails or loops can be worse than its input.
    old = compile_each(llvm, {name: functions[name] for name in new if any(new[name])}, cpu, rest)
    worse = [
        f"{cpu}: {new[name]}\n{functions[name]}{changed[name]}"
        for name, was in old.items()
        if not was.error and (new[name].error or new[name].waterfall_loops > was.waterfall_loops)
    ]
    return worse, [name for name in new if not new[name].error]


@cache
def excerpts():
    """(rule, excerpt) for every finding in the fixtures and pages, and the rest of their one module."""
    found, rest = [], {}
    for number, (rule, text) in enumerate(each.values for each in fixable_samples()):
        if rule not in RULES or not is_for_llvm_22(text):
            continue
        text = re.sub(r"([!#])(\d+)", rf"\g<1>{number + 1}00\2", text)
        rest |= {each[1] or each[0]: each[0] for each in re.finditer(r"(?m)^declare .*?@(\w+)\(.*\n", text)}
        rest |= {line: line for line in re.findall(r"(?m)^(?:[!@%]|attributes).*\n", text)}
        lines = {result.span.line for result in findings(text, rule)}
        calls = (call for function in functions_of(text) for call in function.calls)
        found += [
            (rule, excerpt_of(call))
            for call in calls
            if call.function.scope.segment.start + call.line in lines
        ]
    return found, "".join(rest.values())


def gpus_for(excerpt):
    intrinsics = [lookup(name) for name in map(intrinsic_of, excerpt.instructions) if name]
    usual, special = (
        [
            cpu
            for cpu in cpus
            if all(each.is_available_on(find_processor(cpu)) is not False for each in intrinsics)
        ]
        for cpus in (GENERATIONS, SPECIALISTS)
    )
    return usual or special


@pytest.mark.parametrize("surround", SURROUNDINGS, ids=lambda each: each.__name__)
def test_each_fixture(surround, llvm):
    found, rest = excerpts()
    worse, compiled = [], Counter()
    texts = {f"f{number}": (rule, each, surround(each)) for number, (rule, each) in enumerate(found)}
    for cpu in (*GENERATIONS, *SPECIALISTS):
        functions = {
            name: text.replace("@NAME", f"@{name}")
            for name, (_, excerpt, text) in texts.items()
            if text and cpu in gpus_for(excerpt)
        }
        faults, names = regressions(llvm, functions, RULES, cpu, rest)
        worse += faults
        compiled.update(texts[name][0] for name in names)
    assert not worse, "\n".join(worse)
    assert compiled.total() > 100
    if surround is SURROUNDINGS[0]:
        assert set(RULES) - set(compiled) <= NEVER_COMPILED


IMAGE = "i32 %s, <8 x i32> %image, i32 0, i32 0"
LOADS = {
    "raw.buffer.load": "<4 x i32> %buffer, i32 %s, i32 0, i32 0",
    "raw.buffer.load.format": "<4 x i32> %buffer, i32 %s, i32 0, i32 0",
    "struct.tbuffer.load": "<4 x i32> %buffer, i32 %s, i32 %s, i32 0, i32 22, i32 0",
    "s.buffer.load": "<4 x i32> %buffer, i32 16, i32 0",
    "image.load.1d": f"i32 15, {IMAGE}",
    "image.load.2d": f"i32 {0x65}, i32 %s, {IMAGE}",
    "readfirstlane": "{} %data",
}
STORES = {
    "raw.buffer.store.format": "<4 x i32> %buffer, i32 %s, i32 0, i32 0",
    "raw.tbuffer.store": "<4 x i32> %buffer, i32 %s, i32 0, i32 22, i32 0",
    "image.store.1d": f"i32 15, {IMAGE}",
}
# llc takes each of these elements in the intrinsics named, at a length of four.
ELEMENTS = {
    "i16": ("raw.buffer.load", "raw.buffer.load.format", "readfirstlane"),
    "half": {*LOADS, *STORES} - {"s.buffer.load"},
    "bfloat": ("raw.buffer.load", "readfirstlane", "image.store.1d"),
    "float": (*LOADS, *STORES),
}


def narrowable_accesses():
    """For each type of element: loads of which one run is used, and stores that end in poison."""
    for element, intrinsics in ELEMENTS.items():
        vector = f"<4 x {element}>"
        for (name, arguments), (first, end) in product(LOADS.items(), combinations(range(5), 2)):
            if first < 2 and name in intrinsics:
                lines = [f"%v = call {vector} @llvm.amdgcn.{name}({arguments.format(vector)})"]
                for at in range(first, end):
                    lines.append(f"%e{at} = extractelement {vector} %v, i32 {at}")
                    lines.append(f"store volatile {element} %e{at}, ptr addrspace(1) null")
                yield vector, lines
        for (name, arguments), count in product(STORES.items(), range(1, 4)):
            if name not in intrinsics:
                continue
            mask = ", ".join(f"i32 {at if at < count else 'poison'}" for at in range(4))
            shuffle = f"%v = shufflevector {vector} %data, {vector} poison, <4 x i32> <{mask}>"
            yield vector, [shuffle, f"call void @llvm.amdgcn.{name}({vector} %v, {arguments})"]


@pytest.mark.parametrize("cpu", GENERATIONS)
def test_narrowed_types(cpu, llvm):
    parameters = "<4 x i32> inreg %buffer, <8 x i32> inreg %image, i32 %s"
    functions = {
        f"f{number}": f"define amdgpu_ps void @f{number}({parameters}, {vector} %data) {{\n"
        + "".join(f"  {line}\n" for line in lines)
        + "  ret void\n}\n"
        for number, (vector, lines) in enumerate(narrowable_accesses())
    }
    worse, compiled = regressions(llvm, functions, RULES, cpu)
    assert not worse, "\n".join(worse)
    assert len(compiled) > len(functions) / 2
