"""With the real llc."""

import json
import re
from pathlib import Path

import pytest

from tests.support.engine import analyzer_of
from wavelens.engine.steps import finish
from wavelens.ide.compiled.figures import comparison_diff, comparison_text
from wavelens.rules.page import page_of
from wavelens.rules.registry import all_rules
from wavelens.toolchain.comparison import compare_fix
from wavelens.toolchain.compiling import compile_document
from wavelens.toolchain.errors import ToolchainError

KERNEL = """define amdgpu_kernel void @"a kernel"(ptr addrspace(1) %p) { ; {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr float, ptr addrspace(1) %p, i32 %id
  %x = load float, ptr addrspace(1) %q, !nontemporal !7 ; a comment
  %y = call float @llvm.amdgcn.sqrt.f32(
         float %x)
  store float %y, ptr addrspace(1) %q
  ret void
}
!7 = !{i32 1}
"""


def build_of(text, llc, mcpu="gfx942", **settings):
    return finish(compile_document(analyzer_of(text, mcpu=mcpu, **settings), llc))


def instructions_in(assembly):
    code = assembly.partition(".amdgpu_metadata")[0]
    return [" ".join(each.split()) for each in re.findall(r"^\t([a-z][^;\n]*)", code, re.MULTILINE)]


def lines_by_opcode(build):
    return {each.text.split()[0]: each.lines for code in build.functions for each in code.instructions}


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"], ids=repr)
def test_each_instruction_has_its_line(llc, llvm, end):
    build = build_of(KERNEL.replace("\n", end), llc)
    [code] = build.functions
    assert [each.text for each in code.instructions] == instructions_in(llvm.llc(KERNEL, "gfx942").stdout)
    lines = lines_by_opcode(build)
    opcodes = ("global_load_dword", "v_sqrt_f32_e32", "global_store_dword", "s_endpgm")
    assert [lines[each] for each in opcodes] == [(3,), (4,), (6,), (7,)]
    assert (code.name, code.header.line) == ('"a kernel"', 0)


def test_each_part_of_a_split_file_is_compiled_by_itself(llc):
    build = build_of(f";--- a.ll\n{KERNEL};--- notes.txt\nnot IR\n;--- b.ll\n{KERNEL}", llc)
    assert [code.instructions[-1].lines for code in build.functions] == [(8,), (21,)]


def test_the_chosen_wave_size_reaches_llc(llc):
    text = "define i32 @f() {\n  %n = call i32 @llvm.amdgcn.wavefrontsize()\n  ret i32 %n\n}\n"
    for size in (32, 64):
        [code] = build_of(text, llc, "gfx1100", wave_size=size).functions
        assert f"v_mov_b32_e32 v0, {size}" in [each.text for each in code.instructions]


def test_a_newer_triple_is_spelled_as_this_llc_knows_it(llc):
    assert build_of(f'target triple = "amdgpu9.42-amd-amdhsa"\n{KERNEL}', llc, None).functions


@pytest.mark.parametrize(
    ("text", "mcpu", "message"),
    [
        (KERNEL, None, "names no GPU; choose one with --mcpu"),
        (KERNEL, "gfx1310", "too old for gfx1310; name the llc to use with --llc"),
        (f"; *** IR Dump After X ***\n{KERNEL}", "gfx942", "a dump of passes cannot be compiled"),
    ],
    ids=range(3),
)
def test_what_cannot_be_compiled_says_what_to_do(llc, text, mcpu, message):
    with pytest.raises(ToolchainError, match=message):
        build_of(text, llc, mcpu)


@pytest.mark.parametrize("name", ["compiler-error", "register-spill"])
def test_the_example_on_the_rules_page_runs(llc, name):
    page = page_of(all_rules()[name])
    assert all((page.summary, page.explanation, page.gpus, page.exceptions))
    analyzer = analyzer_of(page.before)
    [result] = finish(compile_document(analyzer, llc)).results(analyzer)
    assert result.rule.name == name
    assert re.search("atomicrmw|volatile", page.before.split("\n")[result.span.line])


def test_saving_a_callers_registers_is_no_spill(llc):
    text = 'define void @f() {\n  call void asm sideeffect "", "~{v40},~{v41}"()\n  ret void\n}\n'
    build = build_of(text, llc, "gfx1030")
    assert any(each.spilled_bytes for each in build.functions[0].instructions)
    assert build.spills == ()


def test_each_spill_in_a_clause_is_counted(llc):
    text = page_of(all_rules()["register-spill"]).before
    [code] = build_of(text, llc, "gfx1100").functions
    moves = [each.text for each in code.instructions if each.spilled_bytes or each.reloaded_bytes]
    assert moves == [each.text for each in code.instructions if each.text.startswith("scratch_")] != []


