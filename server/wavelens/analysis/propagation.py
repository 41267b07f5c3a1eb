from wavelens.analysis.uniformity.propagation import *  # noqa: F403
