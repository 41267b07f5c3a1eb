"""The control-flow graph of a function."""

from wavelens.ide.graph.control_flow import Graph, GraphBlock, graph_of

__all__ = ["Graph", "GraphBlock", "graph_of"]