def around(culprit, top=""):
    """The culprit among sound instructions, in the second of three functions."""
    filler = "".join(f"  store volatile i32 {number}, ptr addrspace(1) %p\n" for number in range(9))
    sound = f"(ptr addrspace(1) %p) {{\n{filler}  ret void\n}}\n"
    return f"""{top}
define void @first{sound}define amdgpu_kernel void @second(ptr addrspace(1) %p, double %d, i32 %n) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %1 = icmp ult i32 %id, %n
  br i1 %1, label %then, label %join
then:
{filler}{culprit}
{filler}  br label %join
join:
  %merged = phi i32 [ %id, %then ], [ 0, %0 ]
  store i32 %merged, ptr addrspace(1) %p
  ret void
}}
define void @third{sound}"""


KEEP = "\n  store double %r, ptr addrspace(1) %p"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (around("  %r = call double @llvm.log.f64(double %d) ; HERE" + KEEP), "flog"),
        (around('  call void asm sideeffect "v_nonsense v0", ""() ; HERE'), "invalid instruction"),
        (around('  fence syncscope("cta") acquire ; HERE'), "synchronization scope"),
        (around("  %r = fadd double %d, %late ; HERE\n  %late = fneg double %d" + KEEP), "dominate"),
        (around("  %r = phi i32 [ 0, %0 ] ; HERE"), "PHI nodes not grouped"),
        (around("  %r = fadd double %n, 1.0 ; HERE"), "defined with type"),
        (around("  call void @llvm.amdgcn.s.sleep(i32 %n) ; HERE"), "immarg"),
        (around("  call void @llvm.amdgcn.s.wait.event.export.ready() ; HERE"), "crashed"),
        (
            around(
                "  call void @llvm.amdgcn.from.the.future() ; HERE",
                "declare void @llvm.amdgcn.from.the.future()",
            ),
            "too old",
        ),
        (
            around(
                "  store volatile i8 0, ptr addrspace(3) @big ; HERE",
                "@big = addrspace(3) global [70000 x i8] poison",
            ),
            "local memory",
        ),
        (
            around("", "@g = addrspace(3) global i8 1 ; HERE").replace(
                "i32 8, ptr addrspace(1) %p", "i8 8, ptr addrspace(3) @g"
            ),
            "initializer",
        ),
        (around("", "define amdgpu_kernel i32 @k() { ; HERE\n  ret i32 0\n}"), "void return"),
    ],
    ids=lambda each: each if len(each) < 30 else "",
)
def test_an_error_is_put_on_the_line_at_fault(llc, text, reason):
    [rejection] = build_of(text, llc).rejections
    assert "; HERE" in text.split("\n")[rejection.span.line]
    assert reason in rejection.reason + rejection.advice


def test_a_function_named_in_the_reason_gets_the_error(llc):
    text = 'define void @a() "target-features"="+xnack" {\n  ret void\n}\n'
    [rejection] = build_of(text + text.replace("@a", "@b").replace("+", "-"), llc).rejections
    assert (rejection.span.line, "'b'" in rejection.reason) == (3, True)


def test_the_run_lines_selector_is_used(llc, cases):
    text = (cases.root / "lit/compile-ignores-global-isel.ll").read_text()
    build = build_of(text, llc, None)
    assert (build.rejections, build.functions[0].waterfall_loops) == ((), 1)
    assert build_of(text.replace("llc -global-isel", "llc"), llc, None).rejections


@pytest.mark.parametrize(
    ("flags", "opcode"),
    [
        ("-mattr=+dl-insts", "v_xnor_b32"),
        ("-O0", "s_not_b32|v_not_b32"),
        ("-amdgpu-snop-padding=3", "s_nop 2"),
    ],
)
def test_the_run_lines_flags_shape_the_code(llc, flags, opcode):
    body = "define i32 @f(i32 %a, i32 %b) {\n  %x = xor i32 %a, %b\n  %n = xor i32 %x, -1\n  ret i32 %n\n}\n"
    plain, flagged = (
        "\n".join(
            each.text
            for each in build_of(f"; RUN: llc -mcpu=gfx900 {given}\n{body}", llc, None)
            .functions[0]
            .instructions
        )
        for given in ("", flags)
    )
    assert flagged != plain
    assert re.search(opcode, flagged)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("@a = global i32 0\n@b = global i32 @a\n", 1),
        ('module asm "no_such_opcode"\n', 0),
        ("@a = global i32 0\n", None),
    ],
    ids=range(3),
)
def test_a_module_with_no_function_is_compiled(llc, text, line):
    assert [each.span.line for each in build_of(text, llc).rejections] == ([] if line is None else [line])


@pytest.mark.parametrize("name", [r'"a\22b"', r'"a\5Cb"', '"a b"', '"it\'s"', '"12"', '"é:"'])
def test_a_kernel_with_any_name_has_its_code_and_figures(llc, name):
    [code] = build_of(f"define amdgpu_kernel void @{name}() {{\n  ret void\n}}\n", llc).functions
    assert (code.name, code.instructions[-1].text, code.resources.spilled_sgprs) == (name, "s_endpgm", 0)
    assert code.header


