"""What sets each architecture apart. Each test fails if its mechanism is taken out."""

import numpy as np
import pytest
import tensorflow as tf

from keras_qa.config.architectures import QANetConfig
from keras_qa.layers.blocks import Stack
from keras_qa.layers.recurrent import RecurrentEncoder
from keras_qa.layers.self_attention import SegmentAttention, sinusoids
from keras_qa.models.loss import span_loss, training_loss
from tests.models.contract import batch, logits, tiny_model

SEGMENT, WIDTH = 3, 6


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


@pytest.fixture(scope="module")
def xl():
    layer = SegmentAttention(WIDTH, heads=2, head_width=4, segment=SEGMENT)
    layer(normal(1, 2, WIDTH), np.ones((1, 2), bool))
    layer.r_w_bias.assign(normal(2, 1, 4))
    layer.r_r_bias.assign(normal(2, 1, 4)[::-1])
    return layer


def test_relative_attention_agrees_with_a_naive_loop(xl):
    x = normal(8, WIDTH)
    q = (x @ xl.query.kernel.numpy()).reshape(8, 2, 4)
    k, v = (x @ xl.key_value.kernel.numpy()).reshape(8, 2, 2, 4).swapaxes(0, 1)
    mixed = np.zeros((8, 2, 4), np.float32)
    for i, h in np.ndindex(8, 2):
        seen = [j for j in range(8) if i // SEGMENT - j // SEGMENT in (0, 1)]
        r = (sinusoids(i - np.array(seen), WIDTH, "float32").numpy() @ xl.relative.kernel.numpy()).reshape(-1, 2, 4)
        scores = k[seen, h] @ (q[i, h] + xl.r_w_bias.numpy()[h, 0]) + r[:, h] @ (q[i, h] + xl.r_r_bias.numpy()[h, 0])
        mixed[i, h] = tf.nn.softmax(scores / 2).numpy() @ v[seen, h]
    np.testing.assert_allclose(xl(x[None], np.ones((1, 8), bool))[0], xl.merge(mixed.reshape(8, 8)), atol=1e-5)


@pytest.mark.parametrize(("segment", "expected"), [(0, [True, True, False]), (2, [False, False, True])])
def test_memory_reaches_the_next_segment_and_never_the_next_row(xl, segment, expected):
    x, real = normal(2, 3 * SEGMENT, WIDTH), np.ones((2, 3 * SEGMENT), bool)
    other = x.copy()
    other[0, segment * SEGMENT] += 1
    changed = (xl(x, real) != xl(other, real)).numpy().reshape(2, 3, -1).any(axis=-1)
    assert changed.tolist() == [expected, [False] * 3]


def test_memory_carries_no_gradient(xl):
    x = tf.Variable(normal(1, 2 * SEGMENT, WIDTH))
    with tf.GradientTape() as tape:
        second = xl(x * 1, np.ones((1, 2 * SEGMENT), bool))[:, SEGMENT:]
    assert tape.gradient(second, x).numpy().reshape(2, -1).any(axis=1).tolist() == [False, True]


def test_stochastic_depth_drops_later_sublayers_more_often_and_only_in_training():
    stack = Stack(QANetConfig(width=4, heads=1, dropout=0, layer_drop=0.6), blocks=1, convolutions=1, kernel=3)
    x, real = normal(2000, 2, 4), np.ones((2000, 2), bool)
    for sublayer, rate in zip(stack.blocks[0].sublayers[1:], (0.4, 0.6), strict=True):
        dropped = [(sublayer(x, real, training=t) == x).numpy().all(axis=(1, 2)).mean() for t in (True, False)]
        assert dropped == pytest.approx([rate, 0], abs=0.1)


def test_insemble_s_members_hold_the_very_same_variables():
    model = tiny_model("insemble")
    first, second, third = ({id(weight) for weight in member.weights} for member in model.members)
    assert first & second == {id(weight) for weight in model.members[0].encoder.weights} != set()
    assert first & third == {id(weight) for weight in model.members[0].modelling.weights} != set()
    assert not second & third
    assert type(model.members[2].encoder.stack[0].forward_layer).__name__ == "LSTM"


def test_insemble_averages_losses_and_probabilities_and_runs_a_shared_encoder_once(monkeypatch):
    model, calls, call = tiny_model("insemble"), [], RecurrentEncoder.call
    monkeypatch.setattr(RecurrentEncoder, "call", lambda self, *a, **k: calls.append(self) or call(self, *a, **k))
    outputs, gold = model(batch(model, [(3, 5)])), np.array([2])
    assert calls.count(model.members[0].encoder) == 2  # the context and the question
    np.testing.assert_allclose(np.exp(outputs["end"]), tf.nn.softmax(outputs["end_parts"]).numpy().mean(1), atol=1e-6)
    members = [{side: outputs[f"{side}_parts"][:, n] for side in ("start", "end")} for n in range(3)]
    expected = np.mean([span_loss(member, gold, gold) for member in members])
    np.testing.assert_allclose(training_loss(outputs, gold, gold), expected, rtol=1e-5)


@pytest.mark.parametrize(("preset", "moves"), [("qanet", False), ("qanet-xtra-att", True)])
def test_the_end_pointer_moves_with_the_start(preset, moves):
    model = tiny_model(preset)
    inputs = batch(model, [(3, 7)])
    before = logits(model, inputs)
    for weight in model.start_pointer.weights:
        weight.assign(-5 * weight)
    assert (logits(model, inputs)[1] != before[1]).any() == moves


def test_dcn_iterates_until_a_row_s_guess_repeats_and_then_freezes():
    model = tiny_model("dcn", rounds=5)
    outputs = model(batch(model, [(2 + n % 3, 4 + n) for n in range(24)]))
    parts = np.stack([outputs["start_parts"], outputs["end_parts"]], axis=2)  # [batch, rounds, 2, slots]
    taken = outputs["part_weights"].numpy().sum(axis=1).astype(int)
    assert taken.min() == 2 < taken.max()
    for rounds, count, final in zip(parts, taken, outputs["end"].numpy(), strict=True):
        repeats = (rounds[1:count].argmax(axis=-1) == rounds[: count - 1].argmax(axis=-1)).all(axis=1)
        assert not repeats[:-1].any() and (repeats[-1] or count == 5)
        assert (rounds[0] != rounds[1]).any() and (rounds[count:] == rounds[count - 1]).all()
        np.testing.assert_array_equal(final, rounds[-1, 1])


def test_coattention_s_sentinels_are_attended_to():
    model = tiny_model("coattention")
    inputs = batch(model, [(3, 5)])
    for sentinel in range(2):
        before = logits(model, inputs)
        model.coattention.sentinels.assign_add(np.eye(2, dtype=np.float32)[sentinel, :, None] * normal(1, 16))
        assert np.abs(logits(model, inputs) - before).max() > 1e-5
