"""From summaries to chart data, which the page and the Plotly figures both draw."""
