{{- if .Values.pennant.create }}
apiVersion: operator.pennant.dev/v1alpha1
kind: Pennant
metadata:
  name: {{ include "pennant.name" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
spec: {{- toYaml .Values.pennant.spec | nindent 2 }}
{{- end }}
