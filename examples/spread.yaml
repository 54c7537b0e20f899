# Two clusters in different regions, each with a full copy, and neither of them staging.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
spec:
  replicas: 2
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      containers:
        - name: nginx
          image: nginx:1.29
---
apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata:
  name: search
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment, name: search}
  placement:
    clusterAffinity:
      labelSelector:
        matchExpressions:
          - {key: env, operator: NotIn, values: [staging]}
    spreadConstraints:
      - {spreadByField: region, minGroups: 2}
      - {spreadByField: cluster, maxGroups: 2}
