apiVersion: 1
providers:
  - name: gradepanel
    type: file
    options:
      path: /etc/grafana/dashboards
