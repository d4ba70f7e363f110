# Adds a queue and workers: docker compose -f compose.yaml -f workers.yaml up -d --scale worker=8
services:
  orrery:
    environment:
      ORRERY_QUEUE: nats://nats:4222
    depends_on:
      nats: { condition: service_healthy }

  # It needs no volume: the daemon publishes the waiting jobs again if the queue loses them.
  nats:
    image: nats:2.10-alpine
    command: [--jetstream, --store_dir, /tmp, --http_port, "8222"]
    restart: unless-stopped
    user: 65532:65532
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, http://127.0.0.1:8222/healthz]
      interval: 5s
    deploy:
      resources:
        limits: { cpus: "0.5", memory: 256M }

  worker:
    build: ../..
    image: orrery-worker
    command: [worker]
    restart: unless-stopped
    environment:
      ORRERY_QUEUE: nats://nats:4222
      ORRERY_SERVER: http://orrery:7447
      ORRERY_API_KEY_FILE: /run/secrets/api-key
    secrets: [api-key]
    depends_on:
      orrery: { condition: service_healthy }
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    # A worker listens on no port.
    healthcheck: { disable: true }
    deploy:
      replicas: 2
      resources:
        limits: { cpus: "2", memory: 4G }
