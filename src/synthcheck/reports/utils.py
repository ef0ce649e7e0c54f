"""`PlotConfig`, under the path that SDMetrics has for it."""

from synthcheck.charts.style import PlotConfig as PlotConfig
