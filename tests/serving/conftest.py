import pytest

from keras_qa.storage import Path
from serving.server import Server


@pytest.fixture(scope="session")
def server(export):
    """The embedded server's URL. Version 1 has the label `stable`, as in `models.config`."""
    with Server(Path(export), labels={"stable": 1}).in_background() as url:
        yield url
