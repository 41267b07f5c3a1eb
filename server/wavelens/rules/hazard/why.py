from wavelens.rules.hazard.support.why import *  # noqa: F403
