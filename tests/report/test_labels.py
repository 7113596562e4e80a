import numpy as np
from hypothesis import given, strategies as st

from hemicycle.report.plots.labels import end_labels
from hemicycle.report.plots.marks import Axis


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=14))
def test_the_labels_of_lines_keep_their_order_and_never_touch(ends):
    x, y = Axis((0, 1), 400), Axis((-1, 1), 380)
    rows = [{"label": "A", "x": 1, "y": end, "shape": "circle", "colour": "red"} for end in ends]
    placed = end_labels(rows, x, y)[-1]["data"]["values"]
    heights = np.array([y.to_pixels(row["to_y"]) for row in placed])
    assert [row["y"] for row in placed] == sorted(ends)
    assert (np.diff(heights) > 13).all()
    assert -1e-6 < heights[0] <= heights[-1] < 380.001
