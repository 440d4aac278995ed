"""How many cores this process may really use."""


def usable_cores() -> int:
    """Those that it is allowed on, or fewer under a container's quota."""
    from loky import cpu_count  # It brings in multiprocessing, which a set thread count can skip.

    return int(cpu_count())
