"""Lengths of text in the position encoding that the editor chose."""

from wavelens.lsp.server import Server


def length_in_units(server: Server, text: str) -> int:
    """A lone surrogate counts as one unit, as it does in positions."""
    length: int = server.workspace.position_codec.client_num_units(text.encode(errors="replace").decode())
    return length
