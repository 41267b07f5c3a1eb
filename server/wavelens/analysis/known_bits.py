from wavelens.analysis.values.known_bits import *  # noqa: F403
