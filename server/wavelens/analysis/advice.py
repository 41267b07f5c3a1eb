from wavelens.analysis.uniformity.advice import *  # noqa: F403
