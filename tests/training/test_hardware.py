import pytest
import tensorflow as tf

from keras_qa import provenance
from keras_qa.config.overrides import override
from keras_qa.config.presets import PRESETS
from keras_qa.exporting.self_check import ops_of
from keras_qa.exporting.served import ServedModel
from keras_qa.training import hardware
from tests.helpers import succeeds


def chosen(*changes):
    names = "bidaf", "qanet", "minilm"
    return [name for name in names if hardware.uses_bfloat16(override(PRESETS[name].settings, list(changes)))]


@pytest.mark.parametrize(
    ("flags", "onednn", "expected"),
    [("avx512_bf16", "1", ["bidaf", "qanet", "minilm"]), ("avx512_bf16", "0", []), ("avx2", "1", [])],
)
def test_bfloat16_on_a_cpu(flags, onednn, expected, monkeypatch, tmp_path):
    (tmp_path / "cpuinfo").write_text(f"flags: sse {flags}")
    monkeypatch.setattr(provenance, "CPU_INFO", tmp_path / "cpuinfo")
    monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", onednn)
    assert chosen() == expected
    assert chosen(("mixed_precision", False)) == []


@pytest.mark.parametrize(("gpus", "expected"), [([(9, 0)], ["qanet", "minilm"]), ([(9, 0), (7, 5)], [])])
def test_bfloat16_on_gpus(gpus, expected, monkeypatch):
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda _: gpus)
    monkeypatch.setattr(tf.config.experimental, "get_device_details", lambda gpu: {"compute_capability": gpu})
    assert chosen() == expected


def test_an_export_made_beside_a_gpu_has_the_same_ops(model, export, monkeypatch, tmp_path):
    real = tf.config.list_logical_devices
    gpu = tf.config.LogicalDevice("/device:GPU:0", "GPU")
    monkeypatch.setattr(tf.config, "list_logical_devices", lambda kind=None: [gpu] if kind == "GPU" else real(kind))
    succeeds("export", "--model", model, "--out", tmp_path)
    assert ops_of(ServedModel(tmp_path / "1")) == ops_of(ServedModel(export / "1"))
