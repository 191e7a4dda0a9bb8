# The stock server with this folder's settings. Mount an export folder at /models/qa.
FROM tensorflow/serving:2.20.0
COPY *.config /config/
USER 65534
ENTRYPOINT ["tensorflow_model_server", \
    "--rest_api_port=8501", \
    "--model_config_file=/config/models.config", \
    "--model_config_file_poll_wait_seconds=10", \
    "--allow_version_labels_for_unavailable_models", \
    "--enable_batching", \
    "--batching_parameters_file=/config/batching.config", \
    "--monitoring_config_file=/config/monitoring.config"]
