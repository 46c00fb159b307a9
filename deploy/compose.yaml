# A team server with its worker and dashboard. `./make-secrets .env WORKSPACE` comes first.
name: handsoff

x-service: &service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  server:
    <<: *service
    # Every address of the container. `ports` decides who can reach it.
    command: [start-server, /etc/handsoff/server.conf, --bind, 0.0.0.0]
    environment:
      HANDSOFF_WORKSPACE: ${HANDSOFF_WORKSPACE:?run ./make-secrets .env WORKSPACE}
      HANDSOFF_ADMIN_PASSWORD: ${HANDSOFF_ADMIN_PASSWORD:?}
      HANDSOFF_WORKER_PASSWORD: ${HANDSOFF_WORKER_PASSWORD:?}
      HANDSOFF_RW_PASSWORD: ${HANDSOFF_RW_PASSWORD:?}
      HANDSOFF_RO_PASSWORD: ${HANDSOFF_RO_PASSWORD:?}
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["data:/data"]

  worker:
    <<: *service
    command: [handsoff-worker]
    environment:
      HANDSOFF_URL: redis://handsoff-worker:${HANDSOFF_WORKER_PASSWORD}@server:6379
      GH_TOKEN: ${GH_TOKEN:-}
    depends_on: [server]

  dashboard:
    <<: *service
    command:
      [handsoff, ui, --no-open, --host, 0.0.0.0, --port, "7433",
       --allow-host, "${HANDSOFF_UI_HOST:-localhost}"]
    environment:
      HANDSOFF_URL: redis://handsoff-${HANDSOFF_WORKSPACE}-rw:${HANDSOFF_RW_PASSWORD}@server:6379
      HANDSOFF_WORKSPACE: ${HANDSOFF_WORKSPACE}
      HANDSOFF_AS: dashboard
      HANDSOFF_UI_TOKEN: ${HANDSOFF_UI_TOKEN:?}
    ports: ["127.0.0.1:7433:7433"]
    depends_on: [server]

volumes:
  data:
