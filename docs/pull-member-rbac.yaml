# The rights on the hub of the Pull agent of the cluster MEMBER, for one whose credentials you provide (see pull.md).
# Admission limits what RBAC cannot: the names that it may create, and the fields of its Cluster that it may change.
apiVersion: v1
kind: Namespace
metadata: {name: karmada-es-MEMBER}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "system:karmada:agent:MEMBER"}
rules:
- {apiGroups: [cluster.karmada.io], resources: [clusters], verbs: [create]}
- {apiGroups: [cluster.karmada.io], resources: [clusters], resourceNames: ["MEMBER"], verbs: [get, list, watch, patch]}
- {apiGroups: [cluster.karmada.io], resources: [clusters/status], resourceNames: ["MEMBER"], verbs: [update, patch]}
- {apiGroups: [config.karmada.io], resources: ["*"], verbs: [get, list, watch]}
- {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "system:karmada:agent:MEMBER", namespace: karmada-es-MEMBER}
rules:
- {apiGroups: [work.karmada.io], resources: [works], verbs: [get, list, watch, delete]}
- {apiGroups: [work.karmada.io], resources: [works/status], verbs: [update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "system:karmada:agent:MEMBER", namespace: karmada-cluster}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: ["MEMBER"], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "system:karmada:agent:MEMBER", namespace: karmada-system}
rules:
- {apiGroups: [""], resources: [configmaps], resourceNames: [pennant-hub], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "system:karmada:agent:MEMBER"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:karmada:agent:MEMBER"}
subjects: [{kind: User, name: "system:karmada:agent:MEMBER"}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "system:karmada:agent:MEMBER", namespace: karmada-es-MEMBER}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "system:karmada:agent:MEMBER"}
subjects: [{kind: User, name: "system:karmada:agent:MEMBER"}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "system:karmada:agent:MEMBER", namespace: karmada-cluster}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "system:karmada:agent:MEMBER"}
subjects: [{kind: User, name: "system:karmada:agent:MEMBER"}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: "system:karmada:agent:MEMBER", namespace: karmada-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "system:karmada:agent:MEMBER"}
subjects: [{kind: User, name: "system:karmada:agent:MEMBER"}]
