"""Keep the libraries that unbarb uses from reporting to their makers."""

import os

# Each library reads its switch as it is imported, and child processes inherit them.
SWITCHES = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
}


def switch_off() -> None:
    os.environ.update(SWITCHES)
