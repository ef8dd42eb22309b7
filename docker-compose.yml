# Berth on PostgreSQL, with Prometheus and Grafana. docs/operations.md shows how to make the secrets.
name: berth

services:
  berth:
    build: .
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}
    environment:
      SPRING_DATASOURCE_URL: jdbc:postgresql://postgres/berth
      SPRING_DATASOURCE_USERNAME: berth
      SPRING_DATASOURCE_PASSWORD: ${POSTGRES_PASSWORD:?see docs/operations.md}
      BERTH_SECURITY_TOKENS_ADMIN: ${BERTH_ADMIN_TOKEN:?see docs/operations.md}
      BERTH_SECURITY_TOKENS_SCHEDULER: ${BERTH_SCHEDULER_TOKEN:?see docs/operations.md}
      BERTH_SECURITY_TOKENS_NODEAGENT: ${BERTH_NODE_AGENT_TOKEN:?see docs/operations.md}
      BERTH_SECURITY_TOKENS_VIEWER: ${BERTH_VIEWER_TOKEN:?see docs/operations.md}
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:8080/actuator/health/readiness"]
      interval: 5s
      timeout: 3s
      start_period: 2m
    stop_grace_period: 60s
    mem_limit: 2g
    read_only: true
    # SQLite's driver, which `berth restore` may use, loads its library from there.
    tmpfs: ["/tmp:exec"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_DB: berth
      POSTGRES_USER: berth
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docs/operations.md}
    healthcheck:
      # Over TCP, since the server that first fills the volume listens only on a socket file.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=berth]
      interval: 2s
      retries: 30
    volumes:
      - postgres:/var/lib/postgresql/data

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    secrets:
      - {source: viewer-token, mode: 0444}
    volumes:
      - ./examples/monitoring/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./examples/monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?see docs/operations.md}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/berth.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./examples/monitoring/grafana-datasource.yml:/etc/grafana/provisioning/datasources/berth.yml:ro
      - ./examples/monitoring/grafana-dashboards.yml:/etc/grafana/provisioning/dashboards/berth.yml:ro
      - ./examples/monitoring/dashboard.json:/etc/grafana/dashboards/berth.json:ro
      - grafana:/var/lib/grafana

secrets:
  viewer-token:
    environment: BERTH_VIEWER_TOKEN

volumes:
  postgres:
  prometheus:
  grafana:
