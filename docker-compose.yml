# mkdir home && docker compose run --rm hub init && docker compose up -d
# `docker compose logs hub` has the link to the dashboard. docs/operations.md has the rest.

# Docker's default keeps a log for ever.
x-logging: &logging
  driver: local
  options: { max-size: 10m, max-file: "3" }

x-arnes: &arnes
  logging: *logging
  build: .
  # The owner of ./home. Set ARNES_UID and ARNES_GID if yours are not 1000.
  user: ${ARNES_UID:-1000}:${ARNES_GID:-1000}
  init: true
  restart: unless-stopped
  # A stop gives the calls in flight 20 s, and then needs a moment to record them.
  stop_grace_period: 35s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    ARNES_REDIS_URL: redis://redis:6379
  volumes:
    - type: bind
      source: ./home
      target: /home/arnes
      bind: { create_host_path: false }
  depends_on:
    redis: { condition: service_healthy }
  # Healthy while Redis lists a hub or a worker of this container. One that stands aside is listed with no role.
  healthcheck:
    test: [CMD-SHELL, 'arnes status --json | grep -qE "\"role\":\"(hub|worker)\",\"host\":\"$$(hostname)\""']
    interval: 60s
    timeout: 30s
    start_period: 60s
    retries: 3

services:
  redis:
    image: redis:7.4-alpine
    user: redis
    logging: *logging
    command:
      [redis-server, --appendonly, "yes", --appendfsync, always, --save, "", --maxmemory-policy, noeviction]
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      timeout: 3s
      retries: 24

  hub:
    <<: *arnes
    command: [start]
    # For this machine alone. docs/http.md says how to reach it from others.
    ports: ["127.0.0.1:${ARNES_PORT:-7058}:7058"]

  # The hub is a worker too. For more or none: docker compose up -d --scale worker=N
  worker:
    <<: *arnes
    command: [worker]

volumes:
  redis:
