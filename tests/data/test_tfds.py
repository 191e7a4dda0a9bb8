import hashlib
import json

import pytest
import tensorflow_datasets as tfds

from keras_qa.data.sources import locate, read_paragraphs
from keras_qa.errors import UserError
from tests.helpers import SAMPLE


def by_id(paragraphs):
    return {question.id: (p.title, p.context, question) for p in paragraphs for question in p.questions}


def test_tfds_gives_the_questions_that_the_file_does(tmp_path, monkeypatch):
    """TFDS really builds its data set here, from the sample in place of the download."""
    train, dev = SAMPLE.read_bytes(), json.dumps({"data": json.loads(SAMPLE.read_bytes())["data"][:2]}).encode()
    monkeypatch.setattr(tfds.core.constants, "DATA_DIR", str(tmp_path))
    monkeypatch.setattr("tensorflow_datasets.core.download.downloader._Downloader.download", pytest.fail)
    builder = tfds.builder_cls("squad")
    manual = tmp_path / "downloads/manual"
    manual.mkdir(parents=True)
    known = {}
    for url in builder.url_infos:
        name = url.rpartition("/")[2]
        content = train if name.startswith("train") else dev
        (manual / name).write_bytes(content)
        known[url] = tfds.download.checksums.UrlInfo(len(content), hashlib.sha256(content).hexdigest(), name)
    monkeypatch.setattr(builder, "url_infos", known)

    assert by_id(read_paragraphs(locate("tfds:squad/v2.0", "train"))) == by_id(read_paragraphs(str(SAMPLE)))
    assert len(list(read_paragraphs(locate("tfds:squad/v2.0")))) == 2


def test_an_unknown_data_set_is_refused():
    with pytest.raises(UserError, match=r"Use tfds:squad/v2\.0"):
        locate("tfds:mnist")
