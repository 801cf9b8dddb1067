# Needs POSTGRES_PASSWORD and SEARXNG_SECRET in a file named .env; see docs/deployment.md.
name: seepage

x-seepage: &seepage
  build: .
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["home:/data"] # the key, and the settings that are changed in the dashboard
  networks: [default, database]
  env_file: [.env] # so that any setting can go there
  environment:
    SEEPAGE_DATABASE_URL: postgresql://seepage:${POSTGRES_PASSWORD:?Put one in .env}@postgres/seepage
    SEEPAGE_SOURCES: ${SEEPAGE_SOURCES:-searxng}
    SEEPAGE_SEARXNG_URL: http://searxng:8080
  depends_on:
    postgres: { condition: service_healthy }
    searxng: { condition: service_started }

services:
  seepage:
    <<: *seepage
    ports: ["127.0.0.1:8470:8470"]

  worker:
    <<: *seepage
    command: [worker]
    stop_grace_period: 1m # to finish the batch in hand

  postgres:
    image: postgres:17
    restart: unless-stopped
    networks: [database]
    volumes: ["database:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: seepage
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put one in .env}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=seepage]
      interval: 5s
      retries: 12

  searxng:
    image: searxng/searxng:latest # its engines stop working unless it is kept up to date
    restart: unless-stopped
    volumes: ["./deploy/searxng.yml:/etc/searxng/settings.yml:ro"]
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:?Put one in .env}
    logging: { driver: none } # it logs the URL of a request that fails, and that holds the query

networks:
  database: { internal: true }

volumes:
  home:
  database:
