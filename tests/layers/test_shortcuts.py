"""Each quicker form of an operation gives the values and the gradients of the plain one."""

import keras
import numpy as np
import pytest
import tensorflow as tf

from keras_qa.layers.attention_flow import AttentionFlow
from keras_qa.layers.basics import MASKED, Norm
from keras_qa.layers.blocks import FeedForward, Residual
from keras_qa.layers.embedding import CharacterCNN
from keras_qa.layers.kernels import kernels_for
from keras_qa.layers.kernels.attention import attend
from keras_qa.layers.kernels.dense import gelu_between
from keras_qa.layers.kernels.maxima import largest
from keras_qa.layers.kernels.recurrent import bidirectional
from keras_qa.layers.kernels.rows import per_distinct_row


def normal(*shape):
    return tf.random.stateless_normal(shape, [len(shape), sum(shape)])


def assert_equivalent(quick, plain, variables):
    results = []
    for function, mode in ((quick, "training"), (quick, "reading"), (plain, "reading")):
        with kernels_for(mode), tf.GradientTape() as tape:
            value = function()
            total = tf.reduce_sum(value * normal(*value.shape))
        results.append([value, *map(tf.convert_to_tensor, tape.gradient(total, variables))])
    for trained, read, theirs in zip(*results, strict=True):
        np.testing.assert_allclose(trained, theirs, atol=1e-5, rtol=1e-4)
        np.testing.assert_allclose(read, theirs, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("cell", [keras.layers.LSTM, keras.layers.GRU])
@pytest.mark.filterwarnings("ignore:Layer .* was passed an input with a mask")
def test_the_recurrent_kernels(cell):
    layer = keras.layers.Bidirectional(cell(4, return_sequences=True, bias_initializer="random_normal"))
    x, mask = tf.Variable(normal(3, 9, 5)), tf.sequence_mask([9, 1, 6])
    layer.build(x.shape)
    real = tf.cast(mask, tf.float32)[:, :, None]
    assert_equivalent(
        lambda: bidirectional(layer, x * 1, mask, training=False) * real,
        lambda: layer(x * 1, mask=mask) * real,
        [x, *layer.trainable_weights],
    )


@pytest.mark.parametrize("relative", [False, True])
def test_attention(relative):
    query, key, value = tf.Variable(normal(2, 3, 5, 4)), *map(tf.Variable, normal(2, 2, 3, 7, 4))
    of_pairs, real = [tf.Variable(normal(2, 3, 5, 7))] * relative, tf.sequence_mask([7, 2])

    def by_the_paper():
        scores = sum(of_pairs, tf.matmul(query, key, transpose_b=True))
        return tf.nn.softmax(tf.where(real[:, None, None], scores, -np.inf)) @ value

    of_keys, variables = tf.where(real, 0.0, MASKED)[:, None, :, None], [query, key, value, *of_pairs]
    assert_equivalent(
        lambda: attend(query * 1, key * 1, value * 1, of_keys, *(v * 1 for v in of_pairs)), by_the_paper, variables
    )


def test_layer_normalisation():
    layer = Norm(epsilon=1e-3, gamma_initializer="random_normal", beta_initializer="random_normal")
    x = tf.Variable(normal(2, 3, 8) + 2)
    layer.build(x.shape)
    plain = keras.layers.LayerNormalization.call
    assert_equivalent(lambda: layer(x * 1), lambda: plain(layer, x * 1), [x, *layer.weights])


def test_a_residual_sublayer():
    layer, x = Residual(FeedForward(8), dropout=0, gain=0.5), tf.Variable(normal(2, 3, 8))
    real = tf.sequence_mask([3, 1])
    layer(x * 1, real)

    def by_the_paper():
        normalized = keras.ops.layer_normalization(x * 1, epsilon=1e-5) * tf.cast(real, tf.float32)[:, :, None]
        return x + 0.5 * keras.layers.Dense.call(layer.sublayer.merge, keras.layers.Dense.call(hidden, normalized))

    hidden = layer.sublayer.hidden
    assert_equivalent(lambda: layer(x * 1, real, training=True), by_the_paper, [x, *layer.weights])


def test_gelu_between_dense_layers():
    x, *weights = (tf.Variable(normal(*shape)) for shape in [(5, 4), (4, 6), (6,), (6, 3), (3,)])
    assert_equivalent(
        lambda: gelu_between(x * 1, weights[:2], weights[2:]),
        lambda: tf.nn.gelu(x @ weights[0] + weights[1]) @ weights[2] + weights[3],
        [x, *weights],
    )


def test_the_largest_choice():
    x = tf.Variable(normal(5, 3, 4))
    assert_equivalent(lambda: largest(x * 1), lambda: tf.reduce_max(x, axis=1), [x])


def test_computing_distinct_rows_once():
    layer, rows = CharacterCNN(char_width=4, filters=6), tf.constant([[5, 9, 0], [1, 2, 3], [5, 9, 0]])
    assert_equivalent(lambda: per_distinct_row(layer, rows), lambda: layer(rows), layer.trainable_weights)


def test_attention_flow():
    layer, c, q = AttentionFlow(), tf.Variable(normal(1, 5, 4)), tf.Variable(normal(1, 3, 4))
    layer.build(c.shape)

    def by_the_paper():
        w1, w2, w3 = tf.unstack(layer.similarity * 1)
        s = tf.reduce_sum(w1 * c[0, :, None] + w2 * q[0, None] + w3 * c[0, :, None] * q[0, None], axis=-1)
        a, b = tf.nn.softmax(s) @ q[0], tf.nn.softmax(s) @ tf.transpose(tf.nn.softmax(s, axis=0)) @ c[0]
        return tf.concat([c[0], a, c[0] * a, c[0] * b], axis=-1)[None]

    masks = tf.ones((1, 5), tf.bool), tf.ones((1, 3), tf.bool)
    assert_equivalent(lambda: layer(c * 1, q * 1, *masks), by_the_paper, [c, q, layer.similarity])


def test_the_character_tables_are_a_convolution():
    layer, chars = CharacterCNN(char_width=4, filters=6), np.array([[5, 9, 0, 0, 0, 0], [1, 2, 3, 4, 5, 6]])
    for word, result in zip(chars, layer(chars), strict=True):
        embedded = layer.embeddings.numpy()[word[word > 0] - 1]
        expected = tf.nn.conv1d(embedded[None], layer.kernel.numpy(), 1, "SAME").numpy()[0].max(axis=0)
        np.testing.assert_allclose(result, np.maximum(expected, 0), atol=1e-6)
