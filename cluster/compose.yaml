# docker compose -f cluster/compose.yaml up --build --scale worker=3
x-node: &node
  build: { context: .., dockerfile: cluster/Dockerfile }
  init: true
  restart: unless-stopped
  shm_size: 2gb
  environment:
    RAY_AUTH_TOKEN_PATH: /token/token

services:
  head:
    <<: *node
    # The dashboard must listen beyond the container's loopback. The host publishes it on its own.
    command: [/opt/gbs_dist/cluster/start-head.sh, --num-cpus=0, --dashboard-host=0.0.0.0]
    ports: ["127.0.0.1:8265:8265"]
    volumes: ["token:/token", "results:/results"]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8265))"]
      interval: 5s
      retries: 24

  worker:
    <<: *node
    command: [/opt/gbs_dist/cluster/start-worker.sh, "head:6379"]
    # Ray counts a node's cores and memory by these limits. Without them, each claims the whole host.
    cpus: ${WORKER_CPUS:-2}
    mem_limit: ${WORKER_MEMORY:-4g}
    volumes: ["token:/token:ro"]
    depends_on:
      head: { condition: service_healthy }

volumes:
  token:
  results:
