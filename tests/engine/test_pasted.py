"""IR as tools print it and people paste it."""

import pytest

from tests.support.engine import analyzer_of, findings, fixed
from tests.support.needs import program
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ide.navigation import definition_at
from wavelens.text.buffer import Buffer

SHADER = """\
define amdgpu_ps i32 @main(i32 inreg %u) {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %u, i32 0)
  ret i32 %r
}
"""
MODULE = f"; ModuleID = 'shader'\ntarget triple = \"amdgcn--\"\n{SHADER}"
COUNTING = """\
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @count(ptr addrspace(1) %p, i32 %n) {
entry:
  %m = add i32 %n, 0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %k = mul i32 %n, 3
  store volatile i32 %k, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %m
  br i1 %more, label %loop, label %done
done:
  ret void
}
"""
EXCERPT = """\
define void @f() #0 !dbg !4 {
  call void @helper(), !dbg !7
  ret void
}
"""
BUNDLE = "; __CLANG_OFFLOAD_BUNDLE____{}__ hip-amdgcn-amd-amdhsa--gfx942\n"
TWO_MODULES = {
    "concatenated": MODULE * 2,
    "bundle": (BUNDLE.format("START") + SHADER + BUNDLE.format("END")) * 2,
    "mesa": "libGL: screen 0 isn't \"DRI3\n"
    + (
        "radeonsi: Compiling shader 1\nshader: MESA_SHADER_FRAGMENT\n32 %0 = @load_barycentric\n"
        f"Pixel Shader LLVM IR:\n\n{MODULE}\nPixel Shader:\nShader main disassembly:\nmain:\n\ts_endpgm\n"
        "*** SHADER STATS ***\nSGPRS: 16\n********************\n"
    )
    * 2,
    "llpc": f"=====\n// LLPC pipeline patching results\n\n{MODULE}" * 2 + "// LLPC final ELF info\n.text\n",
    "triton": f"// -----// LLVM IR Dump //----- //\n{MODULE}// -----// AMDGCN Dump //----- //\n\t.text\n" * 2,
    "markdown": f"It fails:\n```llvm\n{SHADER}```\nAnd this doesn't:\n```\n{SHADER}```\n",
}


def rules(text):
    return [each.rule.name for each in findings(text)]


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("demangled-names", None),
        ("diff-dump", "unanalysed-text"),
        ("lone-function", "module-excerpt"),
        ("mesa-dump", None),
        ("offload-bundle", None),
    ],
)
def test_the_cases(cases, name, rule):
    case = cases[f"pasted/paste-{name}"]
    analyzer = case.analyzer()
    expected = [(rule, *case.marked_lines)] if rule else []
    assert [(each.rule.name, each.span.line) for each in analyzer.results()] == expected
    if name == "demangled-names":
        assert analyzer.facts_at(case.marked_lines[0]).get(Uniformity).divergent_values == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("form", TWO_MODULES)
def test_each_module_is_analysed_and_fixed_by_itself(form, line_end):
    text = TWO_MODULES[form].replace("\n", line_end)
    assert rules(text) == ["uniform-lane-read"] * 2
    call = SHADER.splitlines()[1] + line_end
    assert fixed(text) == text.replace(call, "").replace("ret i32 %r", "ret i32 %u")


@pytest.mark.parametrize("form", TWO_MODULES)
@pytest.mark.parametrize(
    ("right", "wrong", "rule"),
    [
        ("ret i32 %r", "ret i32 %r %r", "syntax-error"),
        ("ret i32 %r", "call void @mian()\n  ret i32 %r", "undefined-symbol"),
    ],
)
def test_a_typo_in_a_whole_module_stays_an_error(form, right, wrong, rule):
    assert rules(TWO_MODULES[form].replace(right, wrong, 1)).count(rule) == 1


def test_other_text_is_an_error_in_an_ordinary_file():
    assert rules(f"Pixel Shader\n{COUNTING}") == ["syntax-error"]


@pytest.mark.parametrize(
    ("command", "expected", "functions"),
    [
        ("llc -mcpu=gfx942 -print-isel-input -filetype=null", [], 1),
        ("llc -mcpu=gfx942 -stop-after=finalize-isel -o -", [], 1),
        ("opt -passes=instcombine -print-changed -disable-output", [], 2),
        (
            "opt -passes=instcombine,loop-mssa(licm) -print-changed=diff -disable-output",
            ["unanalysed-text"],
            1,
        ),
        ("opt -passes=instcombine -print-changed=cdiff-quiet -disable-output", ["unanalysed-text"], 0),
        ("opt -passes=loop-mssa(licm,licm) -print-after=licm -disable-output", ["unanalysed-text"], 0),
        ("opt -passes=loop-mssa(licm) -print-after=licm -print-module-scope -disable-output", [], 1),
    ],
)
def test_what_llvm_prints(llvm, command, expected, functions):
    ran = llvm.run(*command.split(), text=COUNTING)
    analyzer = analyzer_of(ran.stderr + ran.stdout)
    assert [each.rule.name for each in analyzer.results()] == expected
    assert analyzer.functions_analysed == functions


