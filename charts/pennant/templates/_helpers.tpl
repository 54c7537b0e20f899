{{- define "pennant.name" -}}
{{ .Values.pennant.name | default .Release.Name }}
{{- end }}

{{/* A prefix for cluster-scoped objects that no other release can have. */}}
{{- define "pennant.clusterName" -}}
pennant:{{ .Release.Namespace }}:{{ .Release.Name }}
{{- end }}

{{- define "pennant.image" -}}
{{- with .Values.image -}}
{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}{{ with .digest }}@{{ . }}{{ end }}
{{- end }}
{{- end }}

{{/* Takes the root and a component. */}}
{{- define "pennant.selector" -}}
app.kubernetes.io/name: pennant
app.kubernetes.io/instance: {{ (index . 0).Release.Name | quote }}
app.kubernetes.io/component: {{ index . 1 }}
{{- end }}

{{/* Takes the root, a component and the user's labels. */}}
{{- define "pennant.labels" -}}
{{ merge (include "pennant.selector" . | fromYaml) (index . 2 | default dict) | toYaml }}
{{- end }}

{{/*
Takes the user's annotations. Helm applies server-side, which drops a whole map, with the keys that admission added,
once Helm's last key in it goes. So Helm always has one.
*/}}
{{- define "pennant.annotations" -}}
{{ merge (dict "pennant.dev/chart" "pennant") (. | default dict) | toYaml }}
{{- end }}

{{/* The pod template of the operator or the hook. Takes root, component, options, args, container and spec. */}}
{{- define "pennant.pod" -}}
{{- $given := dict }}
{{- range $key, $value := .options }}{{ if $value }}{{ $_ := set $given $key $value }}{{ end }}{{ end }}
{{- $podName := dict "name" "POD_NAME" "valueFrom" (dict "fieldRef" (dict "fieldPath" "metadata.name")) }}
{{- $container := merge .container (pick $given "resources" "volumeMounts" "securityContext") (dict
  "name" .component
  "image" (include "pennant.image" .root)
  "imagePullPolicy" .root.Values.image.pullPolicy
  "args" .args
  "env" (prepend ($given.env | default list) $podName)
  "terminationMessagePolicy" "FallbackToLogsOnError") }}
{{- $spec := merge .spec (pick $given
  "imagePullSecrets" "volumes" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName") (dict
  "serviceAccountName" (printf "%s-%s" .root.Release.Name .component)
  "securityContext" ($given.podSecurityContext | default dict)
  "containers" (prepend ($given.sidecars | default list) $container)) -}}
metadata:
  labels: {{- include "pennant.labels" (list .root .component $given.podLabels) | nindent 4 }}
  annotations: {{- include "pennant.annotations" $given.podAnnotations | nindent 4 }}
spec: {{- toYaml $spec | nindent 2 }}
{{- end }}
