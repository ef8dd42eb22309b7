global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: berth
    metrics_path: /actuator/prometheus
    authorization:
      credentials_file: /run/secrets/viewer-token
    # List each replica, not a load balancer in front of them.
    static_configs:
      - targets: ["berth:8080"]
