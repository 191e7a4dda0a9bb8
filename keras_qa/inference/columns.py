"""A graph's outputs as plain Python values."""

from collections.abc import Mapping
from typing import Any

import numpy as np

_decode = np.frompyfunc(bytes.decode, 1, 1)


def plain_values(column: np.ndarray) -> list[Any]:
    return np.asarray(_decode(column) if column.dtype == object else column).tolist()


def rows_of(columns: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
