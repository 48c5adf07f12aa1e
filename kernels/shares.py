"""Dividing work between cores, and a core's share into tiles."""

from collections.abc import Iterator


def share(total: int, cores: int, core: int) -> range:
    """A core's contiguous part of `total` items. The first cores are big ones, and take one item more."""
    small, big_cores = divmod(total, cores)
    start = core * small + min(core, big_cores)
    return range(start, start + small + (core < big_cores))


def tiles(start: int, stop: int, tile: int) -> Iterator[tuple[int, int]]:
    """The offset and length of each tile. The last may be short."""
    return ((at, min(tile, stop - at)) for at in range(start, stop, tile))
