# Workers behind nginx, with Prometheus, Grafana and Jaeger. docs/operating.md has the commands.
name: queenside

services:
  worker:
    build: .
    deploy:
      replicas: 2
    environment:
      OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4317
      OTEL_SERVICE_NAME: queenside
      QUEENSIDE_HTTP_LISTEN: 0.0.0.0:8080
      # The port is published on loopback, so no other name can be meant.
      QUEENSIDE_ALLOW_HOST: nginx
    healthcheck:
      test: [CMD, curl, -fsS, "http://localhost:9464/healthz"]
      interval: 5s
      timeout: 3s
    # Longer than the worker's own grace time.
    stop_grace_period: 15s
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped

  nginx:
    image: nginx:1.28-alpine
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "50051"]
      interval: 5s
    depends_on:
      worker:
        condition: service_healthy
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/alerts.yml:/etc/prometheus/alerts.yml:ro
    ports: ["127.0.0.1:9090:9090"]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:9090/-/healthy"]
      interval: 10s

  grafana:
    image: grafana/grafana:12.3.0
    environment:
      # Anyone on this machine may look, and nobody can log in to change it.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/queenside.json
    volumes:
      - ./deploy/grafana/datasources.yml:/etc/grafana/provisioning/datasources/queenside.yml:ro
      - ./deploy/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/queenside.yml:ro
      - ./deploy/grafana/dashboard.json:/etc/grafana/dashboards/queenside.json:ro
    ports: ["127.0.0.1:3000:3000"]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:3000/api/health"]
      interval: 10s

  jaeger:
    image: jaegertracing/jaeger:2.11.0
    ports: ["127.0.0.1:16686:16686"]
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:13133/status"]
      interval: 10s

  load:
    profiles: [load]
    build: .
    command: [load, --server, "nginx:50051", --streams, "8", --duration, 30s, --max-errors, "0"]
    healthcheck:
      disable: true
    depends_on:
      nginx:
        condition: service_healthy
