# For `promtool test rules`: a healthy install raises nothing, and each fault raises its own alert.
rule_files: [alerts.yaml]
tests:
- name: healthy
  interval: 1m
  input_series:
  - {series: 'up{install="$install", component="agent", pod="a"}', values: 1x60}
  - {series: 'up{install="$install", component="agent", pod="b"}', values: 0x60}
  - {series: 'up{install="another", component="webhook"}', values: 0x60}
  - {series: 'pennant_leader{install="$install", component="agent", pod="a"}', values: 1x60}
  - {series: 'pennant_leader{install="$install", component="agent", pod="b"}', values: 0x60}
  - {series: 'pennant_install_ready{install="$install"}', values: 1x50 0x9}
  - {series: 'pennant_certificate_renewal_timestamp_seconds{install="$install", certificate="admin"}', values: 4000x60}
  - {series: 'pennant_certificate_expiration_timestamp_seconds{install="$install", certificate="admin"}', values: 6000x60}
  - {series: 'pennant_certificate_expiration_timestamp_seconds{install="$install", certificate="hub-ca"}', values: 9000000x60}
  - {series: 'cluster_ready_state{install="$install", member_cluster="one"}', values: 1x60}
  - {series: 'pennant_member_token_renewal_timestamp_seconds{install="$install", member_cluster="one"}', values: 3000x60}
  - {series: 'pennant_drifted_fields{install="$install", member_cluster="one", state="reported"}', values: 3x60}
  - {series: 'pennant_bindings{install="$install", state="applied"}', values: 500x60}
  - {series: 'pennant_reconciles_total{install="$install", controller="agent", result="error"}', values: 0+1x60}
  - {series: 'pennant_reconciles_total{install="$install", controller="agent", result="success"}', values: 0+9x60}
  - {series: 'pennant_queue_depth{install="$install", controller="agent"}', values: 0x50 5000x9}
  - {series: 'pennant_delivery_latency_seconds_bucket{install="$install", member_cluster="one", le="30"}', values: 0+1x60}
  - {series: 'pennant_delivery_latency_seconds_bucket{install="$install", member_cluster="one", le="+Inf"}', values: 0+1x60}
  promql_expr_test:
  - {expr: 'ALERTS{alertstate="firing"}', eval_time: 1h, exp_samples: []}
- name: broken
  interval: 1m
  input_series:
  - {series: 'up{install="$install", component="webhook"}', values: 0x60}
  - {series: 'pennant_leader{install="$install", component="agent"}', values: 0x60}
  - {series: 'pennant_install_ready{install="$install"}', values: 0x60}
  - {series: 'pennant_certificate_renewal_timestamp_seconds{install="$install", certificate="admin"}', values: 60x60}
  - {series: 'pennant_certificate_expiration_timestamp_seconds{install="$install", certificate="hub-ca"}', values: 90000x60}
  - {series: 'cluster_ready_state{install="$install", member_cluster="one"}', values: 0x60}
  - {series: 'pennant_member_token_renewal_timestamp_seconds{install="$install", member_cluster="one"}', values: 60x60}
  - {series: 'pennant_drifted_fields{install="$install", member_cluster="one", state="contested"}', values: 1x60}
  - {series: 'pennant_bindings{install="$install", state="unscheduled"}', values: 2x60}
  - {series: 'pennant_evictions_paused{install="$install"}', values: 1x60}
  - {series: 'pennant_reconciles_total{install="$install", controller="agent", result="error"}', values: 0+1x60}
  - {series: 'pennant_queue_depth{install="$install", controller="agent"}', values: 5000x60}
  - {series: 'pennant_delivery_latency_seconds_bucket{install="$install", member_cluster="one", le="30"}', values: 0x60}
  - {series: 'pennant_delivery_latency_seconds_bucket{install="$install", member_cluster="one", le="120"}', values: 0+1x60}
  - {series: 'pennant_delivery_latency_seconds_bucket{install="$install", member_cluster="one", le="+Inf"}', values: 0+1x60}
  promql_expr_test:
  - expr: count by (alertname) (ALERTS{alertstate="firing"})
    eval_time: 1h
    exp_samples:
    - {labels: '{alertname="PennantComponentDown"}', value: 1}
    - {labels: '{alertname="PennantNoLeader"}', value: 1}
    - {labels: '{alertname="PennantInstallNotReady"}', value: 1}
    - {labels: '{alertname="PennantCertificateNotRenewed"}', value: 1}
    - {labels: '{alertname="PennantAuthorityExpiring"}', value: 1}
    - {labels: '{alertname="PennantClusterNotReady"}', value: 1}
    - {labels: '{alertname="PennantMemberTokenNotRenewed"}', value: 1}
    - {labels: '{alertname="PennantDriftContested"}', value: 1}
    - {labels: '{alertname="PennantEvictionsPaused"}', value: 1}
    - {labels: '{alertname="PennantBindingsStuck"}', value: 1}
    - {labels: '{alertname="PennantReconcilesFailing"}', value: 1}
    - {labels: '{alertname="PennantQueueNotDraining"}', value: 1}
    - {labels: '{alertname="PennantDeliverySlow"}', value: 1}
