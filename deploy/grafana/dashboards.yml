apiVersion: 1
providers:
  - name: queenside
    type: file
    options: {path: /etc/grafana/dashboards}
