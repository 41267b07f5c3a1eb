from wavelens.analysis.cfg.cycles import *  # noqa: F403
