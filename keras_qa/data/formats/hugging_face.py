"""Rows as Hugging Face data sets store them: JSON Lines and Parquet. Both stream."""

import itertools
from collections.abc import Iterator

from keras_qa.data.files import read_json_lines
from keras_qa.data.formats.rows import Row, column_name, record_row
from keras_qa.errors import UserError
from keras_qa.storage import Path, reading

BATCH_ROWS = 256


def read_lines(path: Path) -> Iterator[Row]:
    return (record_row(f"{path}, line {number}", record) for number, record in read_json_lines(path))


def read_parquet(path: Path) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    try:
        with reading(path) as file:
            table = pyarrow.parquet.ParquetFile(file, buffer_size=2**20)
            columns = [name for name in table.schema_arrow.names if column_name(name)] or None
            batches = (batch.to_pylist() for batch in table.iter_batches(BATCH_ROWS, columns=columns))
            for number, record in enumerate(itertools.chain.from_iterable(batches), start=1):
                yield record_row(f"{path}, row {number}", record)
    except (pyarrow.ArrowException, OSError) as error:
        raise UserError(f"{path} is not a whole Parquet file: {error}") from error
