"""The shape of the control-flow graph: dominators, cycles and control dependence."""
