global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: queenside
    # One name stands for every replica.
    dns_sd_configs: [{names: [worker], type: A, port: 9464, refresh_interval: 5s}]
