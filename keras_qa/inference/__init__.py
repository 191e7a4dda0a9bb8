"""From text to answers: decoding, calibration, model folders and `Reader`."""
