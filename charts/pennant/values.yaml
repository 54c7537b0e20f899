# The one Pennant image. The operator runs it, and gives it to the agent, the scheduler and the webhook.
image:
  repository: localhost/pennant
  tag: ""  # default: the chart's appVersion
  digest: ""
  pullPolicy: IfNotPresent

pennant:
  # false leaves the Pennant resource to you.
  create: true
  name: ""  # default: the release's name
  # Passed through whole: `kubectl explain pennant.spec` is the reference.
  spec: {}

rbac:
  # Makes the agent of pennant.name a cluster administrator, which a Pull agent must be to apply any manifest.
  # Default: true if pennant.spec.member is set.
  memberAgent: null

operator:
  # false leaves the install to an operator that already watches this namespace, and to that operator's image.
  enabled: true
  replicas: 1
  # true watches every namespace, and needs the operator's rights in all of them.
  allNamespaces: false
  logLevel: info
  extraArgs: {}
  labels: {}
  annotations: {}
  serviceAccountAnnotations: {}
  strategy: {}
  sidecars: []
  podMonitor:
    enabled: true  # when the cluster serves the kind
    labels: {}

  # The options from here on also apply to the hook.
  podLabels: {}
  podAnnotations: {}
  imagePullSecrets: []
  resources:
    requests: {cpu: 10m, memory: 32Mi}
  env: []
  volumes: []
  volumeMounts: []
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  priorityClassName: ""
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}

# The Job that upgrades the Pennant CRD before each install and upgrade. It takes the operator's pod options; any of
# them that you set here wins, and maps merge by key.
hook:
  enabled: true

# A ConfigMap with the Grafana dashboard, labelled for Grafana's sidecar.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}
