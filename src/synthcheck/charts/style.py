"""The colours and font size that SDV's plots share."""


class PlotConfig:
    """Constants for drawing plots that match SDV's. Changing them does not change our figures."""

    DATACEBO_DARK, DATACEBO_DARK_TRANSPARENT = "#000036", "rgba(0, 0, 54, 0.25)"  # Real data.
    DATACEBO_GREEN, DATACEBO_GREEN_TRANSPARENT = "#01E0C9", "rgba(1, 224, 201, 0.25)"  # Synthetic.
    DATACEBO_BLUE = "#03AFF1"
    RED, ORANGE, GREEN = "#FF0000", "#F16141", "#36B37E"  # Scores, from low to high.
    BACKGROUND_COLOR = "#F5F5F8"
    FONT_SIZE = 18
