"""The operator's files. `tensorflow-serving-api` has no protos for the batching and monitoring settings."""

import json
import re

import tensorflow as tf
import yaml
from google.protobuf import text_format
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from keras_qa.exporting.served import ServedModel
from keras_qa.storage import Path
from serving import MODEL_NAME, Client
from tests.helpers import ROOT

DEPLOY = ROOT / "serving/deploy"


def read(name):
    return (DEPLOY / name).read_text()


def test_the_files_agree_on_names_paths_and_sizes():
    (model,) = text_format.Parse(read("models.config"), ModelServerConfig()).model_config_list.config
    assert (model.name, dict(model.version_labels)) == (MODEL_NAME, {"stable": 1, "canary": 1})

    flags = json.loads(read("Dockerfile").partition("ENTRYPOINT")[2].replace("\\\n", ""))
    assert {flag.partition("=/config/")[2] for flag in flags} - {""} == {p.name for p in DEPLOY.glob("*.config")}

    service = yaml.safe_load(read("compose.yaml"))["services"]["qa"]
    assert service["ports"] == ["127.0.0.1:8501:8501"] and service["volumes"][0].endswith(f":{model.base_path}:ro")
    deployment, _ = yaml.safe_load_all(read("kubernetes.yaml"))
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    assert {mount["mountPath"] for mount in container["volumeMounts"]} == {model.base_path, "/config"}
    assert int(re.search(r"max_batch_size \{ value: (\d+)", read("batching.config"))[1]) >= Client().batch_size


def test_the_warm_up_requests_parse_and_run(export):
    served, signatures = ServedModel(Path(export / "1")), []
    for record in tf.data.TFRecordDataset(str(export / "1/assets.extra/tf_serving_warmup_requests")):
        request = PredictionLog.FromString(record.numpy()).predict_log.request
        columns = {name: tf.make_ndarray(tensor) for name, tensor in request.inputs.items()}
        signatures.append(request.model_spec.signature_name)
        assert set(served.predict(signatures[-1], columns)["status"]) == {"ok"}
    assert signatures == ["serving_default", "candidates"]
