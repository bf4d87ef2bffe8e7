# Any Debian 13 will do. Its pg_dump must be no older than the Postgres in compose.yaml.
ARG BASE=debian:trixie-slim

FROM $BASE AS system
# More programs for projects' commands, such as "chromium nodejs npm postgresql".
ARG PACKAGES
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        bubblewrap ca-certificates postgresql-client python3 tini $PACKAGES \
    && apt-get clean && rm -rf /var/lib/apt/lists/*

FROM system AS build
RUN apt-get update && apt-get install -y --no-install-recommends binutils python3-venv
ARG PIP_INDEX_URL
ENV UV_DEFAULT_INDEX=$PIP_INDEX_URL UV_NO_CACHE=1 VIRTUAL_ENV=/opt/agency PATH=/opt/uv/bin:$PATH
RUN python3 -m venv /opt/uv && pip install --no-cache-dir "uv>=0.14,<1" && uv venv /opt/agency
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN uv export --quiet --frozen --no-dev --no-emit-project -o locked.txt \
    && uv pip install --require-hashes -r locked.txt
# Playwright's own Node is there to drive Chromium. The rest is for debuggers and translators.
RUN cd /opt/agency/lib/python3*/site-packages \
    && { command -v chromium || rm -r playwright/driver; } \
    && strip --strip-unneeded rattler/*.so uvloop/*.so \
    && find django rest_framework -name '*.po' -delete \
    && find drf_spectacular_sidecar -name '*.map' -delete
COPY . .
RUN uv pip install --no-deps .

FROM system
RUN useradd --uid 1000 --create-home agency && install -d -o agency -g agency -m 700 /data /secrets
COPY --from=build /opt/agency /opt/agency
ENV PATH=/opt/agency/bin:$PATH AGENCY_HOME=/data LANG=C.UTF-8
USER 1000
WORKDIR /home/agency
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--"]
CMD ["agency", "serve", "--host", "0.0.0.0"]
