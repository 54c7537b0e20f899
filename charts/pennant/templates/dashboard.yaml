{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "pennant.labels" (list . "dashboard" .Values.dashboard.labels) | nindent 4 }}
data:
  pennant.json: {{ .Files.Get "dashboards/pennant.json" | quote }}
{{- end }}
