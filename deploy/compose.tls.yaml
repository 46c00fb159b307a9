# Lets other machines in, over TLS only. tls/server.crt and tls/server.key must be readable by
# user 10001. Use it as `docker compose -f compose.yaml -f compose.tls.yaml up -d`.
services:
  server:
    command:
      [start-server, /etc/handsoff/server.conf, --bind, 0.0.0.0, --tls-port, "6380",
       --tls-cert-file, /etc/handsoff/tls/server.crt, --tls-key-file, /etc/handsoff/tls/server.key,
       --tls-auth-clients, "no"]
    ports: ["6380:6380"]
    volumes: ["./tls:/etc/handsoff/tls:ro"]
