"""Let a forked child exit, though it inherits sessions without their threads."""

import ctypes
import os
from weakref import WeakSet

threaded_sessions: WeakSet[object] = WeakSet()


def _abandon_sessions() -> None:
    """Freeing one waits for its threads, so give each a reference that even exit does not drop."""
    for session in threaded_sessions:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_sessions)
