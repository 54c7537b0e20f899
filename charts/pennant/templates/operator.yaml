{{- if .Values.operator.enabled }}
{{- /* Operators in one namespace would share a lease, and the leader's image would go to every install. */}}
{{- range (lookup "apps/v1" "Deployment" .Release.Namespace "").items }}
{{- $labels := .metadata.labels | default dict }}
{{- $release := get $labels "app.kubernetes.io/instance" }}
{{- if and (eq (get $labels "app.kubernetes.io/name") "pennant") (eq (get $labels "app.kubernetes.io/component") "operator") (ne $release $.Release.Name) }}
{{- fail (printf "the release %s already runs an operator in this namespace; set operator.enabled=false to share it, or use another namespace" $release) }}
{{- end }}
{{- end }}
{{- $operator := .Values.operator }}
{{- $flags := dict "image" (include "pennant.image" .) "metrics-address" "0.0.0.0:8080" "log-format" "json" "log-level" $operator.logLevel }}
{{- if $operator.allNamespaces }}{{ $_ := set $flags "all-namespaces" "" }}{{ end }}
{{- range $name, $value := $operator.extraArgs }}{{ $_ := set $flags $name $value }}{{ end }}
{{- $args := list "operator" }}
{{- range $name, $value := $flags }}
{{- $args = append $args (eq $value "" | ternary (printf "--%s" $name) (printf "--%s=%s" $name $value)) }}
{{- end }}
{{- $container := dict
  "ports" (list (dict "name" "metrics" "containerPort" 8080))
  "readinessProbe" (dict "httpGet" (dict "path" "/readyz" "port" "metrics") "periodSeconds" 3 "timeoutSeconds" 5)
  "livenessProbe" (dict "httpGet" (dict "path" "/healthz" "port" "metrics") "periodSeconds" 30 "timeoutSeconds" 10) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-operator
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "pennant.labels" (list . "operator" $operator.labels) | nindent 4 }}
  annotations: {{- include "pennant.annotations" $operator.annotations | nindent 4 }}
spec:
  replicas: {{ $operator.replicas }}
  {{- with $operator.strategy }}
  strategy: {{- toYaml . | nindent 4 }}
  {{- end }}
  selector:
    matchLabels: {{- include "pennant.selector" (list . "operator") | nindent 6 }}
  template:
    {{- include "pennant.pod" (dict "root" . "component" "operator" "options" $operator "args" $args "container" $container "spec" dict) | nindent 4 }}
{{- if gt (int $operator.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}-operator
  namespace: {{ .Release.Namespace | quote }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "pennant.selector" (list . "operator") | nindent 6 }}
{{- end }}
{{- if and $operator.podMonitor.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PodMonitor") }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ .Release.Name }}-operator
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "pennant.labels" (list . "operator" $operator.podMonitor.labels) | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "pennant.selector" (list . "operator") | nindent 6 }}
  podMetricsEndpoints:
  - port: metrics
    # A series about one install already says which. The rest count towards this release's.
    honorLabels: true
    relabelings:
    - {action: replace, targetLabel: install, replacement: {{ printf "%s/%s" .Release.Namespace (include "pennant.name" .) | quote }}}
    - {action: replace, targetLabel: component, replacement: operator}
{{- end }}
{{- end }}
