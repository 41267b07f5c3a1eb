import re
from collections.abc import Iterator
from difflib import get_close_matches

from wavelens.amdgpu.processors import ALIASES, PLACEHOLDER_NAMES, PROCESSORS, find_processor
from wavelens.amdgpu.target import claims_of_run_lines, is_amdgpu_triple
from wavelens.ir import traits
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.directives import read_directive
from wavelens.text.span import SegmentSpan

_MAX_SUGGESTIONS = 100
_OPTION = re.compile(r"""(?<![\w-])--?mcpu[= ]\s*["']?([^\s"'|<>]+)""")
# Tests that are compiled for both of LLVM's AMD backends name these too.
_R600 = re.compile(r"r6[03]0|rs880|rv[67]\d0|cedar|cypress|juniper|redwood|sumo|barts|caicos|cayman|turks")
_NOT_GPUS = (*PLACEHOLDER_NAMES, "help", "native")


@segment_check(Severity.WARNING, needs=[traits.COMMENTED_OPTIONS, traits.TARGET_CPU])
def unknown_gpu(facts: SegmentFacts) -> Iterator[Finding]:
    """A `"target-cpu"` attribute, a RUN line or a wavelens comment names no known GPU.

    llc only prints a remark, and compiles for a generic GPU that has few features. wavelens leaves out every
    check and fix that depends on the GPU.

    GPUs: all.

    Not when: the name is `generic` or a `lit` substitution, or the RUN line is for another target.

    Example:
        define void @empty() "target-cpu"="gfx9042" {
          ret void
        }
    """
    unknown = (
        (name, span)
        for name, span in (*facts.outline.string_attributes("target-cpu"), *_in_comments(facts))
        if not (find_processor(name) or name in _NOT_GPUS or _R600.fullmatch(name))
    )
    for count, (name, span) in enumerate(unknown):
        # difflib is slow, and one line can name thousands.
        candidates = [*PROCESSORS, *ALIASES] if count < _MAX_SUGGESTIONS else []
        nearest = get_close_matches(name[:50].lower(), candidates, n=1)
        hint = f"; the nearest is `{nearest[0]}`" if nearest else ""
        yield Finding(span, f"`{name}` is not a known AMD GPU, so checks that need one are off{hint}")


def _in_comments(facts: SegmentFacts) -> Iterator[tuple[str, SegmentSpan]]:
    segment = facts.scope.segment
    if not segment.directives:
        return
    claims = claims_of_run_lines(segment.directives)
    run_for = {claim.cpu for claim in claims if claim.triple is None or is_amdgpu_triple(claim.triple)}
    directives = set(segment.directives)
    for number, line in enumerate(segment.lines):
        if line not in directives:
            continue
        if directive := read_directive(line):
            for key, value, _, end in directive.entries:
                if key == "mcpu":
                    yield value, SegmentSpan(number, end - len(value), number, end)
        else:
            for found in _OPTION.finditer(line):
                if found[1] in run_for:
                    yield found[1], SegmentSpan(number, found.start(1), number, found.end(1))
