"""Whether a module's inline assembly could make the assembler read another file.

The assembler quotes what it cannot understand, so compiling such a module would show that file's text.
"""

import re

from wavelens.syntax.names import unquote
from wavelens.toolchain.errors import ToolchainError

# Keywords and comments may stand between `asm` and its text.
_ASSEMBLY = re.compile(r'asm(?=(?:[\w\s]|;[^\r\n]*+|/\*.*?\*/){0,200}+("[^"]*+"))', re.DOTALL)
_INCLUSION = re.compile(r"\.(?:include|incbin|altmacro)\b", re.IGNORECASE)
_MACRO = re.compile(r"\.(?:macro|irpc?|rept?)\b", re.IGNORECASE)
# As in `.inc${0:c}lude`, or the choice between dialects in `$(a$|b$)`.
_OPERAND_IN_A_DIRECTIVE = re.compile(r"(?<![\w}])\.[a-z]*+\$(?!\{:uid\})|\$\(", re.IGNORECASE)


def require_no_inclusion(text: str) -> None:
    if reads_other_files(text):
        raise ToolchainError("its inline assembly could read another file, as `.include` does")


def reads_other_files(text: str) -> bool:
    """Macros and operands can spell a directive from pieces, so those that might do so count as well."""
    assembly = "\n".join(map(unquote, _ASSEMBLY.findall(text)))
    builds_words = "\\" in assembly and _MACRO.search(assembly)
    return bool(builds_words or _INCLUSION.search(assembly) or _OPERAND_IN_A_DIRECTIVE.search(assembly))
