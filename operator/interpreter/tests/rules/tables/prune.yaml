- case: a Deployment's revision
  kind: apps/v1/Deployment
  template: &revised
    metadata: {annotations: {deployment.kubernetes.io/revision: "3", deployment.kubernetes.io/revision-history: "1", own: x}}
  want: {metadata: {annotations: {own: x}}}
- {case: a Deployment of another group, kind: example.test/v1/Deployment, template: *revised}
- case: a DaemonSet's template generation
  kind: apps/v1/DaemonSet
  template: {metadata: {name: d, annotations: {deprecated.daemonset.template.generation: "2"}}}
  want: {metadata: {name: d}}
- case: a Job's generated selector and labels
  kind: batch/v1/Job
  template:
    metadata: &generated
      labels: {app: a, controller-uid: u, job-name: j, batch.kubernetes.io/controller-uid: u, batch.kubernetes.io/job-name: j}
    spec:
      ttlSecondsAfterFinished: 0
      selector: {matchLabels: {batch.kubernetes.io/controller-uid: u}}
      template: {metadata: *generated}
  want: {metadata: {labels: {app: a}}, spec: {template: {metadata: {labels: {app: a}}}}}
- case: a Job's manual selector
  kind: batch/v1/Job
  template: {spec: {manualSelector: true, selector: {matchLabels: {job-name: j}}, template: {metadata: *generated}}}
- case: a Pod's priority as the hub resolved it
  kind: v1/Pod
  chosen: {"f:priorityClassName": {}}
  template: {spec: {priorityClassName: high, priority: 9, preemptionPolicy: Never}}
  want: {spec: {priorityClassName: high}}
- case: what the hub allocated for a Service
  kind: v1/Service
  chosen: {"f:ports": {'k:{"port":53,"protocol":"UDP"}': {"f:nodePort": {}}, 'k:{"port":53,"protocol":"TCP"}': {}}}
  template:
    spec:
      clusterIP: 10.0.0.1
      clusterIPs: [10.0.0.1]
      ipFamilies: [IPv4]
      ipFamilyPolicy: SingleStack
      healthCheckNodePort: 30001
      ports: [{port: 53, protocol: TCP, nodePort: 30002}, {port: 53, protocol: UDP, nodePort: 30003}]
  want: {spec: {ports: [{port: 53, protocol: TCP}, {port: 53, protocol: UDP, nodePort: 30003}]}}
- case: what the user chose for a Service
  kind: v1/Service
  chosen: {"f:ipFamilies": {}, "f:ipFamilyPolicy": {}, "f:healthCheckNodePort": {}}
  template: {spec: {ipFamilies: [IPv6], ipFamilyPolicy: PreferDualStack, healthCheckNodePort: 30001}}
- case: a Service without managedFields loses only its address
  kind: v1/Service
  template: {spec: {clusterIP: 10.0.0.1, ipFamilies: [IPv4], ports: [{port: 80, nodePort: 30002}]}}
  want: {spec: {ipFamilies: [IPv4], ports: [{port: 80, nodePort: 30002}]}}
- {case: a headless Service, kind: v1/Service, template: {spec: {clusterIP: None, clusterIPs: [None]}}}
- case: the hub's default ingress class
  kind: networking.k8s.io/v1/Ingress
  chosen: {}
  template: {spec: {ingressClassName: hub, rules: []}}
  want: {spec: {rules: []}}
- case: a claim that the hub defaulted and bound
  kind: v1/PersistentVolumeClaim
  chosen: {}
  template:
    metadata: {annotations: {pv.kubernetes.io/bound-by-controller: "yes", volume.kubernetes.io/selected-node: node}}
    spec: {storageClassName: hub, volumeName: pvc-1, volumeMode: Block}
  want: {spec: {volumeMode: Block}}
- case: a claim's chosen class and volume
  kind: v1/PersistentVolumeClaim
  chosen: {"f:storageClassName": {}}
  template: {spec: {storageClassName: "", volumeName: disk}}
- case: a volume stays reserved for its claim by name
  kind: v1/PersistentVolume
  template: {spec: {claimRef: {namespace: shop, name: data, uid: u, resourceVersion: "7"}}}
  want: {spec: {claimRef: {namespace: shop, name: data}}}
- case: a ServiceAccount's generated token
  kind: v1/ServiceAccount
  template: {metadata: {name: app}, secrets: [{name: app-token-x7k2p}, {name: own}]}
  want: {metadata: {name: app}, secrets: [{name: own}]}
- case: a token for the hub
  kind: v1/Secret
  template:
    metadata: {annotations: {kubernetes.io/service-account.name: app, kubernetes.io/service-account.uid: u}}
    type: kubernetes.io/service-account-token
    data: {token: aHVi}
  want: {metadata: {annotations: {kubernetes.io/service-account.name: app}}, type: kubernetes.io/service-account-token}
- {case: an ordinary Secret, kind: v1/Secret, template: {type: Opaque, data: {token: aHVi}}}
- case: aggregated rules
  kind: rbac.authorization.k8s.io/v1/ClusterRole
  template: {aggregationRule: {}, rules: [{verbs: [get]}]}
  want: {aggregationRule: {}}
- {case: written rules, kind: rbac.authorization.k8s.io/v1/ClusterRole, template: {rules: [{verbs: [get]}]}}
- {case: a Namespace's finalizers, kind: v1/Namespace, template: {spec: {finalizers: [kubernetes]}}, want: {}}
