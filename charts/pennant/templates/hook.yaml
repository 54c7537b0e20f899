{{- define "pennant.hook" -}}
helm.sh/hook: pre-install,pre-upgrade
helm.sh/hook-weight: {{ quote . }}
helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
{{- if and .Values.operator.enabled .Values.hook.enabled }}
{{- $name := printf "%s-crd" .Release.Name }}
{{- $role := printf "%s:crd" (include "pennant.clusterName" .) }}
{{- $options := mergeOverwrite (omit .Values.operator "sidecars" | deepCopy) .Values.hook }}
# Helm creates what is in crds/ once and never touches it again. This Job brings the CRD up to the image's version.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  annotations: {{- include "pennant.hook" 1 | nindent 4 }}
spec:
  backoffLimit: 3
  template:
    {{- include "pennant.pod" (dict "root" . "component" "crd" "options" $options "args" (list "install-crd") "container" dict "spec" (dict "restartPolicy" "Never")) | nindent 4 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  annotations: {{- include "pennant.hook" 0 | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $role }}
  annotations: {{- include "pennant.hook" 0 | nindent 4 }}
rules:
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [pennants.operator.pennant.dev]
  verbs: [get, list, watch, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $role }}
  annotations: {{- include "pennant.hook" 0 | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $role }}}
subjects:
- {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
