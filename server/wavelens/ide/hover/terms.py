"""What hover says about an address space, a scope, an ordering, an attribute or a calling convention."""

from wavelens.amdgpu.target import Target
from wavelens.ide import markdown
from wavelens.ide.hover import glossary
from wavelens.ir.data_layout import DataLayout
from wavelens.syntax.terms import Term, TermKind

_NO_SCOPE = "With no `syncscope`, it holds for the whole system, which costs the most."


def describe_term(term: Term, line: str, target: Target, layout: DataLayout) -> str:
    """Empty if there is nothing to say. `line` is the one that the term is on."""
    if not target.is_amdgpu:
        return ""
    name = term.name
    match term.kind:
        case TermKind.ADDRESS_SPACE if int(name) in glossary.ADDRESS_SPACES:
            title, meaning = glossary.ADDRESS_SPACES[int(name)]
            bits = layout.pointer_bits(int(name))
            return f"**Address space {int(name)}: {title}**, with {bits}-bit pointers.\n\n{meaning}"
        case TermKind.SYNC_SCOPE:
            return _sync_scope(name)
        case TermKind.WORD if name in glossary.ORDERINGS:
            scope = "" if "syncscope" in line else f"\n\n{_NO_SCOPE}"
            return f"**Ordering** `{name}`\n\n{glossary.ORDERINGS[name]}{scope}"
        case TermKind.WORD if name in glossary.CALLING_CONVENTIONS:
            return f"**Calling convention** `{name}`\n\n{glossary.CALLING_CONVENTIONS[name]}"
        case TermKind.METADATA if name in glossary.METADATA:
            return f"**Metadata** `!{name}`\n\n{glossary.METADATA[name]}"
        case TermKind.STRING if meaning := _attribute(name):
            value = f" = {markdown.code(term.value)}" if term.value else ""
            return f"**Attribute** `{name}`{value}\n\n{meaning}"
    return ""


def _sync_scope(name: str) -> str:
    scope = "" if name == "one-as" else name.removesuffix("-one-as")
    if scope not in glossary.SYNC_SCOPES or name == "-one-as":
        known = ", ".join(f"`{each}`" for each in glossary.SYNC_SCOPES if each)
        remark = f"AMDGPU has no such scope. It has {known}, and the default."
        return f"**Sync scope** {markdown.code(name)}\n\n{remark}"
    narrower = f" {glossary.ONE_ADDRESS_SPACE}" if scope != name else ""
    return (
        f"**Sync scope** `{name or 'system'}`\n\nSynchronises with {glossary.SYNC_SCOPES[scope]}.{narrower}"
    )


def _attribute(name: str) -> str:
    if name.startswith("amdgpu-no-") and (
        unused := glossary.UNUSED_INPUTS.get(name.removeprefix("amdgpu-no-"))
    ):
        return (
            f"Promises that neither this function nor its callees need {unused}, so it is not set up. "
            "LLVM infers this; if later code does need it, the behaviour is undefined."
        )
    return glossary.ATTRIBUTES.get(name, "")
