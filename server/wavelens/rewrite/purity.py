from wavelens.analysis.purity import *  # noqa: F403
