"""The colours on a light ground, which the window, reports and replays share."""

NEGATIVE, POSITIVE = "#d55e00", "#0072b2"
OTHERS = ("#009e73", "#cc79a7", "#c9a400", "#56b4e9", "#6f4fa3", "#7a5230", "#555555", "#8fb030")
SERIES = (NEGATIVE, POSITIVE, *OTHERS)
PART_COLOURS = {"train": "#00875f", "validation": "#b5488a", "test": "#9a7400"}
# Each entrant's place in the series. Blue, the surface's, comes late, and yellow is Newton's.
ENTRANT_PLACES = (0, 3, 2, 6, 7, 9, 8, 1, 5)
