global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: gradepanel
    authorization:
      # It holds what `gradepanel keys create prometheus --role monitor --days 0` prints.
      credentials_file: /run/secrets/metrics_key
    # List each API process, and not a load balancer: its request metrics are its own.
    static_configs:
      - targets: ["api:8000"]
