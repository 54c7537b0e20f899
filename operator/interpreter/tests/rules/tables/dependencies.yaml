- kind: v1/Pod
  spec:
    serviceAccountName: app
    imagePullSecrets: [{name: registry}, {name: ""}]
    initContainers: [{envFrom: [{configMapRef: {name: init}}, {secretRef: {name: login}}]}]
    containers:
    - env:
      - {name: PLAIN, value: text}
      - {name: A, valueFrom: {configMapKeyRef: {name: init}}}
      - {name: B, valueFrom: {secretKeyRef: {name: env, optional: true}}}
    volumes:
    - configMap: {name: files}
    - secret: {secretName: login}
    - persistentVolumeClaim: {claimName: data}
    - csi: {nodePublishSecretRef: {name: csi}}
    - rbd: {secretRef: {name: ceph}}
    - projected: {sources: [{secret: {name: projected}}, {configMap: {name: kube-root-ca.crt}}]}
  want: [ConfigMap/files, ConfigMap/init, PersistentVolumeClaim/data, Secret/ceph, Secret/csi, Secret/env, Secret/login,
    Secret/projected, Secret/registry, ServiceAccount/app]
- kind: apps/v1/Deployment
  spec: &pulls {template: {spec: {serviceAccountName: default, imagePullSecrets: [{name: registry}]}}}
  want: [Secret/registry]
- {kind: apps/v1/ReplicaSet, spec: *pulls, want: [Secret/registry]}
- {kind: apps/v1/DaemonSet, spec: *pulls, want: [Secret/registry]}
- {kind: batch/v1/Job, spec: *pulls, want: [Secret/registry]}
- {kind: batch/v1/CronJob, spec: {jobTemplate: {spec: *pulls}}, want: [Secret/registry]}
- {kind: example.test/v1/Deployment, spec: *pulls, want: []}
- kind: apps/v1/StatefulSet
  spec:
    volumeClaimTemplates: [{metadata: {name: own}}]
    template: {spec: {volumes: [{persistentVolumeClaim: {claimName: own}}, {persistentVolumeClaim: {claimName: shared}}]}}
  want: [PersistentVolumeClaim/shared]
- kind: networking.k8s.io/v1/Ingress
  spec: {tls: [{secretName: b}, {hosts: [example.test]}, {secretName: a}, {secretName: b}]}
  want: [Secret/a, Secret/b]
