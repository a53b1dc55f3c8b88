# Redis and any number of workers for one repository. See docs/scaling.md.
#
#   printf 'REDIS_PASSWORD=%s\nREPOSITORY=%s\n' "$(openssl rand -hex 24)" /path/to/project > .env
#   docker compose up --detach --build --scale worker=3
name: sluice

services:
  redis:
    image: redis:8-alpine
    command: [redis-server, /etc/redis.conf]
    configs:
      - source: redis
        target: /etc/redis.conf
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it to the output of openssl rand -hex 24}
    # Whoever can write to this Redis can run code on the workers.
    ports:
      - 127.0.0.1:${REDIS_PORT:-6379}:6379
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      retries: 30
    restart: unless-stopped

  worker:
    build: .
    image: sluice-worker
    pull_policy: build
    depends_on:
      redis:
        condition: service_healthy
    environment:
      SLUICE_REDIS_URL: redis://:${REDIS_PASSWORD:?set it to the output of openssl rand -hex 24}@redis:6379
      # These are passed on only where they are set.
      SLUICE_CONCURRENCY:
      SLUICE_PROJECT:
      ANTHROPIC_API_KEY:
      CLAUDE_CODE_OAUTH_TOKEN:
      CODEX_API_KEY:
    volumes:
      # Only the history, to clone from: the checkout's ignored files stay on the host.
      - type: bind
        source: ${REPOSITORY:?set it to the absolute path of your project}/.git
        target: /repository
        read_only: true
        bind:
          create_host_path: false
      # It has no name, so each replica gets its own.
      - /home/node
    # bubblewrap confines the agents, and Docker's default profiles forbid the namespaces and mounts that it makes.
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    # Time to save work in flight.
    stop_grace_period: 60s
    restart: unless-stopped

configs:
  redis:
    content: |
      requirepass "${REDIS_PASSWORD:?set it to the output of openssl rand -hex 24}"
      appendonly yes
      maxmemory-policy noeviction

volumes:
  redis:
