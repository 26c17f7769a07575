# With your settings in .env at the root of the clone:
#   docker compose -f deploy/compose.yaml up -d --build
#   docker compose -f deploy/compose.yaml exec reminderd reminderd jobs list
name: reminderd

services:
  reminderd:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        EXTRAS: postgres
    env_file: ../.env
    environment:
      REMINDERD_DATABASE_URL: postgresql://reminderd@/reminderd?host=/run/postgresql
    # For HTTP, put REMINDERD_HTTP=0.0.0.0:8080 and REMINDERD_PUBLIC_URL in .env, and publish the port:
    # ports: ["127.0.0.1:8080:8080"]
    volumes:
      - state:/var/lib/reminderd  # It holds the nightly backups.
      - socket:/run/postgresql
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    stop_grace_period: 20s
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17
    # The shared socket is the only way in, so there is no password to keep.
    network_mode: none
    environment:
      POSTGRES_USER: reminderd
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - database:/var/lib/postgresql/data
      - socket:/var/run/postgresql
    healthcheck:
      # Over TCP, since the temporary server of a first start also answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, reminderd]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  database:
  socket:
  state:
