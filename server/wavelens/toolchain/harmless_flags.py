"""Which of a RUN line's flags may reach opt, llc or FileCheck: those that name no file and load no code.

A flag must be of a known kind. To deny a list instead would let through whatever a later LLVM adds.
"""

import re

from wavelens.syntax.run_lines import Flag


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These take no value, or a number, or true or false.
_SWITCHES = _names("""
    O O0 O1 O2 O3 Os Oz S allow-empty amdgcn-skip-cache-invalidations amdhsa-code-object-version asm-verbose
    cg-opt-level debug-pass-manager disable-block-placement disable-output disable-promote-alloca-to-lds
    disable-promote-alloca-to-vector disable-verify early-live-intervals enable-aa-sched-mi enable-amdgpu-aa
    enable-ipra enable-misched enable-new-pm enable-no-infs-fp-math enable-no-nans-fp-math
    enable-no-signed-zeros-fp-math enable-post-misched enable-unsafe-fp-math force-dwarf-frame-section
    global-isel global-isel-abort inline-threshold machine-sink-split-probability-threshold
    mem-intrinsic-expand-size misched-cluster new-reg-bank-select non-global-value-max-name-size
    post-RA-scheduler print-after-all print-all-alias-modref-info print-before-all print-pipeline-passes
    regbankselect-fast regbankselect-greedy show-mc-encoding simplify-mir
    simplifycfg-require-and-preserve-domtree stress-regalloc structurizecfg-skip-uniform-regions tailcallopt
    unroll-threshold verify-coalescing verify-each verify-machineinstrs verify-misched
""")
# The value of these is a choice, the name of a pass or a pattern, whatever it looks like.
_CHOICES = _names("""
    aa-pipeline amdgpu-atomic-optimizer-strategy amdgpu-lower-module-lds-strategy amdgpu-sched-strategy
    amdgpu-use-native code-model data-layout debug-only debug-pass denormal-fp-math denormal-fp-math-f32
    exception-model filetype fp-contract frame-pointer march mattr mcpu misched mtriple pass-remarks
    pass-remarks-analysis pass-remarks-missed print-after print-before regalloc relocation-model
    sgpr-regalloc stop-after stop-before vgpr-regalloc wwm-regalloc
""")
_FILECHECK_FLAGS = _names("""
    D allow-deprecated-dag-overlap allow-empty allow-unused-prefixes check-prefix check-prefixes
    comment-prefixes enable-var-scope ignore-case implicit-check-not match-full-lines strict-whitespace
""")
# Passes that only read and write the module. Others draw graphs into files, or read profiles.
_PASSES = _names("""
    aa aa-eval adce aggressive-instcombine always-inline atomic-expand attributor bdce cgscc check-debugify
    codegenprepare constraint-elimination correlated-propagation cycles dce debugify default domtree dse
    early-cse expand-fp expand-large-div-rem expand-variadics fix-irreducible flatten-cfg function
    function-attrs globaldce globalopt globals-aa gvn indvars infer-address-spaces infer-alignment inferattrs
    inline instcombine instnamer instsimplify internalize ipsccp jump-threading lcssa licm
    load-store-vectorizer loop loop-idiom loop-mssa loop-reduce loop-rotate loop-simplify loop-unroll
    loop-vectorize loops lower-switch lto lto-pre-link mem2reg memcpyopt mergefunc module nary-reassociate
    pre-isel-intrinsic-lowering print profile-summary reassociate require scalar-evolution scalarizer sccp
    separate-const-offset-from-gep si-annotate-control-flow simple-loop-unswitch simplifycfg sink
    slp-vectorizer slsr sroa strip structurizecfg thinlto thinlto-pre-link uniformity unify-loop-exits
    vector-combine verify
""")

_SWITCH_VALUE = re.compile(r"true|false|-?[0-9]{1,20}")
_AMDGPU_NAME = re.compile(r"amdgpu-[-a-z0-9]+")
_SOUNDS_LIKE_A_FILE = re.compile(
    r"(?:^|-)(?:dir|dot\w*|file\w*|log|out|output|path|plugin|print|view)(?:-|$)"
)
_PASS = re.compile(r"([^,()<>]+)(?:<[-\w;=]*>)?|[,()]")


def is_harmless(flag: Flag, tool: str) -> bool:
    if tool == "FileCheck":
        return flag.name in _FILECHECK_FLAGS or flag.name.startswith("D")
    if flag.name in ("passes", "p"):
        return flag.value is not None and _is_harmless_pipeline(flag.value)
    if flag.name in _CHOICES:
        return flag.value is not None
    is_switch = flag.name in _SWITCHES or flag.name in _PASSES or _is_plain_amdgpu_name(flag.name)
    return is_switch and (flag.value is None or _SWITCH_VALUE.fullmatch(flag.value) is not None)


def as_argument(flag: Flag) -> str:
    """One word, so that a value can never be taken for another flag or for a response file."""
    if flag.name == "D":
        return f"-D{flag.value}"
    return f"-{flag.name}" if flag.value is None else f"-{flag.name}={flag.value}"


def _is_plain_amdgpu_name(name: str) -> bool:
    return _AMDGPU_NAME.fullmatch(name) is not None and not _SOUNDS_LIKE_A_FILE.search(name)


def _is_harmless_pipeline(pipeline: str) -> bool:
    parts = list(_PASS.finditer(pipeline))
    if sum(len(part[0]) for part in parts) != len(pipeline):
        return False
    return all(name in _PASSES or _is_plain_amdgpu_name(name) for part in parts if (name := part[1]))
