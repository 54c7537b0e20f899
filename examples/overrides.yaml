# One rule tells every copy its cluster, and points it at its region's registry. Staging also logs more.
# The ConfigMap follows the Deployment that refers to it.
apiVersion: v1
kind: ConfigMap
metadata:
  name: catalog
data:
  LOG_LEVEL: info
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog
spec:
  replicas: 1
  selector:
    matchLabels: {app: catalog}
  template:
    metadata:
      labels: {app: catalog}
    spec:
      containers:
        - name: nginx
          image: docker.io/library/nginx:1.29
          env:
            - {name: CLUSTER, value: hub}
          envFrom:
            - configMapRef: {name: catalog}
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: catalog
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment, name: catalog}
  propagateDeps: true
  # Nothing is sent before its overrides exist.
  dependentOverrides: [catalog, catalog-logging]
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata:
  name: catalog
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment, name: catalog}
  overrideRules:
    - expandVariables: true
      overriders:
        imageOverrider:
          - {component: Registry, operator: replace, value: "${cluster.region}.mirror.example.com"}
        plaintext:
          - {path: /spec/template/spec/containers/0/env/0/value, operator: replace, value: "${cluster.name}"}
---
apiVersion: policy.karmada.io/v1alpha1
kind: OverridePolicy
metadata:
  name: catalog-logging
spec:
  resourceSelectors:
    - {apiVersion: v1, kind: ConfigMap, name: catalog}
  overrideRules:
    - targetCluster:
        labelSelector:
          matchLabels: {env: staging}
      overriders:
        plaintext:
          - {path: /data/LOG_LEVEL, operator: replace, value: debug}
