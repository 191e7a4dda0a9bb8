"""The Apache Beam job that turns questions into TFRecords."""

import logging

# Without the [gcp] extra, importing Beam warns about BigQuery, which no job here uses.
logging.getLogger().addFilter(lambda record: not str(record.msg).startswith("apitools not found"))
