from collections.abc import Iterator

from wavelens.analysis.convergence import token_faults
from wavelens.analysis.facts import Facts
from wavelens.ir import traits
from wavelens.rules.rule import Finding, Severity, function_check


@function_check(Severity.ERROR, needs=[traits.CONVERGENCE_TOKEN])
def invalid_convergence(facts: Facts) -> Iterator[Finding]:
    """Convergence tokens are used in a way that LLVM's verifier refuses.

    - Once a function has a token, each convergent call needs a `"convergencectrl"` bundle with one token.
    - `entry` comes first in a `convergent` function. It and `anchor` take no token, and `loop` takes one.
    - A token from outside a loop may be used only by one `loop` call, first in the loop's header.

    GPUs: all.

    Not when: the function has no token and no such bundle.

    Example:
        define i32 @first(i32 %x) {
          %anchor = call token @llvm.experimental.convergence.anchor()
          %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
          ret i32 %first
        }
    """
    return (Finding(call, message) for call, message in token_faults(facts))
