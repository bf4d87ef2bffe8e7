# `docker compose up` starts Agency and prints the one-time link. See docs/deployment.md.
name: agency

x-build: &build
  context: .
  args: [BASE, PACKAGES, PIP_INDEX_URL]

x-agency: &agency
  build: *build
  restart: unless-stopped
  depends_on:
    db: {condition: service_healthy}
  env_file:
    - {path: .env, required: false}
  environment:
    AGENCY_HOME: /data
    AGENCY_URL: ${AGENCY_URL:-http://localhost:${PORT:-8000}}
    DATABASE_URL: postgresql://agency@db/agency
    PGPASSFILE: /secrets/pgpass
    # The port is open only to the host, whose proxy arrives from one of Docker's own addresses.
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
  volumes:
    - data:/data
    - secrets:/secrets:ro
  cap_drop: [ALL]
  security_opt:
    - no-new-privileges
    # Bubblewrap must create namespaces, mount inside them, and mount a /proc of its own.
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined

services:
  web:
    <<: *agency
    ports: ["127.0.0.1:${PORT:-8000}:8000"]

  worker:
    <<: *agency
    command: [agency, worker]
    healthcheck: {disable: true}  # The image's check asks the web server.

  db:
    image: postgres:17
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    shm_size: 256mb
    depends_on:
      password: {condition: service_completed_successfully}
    environment:
      POSTGRES_USER: agency
      POSTGRES_PASSWORD_FILE: /secrets/password
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/secrets:ro
    healthcheck:
      # Over TCP, because the server that first sets up the database listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=agency]
      interval: 2s
      retries: 60

  # Makes the database's password, the first time.
  password:
    build: *build
    network_mode: none
    cap_drop: [ALL]
    healthcheck: {disable: true}
    volumes:
      - data:/data
      - secrets:/secrets
    command:
      - sh
      - -ec
      - |
        cd /secrets
        umask 077
        test -s pgpass && exit
        python -c 'import secrets; print(secrets.token_hex(32))' > password
        sed 's/^/db:*:*:agency:/' password > pgpass

volumes:
  data:
  database:
  secrets:
