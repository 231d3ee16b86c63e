# Dakik on a PostgreSQL of its own. It needs POSTGRES_PASSWORD and DAKIK_ADMIN_KEY, here or in a file .env beside this one.
name: dakik

services:
  dakik:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      DAKIK_DATABASE_URL: postgres://dakik@postgres/${DATABASE:-dakik}?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      DAKIK_ADMIN_KEY: ${DAKIK_ADMIN_KEY:?choose at least 20 random characters}
      DAKIK_PUBLIC_URL: ${DAKIK_PUBLIC_URL:-http://127.0.0.1:8080}
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres: {condition: service_healthy}
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    # A restore from standard input needs a writable /tmp.
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17
    command: [postgres, -c, shared_buffers=256MB, -c, max_wal_size=4GB]
    environment:
      POSTGRES_USER: dakik
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - postgres:/var/lib/postgresql/data
    # Checks over TCP. The temporary server that sets up a new volume listens only on a socket, so it does not pass as ready.
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dakik]
      interval: 2s
      retries: 30
    restart: unless-stopped
    shm_size: 256mb

volumes:
  postgres:
