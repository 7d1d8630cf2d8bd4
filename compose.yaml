# A shared server: the app, a worker and PostgreSQL. Its variables come from .env; see docs/deployment.md.
x-studio: &studio
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    AUTOAGENTS_DATABASE_URL: postgresql://studio:${POSTGRES_PASSWORD:?Set it in .env}@database/studio
  # Keys that are saved in Settings are in this folder, so the workers need it too.
  volumes: [home:/data]
  depends_on:
    database: {condition: service_healthy}
  # Docker's own filters forbid the namespaces that the sandbox is made of. Remove this if agents run no code.
  security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]

services:
  app:
    <<: *studio
    ports: ["127.0.0.1:8501:8501"]
  worker:
    <<: *studio
    command: worker
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: studio
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, studio]
      interval: 2s
      retries: 30

volumes:
  home:
  database:
