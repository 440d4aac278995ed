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
