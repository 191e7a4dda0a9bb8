"""The one loss, kept outside the models. `start` and `end` are the gold slots [batch]; each row gets its own loss."""

from keras import ops

from keras_qa.layers import Tensor


def span_loss(outputs: dict[str, Tensor], start: Tensor, end: Tensor) -> Tensor:
    """The summed cross-entropy of the start and the end."""
    return _cross_entropy(outputs["start"], start) + _cross_entropy(outputs["end"], end)


def training_loss(outputs: dict[str, Tensor], start: Tensor, end: Tensor) -> Tensor:
    """For a model with parts, the weighted sum of their span losses."""
    if "part_weights" not in outputs:
        return span_loss(outputs, start, end)
    starts, ends, weights = (
        ops.unstack(outputs[name], axis=1) for name in ("start_parts", "end_parts", "part_weights")
    )
    return sum(w * span_loss({"start": s, "end": e}, start, end) for s, e, w in zip(starts, ends, weights, strict=True))


def _cross_entropy(logits: Tensor, gold: Tensor) -> Tensor:
    return ops.sparse_categorical_crossentropy(gold, logits, from_logits=True)
