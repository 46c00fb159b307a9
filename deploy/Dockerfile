# One image for the server, the worker and the dashboard. Build it from the repository's root.
FROM python:3.13-slim-trixie

# The worker asks gh for the status of pull requests.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends redis-server gh \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home handsoff \
    && install -d -o handsoff -g handsoff -m 700 /data

COPY pyproject.toml README.md /src/
COPY handsoff /src/handsoff
COPY workers /src/workers
RUN pip install --no-cache-dir /src && rm -rf /src

COPY deploy/server.conf /etc/handsoff/server.conf
COPY deploy/start-server /usr/local/bin/start-server

USER 10001
WORKDIR /data
CMD ["handsoff-worker"]
