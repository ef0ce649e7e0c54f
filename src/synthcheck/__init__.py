"""Is a synthetic table valid, like the real one, and free of copies? If not, what is wrong?

Each name is imported on first use, so that importing the package loads no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from synthcheck.version import __version__

if TYPE_CHECKING:
    from synthcheck.base import compute_metrics
    from synthcheck.demos import load_demo
    from synthcheck.engine import limits
    from synthcheck.evaluation import compare, evaluate, infer_metadata
    from synthcheck.results import Check, Comparison, Result, load

__all__ = [
    "Check",
    "Comparison",
    "Result",
    "__version__",
    "compare",
    "compute_metrics",
    "evaluate",
    "infer_metadata",
    "limits",
    "load",
    "load_demo",
]

_HOMES = {
    "base": ("compute_metrics",),
    "demos": ("load_demo",),
    "engine": ("limits",),
    "evaluation": ("compare", "evaluate", "infer_metadata"),
    "results": ("Check", "Comparison", "Result", "load"),
}
_MODULES = (
    "column_pairs",
    "demos",
    "errors",
    "goal",
    "multi_table",
    "reports",
    "single_column",
    "single_table",
    "visualization",
    "warnings",
)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"synthcheck.{name}")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"synthcheck.{module}"), name)
    raise AttributeError(f"module 'synthcheck' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_MODULES])
