# A Prometheus rule file. The operator puts the install's namespace and name in place of $install.
# Each rule ends in one comparison, so that a test can ask a real Prometheus for what is compared.
groups:
- name: pennant
  rules:
  - alert: PennantComponentDown
    expr: max by (install, component) (up{install="$install"}) == 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No {{ $labels.component }} pod of {{ $labels.install }} answers.
  - alert: PennantNoLeader
    expr: max by (install, component) (pennant_leader{install="$install"}) == 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No {{ $labels.component }} pod of {{ $labels.install }} holds the lease, so none is working.
  - alert: PennantInstallNotReady
    expr: max by (install) (pennant_install_ready{install="$install"}) == 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The Pennant resource {{ $labels.install }} is not Ready; its condition says why.
  - alert: PennantCertificateNotRenewed
    expr: time() - max by (install, certificate) (pennant_certificate_renewal_timestamp_seconds{install="$install"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The certificate {{ $labels.certificate }} of {{ $labels.install }} is past its renewal time.
  - alert: PennantAuthorityExpiring
    expr: >-
      (max by (install, certificate) (pennant_certificate_expiration_timestamp_seconds{install="$install", certificate=~".*-ca"})
      - time()) / 86400 < 30
    labels: {severity: critical}
    annotations:
      summary: The authority {{ $labels.certificate }} of {{ $labels.install }} expires within 30 days.
  - alert: PennantClusterNotReady
    expr: max by (install, member_cluster) (cluster_ready_state{install="$install"}) == 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: The member {{ $labels.member_cluster }} of {{ $labels.install }} is not Ready.
  - alert: PennantMemberTokenNotRenewed
    expr: time() - max by (install, member_cluster) (pennant_member_token_renewal_timestamp_seconds{install="$install"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The token for the member {{ $labels.member_cluster }} of {{ $labels.install }} is not being renewed, and will expire.
  - alert: PennantEvictionsPaused
    expr: max by (install) (pennant_evictions_paused{install="$install"}) == 1
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: Most members of {{ $labels.install }} are not Ready, so nothing fails over.
  - alert: PennantBindingsStuck
    expr: max by (install, state) (pennant_bindings{install="$install", state!="applied"}) > 0
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: '{{ $value }} bindings of {{ $labels.install }} are {{ $labels.state }}; their conditions say why.'
  - alert: PennantReconcilesFailing
    expr: >-
      sum by (install, controller) (rate(pennant_reconciles_total{install="$install", result="error"}[10m])
      or 0 * rate(pennant_reconciles_total{install="$install"}[10m]))
      / sum by (install, controller) (rate(pennant_reconciles_total{install="$install"}[10m])) > 0.25
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: More than a quarter of the {{ $labels.controller }} reconciles of {{ $labels.install }} fail.
  - alert: PennantQueueNotDraining
    expr: max by (install, controller) (min_over_time(pennant_queue_depth{install="$install"}[10m])) > 100
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: The {{ $labels.controller }} queue of {{ $labels.install }} stays above 100 jobs.
  - alert: PennantDeliverySlow
    expr: >-
      histogram_quantile(0.9, sum by (install, member_cluster, le)
      (rate(pennant_delivery_latency_seconds_bucket{install="$install"}[10m]))) > 30
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: One change in ten takes over 30 s to reach {{ $labels.member_cluster }} from {{ $labels.install }}.
  - alert: PennantDriftContested
    expr: max by (install, member_cluster) (pennant_drifted_fields{install="$install", state="contested"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Something in {{ $labels.member_cluster }} keeps changing fields, which {{ $labels.install }} no longer repairs.
