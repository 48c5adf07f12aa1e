"""The high-level library: routines that the vendor builds from basic instructions. Their costs are estimates."""

from ascendsim.models.isa.library import (
    fills,
    filters,
    functions,
    layouts,
    normalization,
    quantization,
    reductions,
    softmax,
    sorting,
)

__all__ = [
    "fills",
    "filters",
    "functions",
    "layouts",
    "normalization",
    "quantization",
    "reductions",
    "softmax",
    "sorting",
]
