"""The HTTP service and its page. Needs the `serve` extra."""

from unbarb.errors import require_extra

require_extra("serve", "The service")

from unbarb.server.app import create_app  # noqa: E402
from unbarb.server.settings import Settings  # noqa: E402

__all__ = ["Settings", "create_app"]
