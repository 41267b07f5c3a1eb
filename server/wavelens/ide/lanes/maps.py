"""Chooses the lane map for a line."""

from wavelens.engine.analyzer import Analyzer
from wavelens.ide.lanes.figures import costs_of
from wavelens.ide.lanes.lane_map import LaneMap, lane_map_of, most_telling
from wavelens.ide.lanes.race_map import race_map_among
from wavelens.ide.lines import instructions_on


def lane_map_at(analyzer: Analyzer, line: int) -> LaneMap | None:
    """Of the race that the line takes part in, or else of its access."""
    if race := race_map_among(analyzer.results_in([analyzer.document.segment_at(line)]), line):
        return race
    facts = analyzer.facts_at(line)
    if facts is None:
        return None
    sides = [side for each in instructions_on(facts.function, line, line) for side in costs_of(each, facts)]
    return lane_map_of(most_telling(sides), facts) if sides else None
