from wavelens.analysis.uniformity.seeds import *  # noqa: F403
