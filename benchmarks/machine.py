"""What a timing ran on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path


def describe_machine(*packages):
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    versions = ", ".join(f"{name} {version(name)}" for name in packages)
    return f"{named[1] if named else platform.processor()}, {os.cpu_count()} cores; {versions}"


def peak_megabytes(process="self"):
    """The most that a process has had resident. Linux only."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1000
