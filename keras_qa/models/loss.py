"""The one loss, kept outside the models."""

from keras import ops

from keras_qa.layers import Tensor


def span_loss(outputs: dict[str, Tensor], start: Tensor, end: Tensor) -> Tensor:
    """The summed cross-entropy of the gold `start` and `end` slots [batch], for each row."""
    losses = [
        ops.sparse_categorical_crossentropy(gold, outputs[side], from_logits=True)
        for side, gold in (("start", start), ("end", end))
    ]
    return losses[0] + losses[1]
