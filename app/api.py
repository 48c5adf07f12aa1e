"""Running a kernel from Python."""

from collections.abc import Callable, Mapping
from typing import Any

from ascendsim.models.chip import ChipSpec, load_chip
from ascendsim.models.errors import InputError
from ascendsim.models.timing.engine import Cache
from ascendsim.result import KernelError, Result
from ascendsim.sim.launch import FrontEnd, Launch, Options
from ascendsim.sim.run import run_launch


def run(
    kernel: Launch | FrontEnd | Callable[..., Any],
    *arguments: Any,
    block_dim: int | None = None,
    hw: ChipSpec = "910b2",
    cache: Cache = "cold",
    auto_sync: bool | None = None,
    timing_only: bool = False,
    strict: bool = True,
    expect: Mapping[str, Any] | None = None,
    patience_s: float = Options.patience_s,
    max_instructions: int = Options.max_instructions,
) -> Result:
    """Run a kernel on its arguments, or a `Launch`. Arrays are GM buffers, and are updated in place.

    `block_dim` is 1 and `auto_sync` is on, unless a launch says otherwise.
    """
    if isinstance(kernel, Launch) and (arguments or expect):
        raise InputError("a Launch brings its own arguments and expected values")
    launch = kernel if isinstance(kernel, Launch) else Launch(kernel, *arguments, expect=expect)
    options = Options(load_chip(hw), block_dim, cache, auto_sync, timing_only, patience_s, max_instructions)
    result = Result(run_launch(launch, options))
    if strict and not result.ok:
        error = KernelError("\n".join(str(finding) for finding in result.findings if finding.severity == "error"))
        error.result = result
        raise error
    return result
