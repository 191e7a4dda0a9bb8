# The image of Dataflow's workers. From the repository's root: docker build -f beam_jobs/Dockerfile -t IMAGE .
# Its Python and Beam must be the launcher's.
FROM apache/beam_python3.14_sdk:2.79.0
WORKDIR /opt/keras-qa
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY keras_qa keras_qa
COPY beam_jobs beam_jobs
COPY serving serving
COPY pipeline pipeline
RUN pip install --no-cache-dir --constraint requirements.lock ".[gcp]"
ENV TF_CPP_MIN_LOG_LEVEL=2
