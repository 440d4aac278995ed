import logging
from tempfile import TemporaryFile

from unbarb.cli import options as flags
from unbarb.paths import cache_dir

logger = logging.getLogger(__name__)


def download(
    model: flags.Model = None, device: flags.Device = "cpu", precision: flags.Precision = None
) -> None:
    """Fetch and prepare the models now, so that later commands need no network."""
    from unbarb.models import Models
    from unbarb.read.identifier import identifier
    from unbarb.runtime.engine import Hardware

    cache_dir("models").mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=cache_dir("models")):  # Else the small ones would do without it.
        pass
    writers = None if model is None else [model]
    Models(Hardware(device, None, precision), writers=writers).prefetch(verify=True)
    identifier()
    logger.info("The models are ready in %s.", cache_dir("models"))
