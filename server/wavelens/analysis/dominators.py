from wavelens.analysis.cfg.dominators import *  # noqa: F403