def test_a_patch_gets_one_note():
    patch = (
        "diff --git a/k.ll b/k.ll\n--- a/k.ll\n+++ b/k.ll\n"
        + "@@ -1,2 +1,2 @@\n-  ret i32 0\n+  ret i32 1\n" * 2
    )
    assert rules(patch) == ["unanalysed-text"]


def test_skipped_lines_are_counted():
    assert analyzer_of("# *** IR Dump After X (x) ***:\nbb.0:\n\n  S_ENDPGM 0\n").document.skipped_lines == 2
    assert analyzer_of(TWO_MODULES["bundle"]).document.skipped_lines == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (EXCERPT + EXCERPT.replace("@f", "@g"), ["module-excerpt"]),
        ('target triple = "amdgcn--"\ndeclare void @other()\n' + EXCERPT, ["module-excerpt"]),
        ("define void @f() #0 {\n  call void @helper()\n  ret void\n}", ["module-excerpt"]),
        ("define void @f() #0 {\n  ret void\n}", []),
        (
            "declare void @helper()\ndefine void @f() #0 {\n  call void @hepler()\n  ret void\n}",
            ["undefined-symbol"],
        ),
        ("define void @f() {\n  ret void, !note !0\n}", ["undefined-symbol"]),
        (EXCERPT + "!4 = !{}\n!7 = !{}\nattributes #0 = { cold }", ["undefined-symbol"]),
        ("!0 = !{!1, !2, !3, !4, !5}", ["module-excerpt"]),
        (EXCERPT.replace("ret void", "ret i32 %x"), ["module-excerpt", "type-mismatch", "undefined-local"]),
    ],
)
def test_excerpts(text, expected):
    assert rules(text) == expected


@pytest.mark.parametrize(
    "mangled",
    [
        "_Z4fillPii",
        "_Z4fillIfEvPT_",
        "_ZN2ck4gemmILi64EN3foo3barIfEEEEPfRKT0_",
        "_ZNK3Vec3getEv",
        "_ZN12_GLOBAL__N_14fillEPi",
        "_ZN3VecclEi",
        "_ZN3VecltERKS_",
        "_ZZ4mainENKUliE_clEi",
        "_Z5applyPFiiE",
        "_Z4nameB5cxx11v",
        "_Z4fillPii.internalized",
    ],
)
def test_demangled_names(llvm, mangled):
    program("llvm-cxxfilt-22")
    name, tile, table = llvm.run("llvm-cxxfilt", mangled, "_ZZ4fillPiiE4tile", "_ZTV3Vec").stdout.splitlines()
    text = f"""\
${name} = comdat any
@{tile} = internal addrspace(3) global [4 x i32] poison
@{table} = constant ptr @{name}
define linkonce_odr i32 @{name}(ptr %p, i32 %n) comdat {{
  %x = load i32, ptr addrspace(3) @{tile}, align 4
  %y = call i32 @{name}(ptr @{table}, i32 %x) ; (a comment)
  ret i32 %typo
}}
"""
    analyzer = analyzer_of(text, ["syntax-error", "undefined-symbol", "undefined-local", "type-mismatch"])
    buffer = analyzer.document.buffer
    assert [buffer.slice(each.span) for each in analyzer.results()] == ["%typo"]
    assert buffer.slice(definition_at(analyzer, 5, len("  %y = call i32 @x"))) == f"@{name}"
    assert buffer.slice(definition_at(analyzer, 5, buffer.line(5).index("%x"))) == "%x"


@pytest.mark.parametrize("line", ["call void @g h(i32 1)", "call void @g(i32 1", "store ptr @g x, ptr null"])
def test_a_slip_is_not_taken_for_a_demangled_name(line):
    assert rules(f"declare void @g(i32)\ndefine void @f() {{\n  {line}\n  ret void\n}}") == ["syntax-error"]


def test_thin_lto_summaries(llvm):
    text = """\
^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
^1 = gv : (guid: 1, summaries: (function : (module: ^0, flags: (linkage: external), insts: 1,
  funcFlags: (noUnwind : 1, mayThrow: 0))))
^2 = flags : 8
"""
    assert llvm.run("llvm-as", "-o", "/dev/null", text=text).returncode == 0
    assert rules(text) == []


@pytest.mark.parametrize(
    "text",
    [*TWO_MODULES.values(), EXCERPT * 2 + "!4 = !{}\n", "*** IR Dump After X ***\n\n\n a:\n- b\n" + SHADER],
    ids=[*TWO_MODULES, "excerpt", "diff"],
)
def test_edits_give_the_same_as_a_fresh_start(text):
    """Each line is taken out and put back."""

    def summary(analyzer):
        return [(each.rule.name, each.span, each.message) for each in analyzer.results()]

    analyzer, lines = analyzer_of(text), Buffer(text).lines
    for number in range(len(lines) - 1):
        for version in ("".join(lines[:number] + lines[number + 1 :]), text):
            analyzer.apply(analyzer.document.buffer.difference(version))
            assert summary(analyzer) == summary(analyzer_of(version))
