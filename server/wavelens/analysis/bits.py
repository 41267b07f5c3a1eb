from wavelens.analysis.values.bits import *  # noqa: F403
