"""Where GM allocations lie. Each has a window of its own, so even a far stray address names its tensor."""

WINDOW_BITS = 35
FIRST_WINDOW = 512
MAX_ALLOCATIONS = 1800
MAX_ALLOCATION_BYTES = 16 << 30
_LEAD_BYTES = 1 << 33  # room for negative offsets


def allocation_address(number: int) -> int:
    return ((FIRST_WINDOW + number) << WINDOW_BITS) + _LEAD_BYTES


def window_address(address: int) -> int:
    """The start of the allocation whose window holds `address`."""
    return (address >> WINDOW_BITS << WINDOW_BITS) + _LEAD_BYTES
