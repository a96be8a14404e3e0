# NOT RUN: the project's tests start no containers.
#
# Three daemons behind nginx, on one Postgres and one S3 store; see docs/reference/installing.md.
name: acervo

x-s3-credentials: &s3-credentials
  AWS_ACCESS_KEY_ID: acervo
  AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?set S3_PASSWORD}

services:
  daemon:
    build: {context: .., dockerfile: deploy/Dockerfile, args: [COMMIT]}
    command: [serve, --config, /etc/acervo.yaml]
    configs: [{source: settings, target: /etc/acervo.yaml}]
    environment:
      <<: *s3-credentials
      ACERVO_DATABASE_URL: postgres://acervo@postgres/acervo
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    deploy: {replicas: 3}
    depends_on:
      postgres: {condition: service_healthy}
      bucket: {condition: service_completed_successfully}
    stop_grace_period: 30s
    restart: unless-stopped

  balancer:
    image: nginx:1.28
    configs: [{source: balancer, target: /etc/nginx/conf.d/default.conf}]
    ports: ["127.0.0.1:8080:80"]
    depends_on:
      daemon: {condition: service_healthy, restart: true}
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: acervo
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["catalog:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, acervo]
      interval: 2s
      retries: 30
    restart: unless-stopped

  # Downloads are redirected here, so the name must lead to the store both inside
  # the network and on the host, where *.localhost is loopback.
  s3:
    image: chrislusf/seaweedfs
    command: [server, -dir=/data, -s3, -master.telemetry=false, -volume.max=0]
    environment: *s3-credentials
    networks: {default: {aliases: [s3.localhost]}}
    ports: ["127.0.0.1:8333:8333"]
    volumes: ["store:/data"]
    restart: unless-stopped

  bucket:
    image: rclone/rclone:1
    command: [mkdir, ":s3:acervo-store", --s3-provider=SeaweedFS, --s3-env-auth, "--s3-endpoint=http://s3:8333", --retries=30, --retries-sleep=2s]
    environment: *s3-credentials
    depends_on: [s3]

configs:
  settings:
    content: |
      listen: 0.0.0.0:8080
      public_url: http://127.0.0.1:8080
      store: {type: s3, bucket: acervo-store, endpoint: "http://s3.localhost:8333"}
  balancer:
    content: |
      server {
          listen 80;
          client_max_body_size 0;
          proxy_http_version 1.1;
          proxy_request_buffering off;
          proxy_max_temp_file_size 0;
          proxy_read_timeout 1h;
          proxy_send_timeout 1h;
          location / { proxy_pass http://daemon:8080; }
      }

volumes:
  catalog:
  store:
