"""The Apache Beam job that turns questions into TFRecords."""
