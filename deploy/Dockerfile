# From the root of the clone: docker build -f deploy/Dockerfile -t reminderd .
FROM python:3.11-slim AS build
ARG EXTRAS="postgres"
RUN pip install --no-cache-dir uv
WORKDIR /src
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/reminderd uv sync --frozen --no-dev --no-editable --no-cache \
    --compile-bytecode $(for extra in $EXTRAS; do echo --extra "$extra"; done)

FROM python:3.11-slim
RUN apt-get update && apt-get install -y --no-install-recommends fonts-noto-cjk fonts-noto-core \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --user-group --home-dir /var/lib/reminderd reminderd \
    && install -d -m 700 -o reminderd -g reminderd /var/lib/reminderd
COPY --from=build /opt/reminderd /opt/reminderd
ENV PATH=/opt/reminderd/bin:$PATH STATE_DIRECTORY=/var/lib/reminderd
USER 10001:10001
WORKDIR /var/lib/reminderd
VOLUME /var/lib/reminderd
HEALTHCHECK --interval=1m --timeout=20s --start-period=1m CMD ["reminderd", "status", "--check"]
ENTRYPOINT ["reminderd"]
CMD ["run"]
