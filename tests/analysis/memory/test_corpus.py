"""The model on real kernels: addresses against the wave model, and widths against llc."""

import json
import re
from collections import Counter
from functools import cache

import pytest

from tests.analysis.memory.kernels import RULES
from tests.support.engine import analyzer_of
from tests.wave_model import run
from wavelens.analysis.lanes import layout_of
from wavelens.analysis.memory.costs import Costs
from wavelens.analysis.memory.reasons import offsets_of
from wavelens.cli.main import main

pytestmark = pytest.mark.xdist_group("memory-corpus")

NAME = r"%[-\w.$]+"
CONSTANT_ADDRESS = re.compile(r"getelementptr[ a-z]* \((i8, [^@]*@\w+, i32 (\d+))\)")
# llc takes minutes over the one file that is longer.
MOST_LINES_COMPILED = 20_000
LDS_INSTRUCTION = re.compile(
    r"^\s*ds_(read|load|write|store)(2|_2addr)?(?:st64|_stride64)?_(?:tr\d+_)?[bui](\d+)", re.MULTILINE
)


def cpu_of(path):
    return re.findall(r"gfx\w+", str(path))[-1]


@cache
def analysed(path):
    analyzer = analyzer_of(path.read_text(), RULES, mcpu=cpu_of(path))
    functions = [each for segment in analyzer.document.segments for each in analyzer.facts_in(segment)]
    return analyzer.results(), [(costed, facts) for facts in functions for costed in facts.get(Costs).all]


def triton_files(corpus):
    return corpus.triton() + sorted(corpus.root.glob("triton-cache/*/*.llir"))


def in_lds(path):
    return [(costed, facts) for costed, facts in analysed(path)[1] if costed.access.operation.space == "lds"]


def address_slice(text, pointers):
    """A function that only computes these values, with each phi replaced by its first input from above."""
    header = re.search(r"^define .*", text, re.MULTILINE)
    block = f"%{header[0].count('%')}"
    definitions, above = {}, set()
    for line in text[header.end() : text.index("\n}", header.end())].split("\n"):
        if label := re.match(r"([-\w.$]+):", line):
            above.add(block)
            block = f"%{label[1]}"
        elif found := re.match(rf"\s*({NAME}) = (.*?)(, !\w+ !\d+)*$", line):
            name, operation = found[1], found[2]
            if phi := re.match(r"phi (.*?) \[ (.*) \]$", operation):
                inputs = (each.rsplit(", ", 1) for each in phi[2].split(" ], [ "))
                value = next((value for value, source in inputs if source in above), "poison")
                operation = f"select i1 true, {phi[1]} {value}, {phi[1]} {value}"
            # The model reads no constant expressions, so each becomes an instruction.
            for constant in CONSTANT_ADDRESS.finditer(operation):
                definitions.setdefault(f"%at.{constant[2]}", f"getelementptr {constant[1]}")
                operation = operation.replace(constant[0], f"%at.{constant[2]}")
            # Triton sends the lanes that a mask turns off to this address.
            definitions[name] = operation.replace("inttoptr (i32 2147483647 to ptr addrspace(3))", "poison")
    needed, lines = set(pointers), []
    for name, operation in reversed(definitions.items()):
        if name in needed:
            needed.update(re.findall(NAME, operation))
            lines.append(f"{name} = {operation}")
    body = "\n".join(reversed(lines))
    return (
        f"@global_smem = external addrspace(3) global [0 x i8]\n{header[0]}\nslice:\n{body}\nret void\n}}\n"
    )


