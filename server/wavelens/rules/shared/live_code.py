from wavelens.analysis.live_code import *  # noqa: F403
