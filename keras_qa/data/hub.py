"""Files from the Hugging Face Hub, downloaded once into its cache."""

from keras_qa.errors import UserError
from keras_qa.storage import Path

PREFIX = "hf://"


class NotAvailable(UserError):
    """The file is not on the Hub, or the Hub is out of reach and the cache does not have it."""


def download(source: str) -> Path:
    """Fetches `hf://owner/name/file`, with progress."""
    from huggingface_hub import errors, hf_hub_download

    parts = source.removeprefix(PREFIX).split("/", 2)
    if len(parts) < 3:
        raise UserError(f"Cannot read {source}: a name on the Hugging Face Hub begins hf://owner/name.")
    repository = "/".join(parts[:2])
    try:
        return Path(hf_hub_download(repository, parts[2]))
    except (OSError, ValueError, errors.EntryNotFoundError) as error:
        kind = NotAvailable if isinstance(error, errors.EntryNotFoundError) else UserError
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise kind(f"Could not download {parts[2]} from {PREFIX}{repository}: {cause}") from error
