# A Sluice worker. Add your project's toolchain in an image that starts FROM this one.
FROM node:22-bookworm-slim AS package
WORKDIR /source
COPY . .
RUN mkdir /package && npm pack --pack-destination /package

FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git procps tini \
  && rm -rf /var/lib/apt/lists/*

ARG AGENTS="@anthropic-ai/claude-code @openai/codex"
RUN --mount=from=package,source=/package,target=/package \
  npm install --global /package/sluice-*.tgz $AGENTS && npm cache clean --force
COPY scripts/worker-entrypoint.sh /usr/local/bin/sluice-worker

# The mounted repository belongs to a user of the host.
RUN git config --system safe.directory /repository

USER node
WORKDIR /home/node
# The clone, the slots and saved work. Every container needs its own.
VOLUME /home/node
ENTRYPOINT ["tini", "--", "sluice-worker"]