def test_lds_offsets_in_triton_kernels_are_those_of_the_wave_model(corpus):
    counts = Counter()
    for path in triton_files(corpus):
        claims = {}
        for costed, facts in in_lds(path):
            access, offsets = costed.access, offsets_of(costed)
            counts["accesses"] += 1
            counts["resolved"] += offsets is not None
            pointer = access.instruction.local_operand(access.operation.base)
            if offsets is not None and pointer and not access.operation.lane_step:
                claims.setdefault(pointer.text, []).append(offsets)
                layout = facts.get(layout_of)
        if claims:
            seen = {}
            text = address_slice(path.read_text(), claims)
            options = {
                "shape": (layout.items, 1, 1),
                "observe": lambda _, *pair, into=seen: into.update([pair]),
            }
            run(text, wave_size=layout.wave_size, **options)
        for name, offsets in ((name, each) for name, listed in claims.items() for each in listed):
            pairs = ((seen[name][lane], each) for lane, each in enumerate(offsets))
            bases = {address - each for address, each in pairs if None not in (address, each)}
            assert len(bases) <= 1, (path, name)
            counts["compared"] += len(bases)
    print(counts)
    assert counts["resolved"] >= 0.97 * counts["accesses"]
    assert counts["compared"] >= 0.9 * counts["accesses"]


def test_machine_widths_are_those_of_llc(corpus, llvm):
    """For each width, llc's instructions must move as many bytes as the accesses predicted to have it."""
    agreeing = total = 0
    for path in triton_files(corpus) + corpus.files("clang-22"):
        text = path.read_text()
        accesses = [each for each, _ in in_lds(path) if each.access.operation.kind != "atomic"]
        accesses = [each for each in accesses if each.access.operation.form != "copy"]
        if (
            not accesses
            or text.count("\n") > MOST_LINES_COMPILED
            or (built := llvm.llc(text, cpu_of(path))).returncode
        ):
            continue
        emitted, predicted, members = Counter(), Counter(), Counter()
        for verb, is_paired, bits in LDS_INSTRUCTION.findall(built.stdout):
            emitted["load" if verb in ("read", "load") else "store", int(bits) // 8] += int(
                bits
            ) // 8 << bool(is_paired)
        for each in accesses:
            key = each.access.operation.kind, each.machine.pieces[0].size
            predicted[key] += min(
                each.access.size, sum(piece.size * piece.halves for piece in each.machine.pieces)
            )
            members[key] += 1
        right = sum(count * min(1, emitted[key] / predicted[key]) for key, count in members.items())
        if right < len(accesses):
            print(path.name, dict(predicted), dict(emitted))
        agreeing, total = agreeing + right, total + len(accesses)
    print(f"{agreeing:.0f} of {total}")
    assert total > 1000
    assert agreeing >= 0.95 * total


def test_no_file_is_flooded(corpus):
    for path in triton_files(corpus) + corpus.files("clang-22"):
        assert len(analysed(path)[0]) <= 10, path


def test_planted_costs_are_found_and_their_twins_are_not(corpus):
    for path in corpus.files("hip-costs"):
        found = {(each.function, each.rule.name) for each in analysed(path)[0]}
        assert found == {("transpose_nopad", "lds-bank-conflict"), ("copy_strided", "uncoalesced-access")}


@pytest.mark.parametrize(("folder", "is_narrow"), [("matmul_unaligned", True), ("matmul_good", False)])
def test_narrow_accesses_in_triton(corpus, folder, is_narrow):
    results, _ = analysed(corpus.root / "triton-cache" / f"{folder}.gfx942" / "matmul.llir")
    assert any(each.rule.name == "narrow-accesses" for each in results) == is_narrow


def test_kernels_of_public_libraries_get_only_remarks_in_their_authors_words(corpus, capfd):
    builds = (
        "fla_delta_h.gfx942",
        "fg_conv2d.gfx1201",
        "fg_scan.gfx942",
        "lg_rope.gfx942",
        "lg_ce_v50257.gfx950",
    )
    folders = [str(corpus.root / "triton-real" / each) for each in builds]
    main(["check", "--format=json", "--no-cache", f"--select={','.join(RULES)}", *folders])
    found = json.loads(capfd.readouterr().out)
    assert not [each["message"] for each in found if re.search(r"%\d", each["message"])]
    assert Counter((each["function"].split("_")[0], each["rule"]) for each in found) == {
        ("chunk", "uncoalesced-access"): 1,
        ("conv2d", "uncoalesced-access"): 1,
        ("scan", "narrow-accesses"): 2,
        ("liger", "narrow-accesses"): 4,
    }
