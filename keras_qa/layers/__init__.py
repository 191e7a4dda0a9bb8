"""What the models are made of, in `keras.ops`. A mask is [batch, length], true on real tokens, padded on the right."""

from typing import Any

Tensor = Any  # of whichever back end Keras runs on
