"""Built-in kernels. Each module has a kernel, and a `launch` function with its host tiling and its numpy reference."""

from collections.abc import Callable

from ascendsim.kernels import add, bitwise_and, csrot, launch_blocking, pack_v2, sswap
from ascendsim.sim.launch import Launch

BUILT_IN: dict[str, Callable[..., Launch]] = {
    module.__name__.rpartition(".")[2]: module.launch
    for module in (add, bitwise_and, csrot, launch_blocking, pack_v2, sswap)
}
