from wavelens.analysis.uniformity.explain import *  # noqa: F403
