# EXPORT=/path/to/export docker compose up
services:
  qa:
    build: .
    ports:
      - "127.0.0.1:8501:8501"  # the server has no authentication, and no flag for its own address
    volumes:
      - "${EXPORT:?set EXPORT to the full path of an export folder}:/models/qa:ro"
      - ".:/config:ro"  # so that an edit to models.config takes effect without a restart
    read_only: true
    restart: unless-stopped
