groups:
- name: pennant
  rules:
  - alert: PennantComponentDown
    expr: max by (install, component) (up{install="$install"}) == 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No pod of {{ $labels.component }} answers in {{ $labels.install }}.
