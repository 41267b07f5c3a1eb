"""Valid code that is slow or wrong because the lanes of a wave disagree."""
