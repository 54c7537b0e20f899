{{- if .Values.operator.enabled }}
{{- $name := printf "%s-operator" .Release.Name }}
{{- $wide := .Values.operator.allNamespaces }}
{{- $kind := $wide | ternary "ClusterRole" "Role" }}
{{- $role := $wide | ternary (printf "%s:operator" (include "pennant.clusterName" .)) $name }}
{{- $subjects := list (dict "kind" "ServiceAccount" "name" $name "namespace" .Release.Namespace) | toJson }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "pennant.selector" (list . "operator") | nindent 4 }}
  annotations: {{- include "pennant.annotations" .Values.operator.serviceAccountAnnotations | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $role }}
  {{- if not $wide }}
  namespace: {{ .Release.Namespace | quote }}
  {{- end }}
rules:
- {apiGroups: [operator.pennant.dev], resources: [pennants], verbs: [list, watch]}
- {apiGroups: [operator.pennant.dev], resources: [pennants/status], verbs: [update]}
- {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list]}
{{- range $group, $resources := dict
  "" (list "secrets" "serviceaccounts" "services")
  "apps" (list "deployments" "statefulsets")
  "policy" (list "poddisruptionbudgets")
  "monitoring.coreos.com" (list "podmonitors" "prometheusrules") }}
- {apiGroups: [{{ quote $group }}], resources: {{ toJson $resources }}, verbs: [get, list, watch, create, patch, delete]}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $role }}
  {{- if not $wide }}
  namespace: {{ .Release.Namespace | quote }}
  {{- end }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $role }}}
subjects: {{ $subjects }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-lease
  namespace: {{ .Release.Namespace | quote }}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [pennant-operator], verbs: [get, list, watch, update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-lease
  namespace: {{ .Release.Namespace | quote }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-lease}
subjects: {{ $subjects }}
{{- end }}
{{- if kindIs "bool" .Values.rbac.memberAgent | ternary .Values.rbac.memberAgent .Values.pennant.spec.member }}
---
# The chart grants this, so that the operator need not be able to.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "pennant.clusterName" . }}:agent
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
- {kind: ServiceAccount, name: {{ include "pennant.name" . }}-agent, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