@pytest.mark.parametrize(
    "statement",
    [
        r'module asm ".include \22FILE\22"',
        r'module asm "\2EINCLUDE \22FILE\22"',
        'module asm ; a comment\n".incbin \\22FILE\\22"',
        r'module asm ".irp x,inc\0A.\5Cx\5C()lude \22FILE\22\0A.endr"',
        'define void @f() {\n  call void asm sideeffect ".incl$(ude$) \\22FILE\\22", ""()\n  ret void\n}',
    ],
    ids=range(5),
)
def test_assembly_that_reads_another_file_is_not_compiled(wavelens, llc, statement):
    Path("notes.txt").write_text("private words\n")
    Path("a.ll").write_text(statement.replace("FILE", str(Path("notes.txt").absolute())) + "\n")
    for command in (["check", "--compile"], ["isa"]):
        ran = wavelens(*command, "a.ll", "--mcpu=gfx942")
        assert (ran.status, "could read another file" in ran.err) == (2, True)
        assert "private" not in ran.out + ran.err


def test_an_excerpt_is_not_blamed_on_the_version_of_llc(llc):
    [rejection] = build_of("define void @f() #0 !dbg !4 {\n  ret void, !dbg !5\n}\n", llc).rejections
    assert "compile the whole module" in rejection.advice


def test_bad_inline_assembly_does_not_hide_the_code(llc):
    build = build_of('define void @f() {\n  call void asm sideeffect "v_no", ""()\n  ret void\n}\n', llc)
    assert ([each.span.line for each in build.rejections], lines_by_opcode(build)["v_no"]) == ([1], (1,))


def test_every_rejected_case_gets_its_error_on_the_line_at_fault(wavelens, cases, llc):
    for case in cases.folder("rejected"):
        flags = ("--compile", "--llc", llc.path, "--mcpu", case.mcpu, "--select", "compiler-error")
        ran = wavelens("check", cases.path(case.name), "--format", "json", *flags)
        found = [each["line"] - 1 for each in json.loads(ran.out) if each["rule"] == "compiler-error"]
        assert (case.name, ran.status, found) == (case.name, 1, case.marked_lines)


def test_isa_names_the_line_of_an_error(wavelens, llc):
    Path("a.ll").write_text(page_of(all_rules()["compiler-error"]).before)
    ran = wavelens("isa", "a.ll", "--llc", llc.path)
    assert (ran.status, ran.out) == (1, "")
    assert ran.err.startswith("wavelens: a.ll:3:3: llc 22")


def compared(text, rule, llc):
    analyzer = analyzer_of(text, rule, mcpu="gfx1100")
    return finish(compare_fix(analyzer, analyzer.results()[0], llc))


def test_a_fix_that_llc_would_make_anyway_says_so(llc):
    text = "define i32 @f() {\n  %n = call i32 @llvm.amdgcn.wavefrontsize()\n  ret i32 %n\n}\n"
    comparison = compared(text, "known-wave-size", llc)
    assert "does the same anyway" in comparison_text(comparison)
    assert comparison_diff(comparison) == ""


def test_a_fix_shows_what_it_buys(wavelens, llc):
    Path("a.ll").write_text("""define i32 @f(i32 %x, i32 inreg %lane) {
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %lane, i32 %x)
  ret i32 %r
}""")
    out = wavelens("explain", "a.ll:2", "--mcpu=gfx942", "--compile", "--llc", llc.path).out
    assert re.search(r"Became \d instructions \(llc 22", out)
    assert re.search(r"With llc 22.*: instructions .*; waterfall loops 0, unchanged", out)
    assert "\n-  ds_bpermute_b32" in out
    assert "\n+  v_readlane_b32" in out


@pytest.mark.parametrize("mcpu", ["gfx900", "gfx1100", "gfx1201"])
def test_waterfall_loops_are_told_from_divergent_loops(llc, mcpu):
    text = """define amdgpu_ps float @f(<4 x i32> MARK %buffer, i32 %count) {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %count)
  %x = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %i, i32 0, i32 1)
  %next = add i32 %i, %first
  %done = icmp eq i32 %next, %count
  br i1 %done, label %end, label %loop
end:
  ret float %x
}"""
    builds = (build_of(text.replace("MARK", mark), llc, mcpu) for mark in ("inreg", ""))
    assert [build.functions[0].waterfall_loops for build in builds] == [0, 1]


def test_real_files_show_a_plain_runs_instructions_nearly_all_with_a_line(corpus, llc, llvm):
    patterns = ("clang-22/*gfx942.O[03]*.ll", "triton-3.6/s*.ll", "hip-costs/*gfx942.O3g.ll")
    for path in sorted(path for pattern in patterns for path in corpus.root.glob(pattern)):
        text, mcpu = corpus.read(path), path.name.split(".")[1]
        shown = [each for code in build_of(text, llc, mcpu).functions for each in code.instructions]
        assert [each.text for each in shown] == instructions_in(llvm.llc(text, mcpu).stdout), path
        assert sum(bool(each.lines) for each in shown) >= 0.85 * len(shown) > 0, path
