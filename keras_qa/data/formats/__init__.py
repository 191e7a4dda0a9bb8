"""One reader for each kind of question file. `keras_qa.data.sources` chooses among them."""
