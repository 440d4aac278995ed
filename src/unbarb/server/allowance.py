"""How much each client without a key may ask for."""

import ipaddress
import math
import time

from cachetools import LRUCache

MOST_BYTES = 20_000
_BYTES_A_CALL = 2000
_CLIENTS = 100_000


class Allowance:
    """A bucket for each address, which holds a minute's calls. A long call counts as several."""

    def __init__(self, calls_a_minute: int) -> None:
        self._seconds_a_call = 60 / calls_a_minute
        self._full_at: LRUCache[str, float] = LRUCache(_CLIENTS)

    def spend(self, address: str, size: int) -> int:
        """0 if the call may go ahead, and else the seconds to wait."""
        client, now = _client(address), time.monotonic()
        owed = max(self._full_at.get(client, now) - now, 0)
        if (wait := owed + self._seconds_a_call - 60) > 0:
            return math.ceil(wait)
        self._full_at[client] = now + owed + self._seconds_a_call * (1 + size // _BYTES_A_CALL)
        return 0


def _client(address: str) -> str:
    """One customer has a whole /64 of IPv6."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex())
