name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version-file: .python-version }
      - run: make test

  tf-serving:  # the conformance suite, against the stock server
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version-file: .python-version }
      - run: make .venv/.installed-dev
      - run: .venv/bin/keras-qa export --out "$RUNNER_TEMP/export"
      - run: EXPORT="$RUNNER_TEMP/export" docker compose --file serving/deploy/compose.yaml up --detach --build
      - run: curl --fail --silent --retry 30 --retry-delay 2 --retry-all-errors 127.0.0.1:8501/v1/models/qa/metadata
      - run: TF_SERVING_URL=http://127.0.0.1:8501 .venv/bin/pytest tests/serving/test_conformance.py -k tf_serving
