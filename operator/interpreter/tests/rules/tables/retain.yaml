- {case: replicas are the hub's, kind: apps/v1/Deployment, desired: {spec: {replicas: 2}}, observed: {spec: {replicas: 7}}, want: desired}
- case: replicas under the retain label
  kind: apps/v1/Deployment
  desired: &two {metadata: &label {labels: {resourcetemplate.karmada.io/retain-replicas: "true"}}, spec: {replicas: 2}}
  observed: &none {metadata: *label, spec: {replicas: 0}}
  want: observed
- {case: a StatefulSet's too, kind: apps/v1/StatefulSet, desired: *two, observed: *none, want: observed}
- {case: a ReplicaSet's too, kind: apps/v1/ReplicaSet, desired: *two, observed: *none, want: observed}
- {case: not another group's, kind: example.test/v1/Deployment, desired: *two, observed: *none, want: desired}
- case: a class that admission gave a claim template
  kind: apps/v1/StatefulSet
  desired: {spec: {volumeClaimTemplates: [{spec: {volumeMode: Block}}]}}
  observed: {spec: {volumeClaimTemplates: [{spec: {volumeMode: Block, storageClassName: fast}}]}}
  want: observed

- case: a Job's selector, labels and injected sidecar
  kind: batch/v1/Job
  desired: {spec: {template: {spec: {containers: [{name: app, image: v1}]}}}}
  observed:
    spec:
      selector: &selector {matchLabels: {batch.kubernetes.io/controller-uid: u}}
      template:
        metadata: &labels {labels: {batch.kubernetes.io/controller-uid: u, job-name: j}}
        spec: {containers: [{name: proxy}, {name: app, image: v1}]}
  want: observed
- case: a real change to a Job is left for the member to refuse
  kind: batch/v1/Job
  desired: {spec: {template: {spec: {containers: [{image: v2}]}}}}
  observed: {spec: {selector: *selector, template: {metadata: *labels, spec: {containers: [{image: v1}]}}}}
  want: {spec: {selector: *selector, template: {metadata: *labels, spec: {containers: [{image: v2}]}}}}
- case: a paused Job keeps its share of the completions
  kind: batch/v1/Job
  desired: {spec: {parallelism: 0, completions: 6}}
  observed: {spec: {parallelism: 2, completions: 8, completionMode: NonIndexed}}
  want: {spec: {parallelism: 0, completions: 8}}
- case: so does a Job whose new share equals its parallelism
  kind: batch/v1/Job
  desired: {spec: {parallelism: 6, completions: 6}}
  observed: {spec: {parallelism: 2, completions: 8}}
  want: {spec: {parallelism: 6, completions: 8}}
- case: so does a paused Indexed Job
  kind: batch/v1/Job
  desired: {spec: {parallelism: 0, completions: 6, completionMode: Indexed}}
  observed: {spec: {parallelism: 2, completions: 8, completionMode: Indexed}}
  want: {spec: {parallelism: 0, completions: 8, completionMode: Indexed}}
- case: an Indexed Job's completions scale along with its parallelism
  kind: batch/v1/Job
  desired: {spec: {parallelism: 6, completions: 6, completionMode: Indexed}}
  observed: {spec: {parallelism: 8, completions: 8, completionMode: Indexed}}
  want: {spec: {parallelism: 6, completions: 6, completionMode: Indexed}}
- case: a suspended Job can be steered elsewhere
  kind: batch/v1/Job
  desired: {spec: {suspend: true, template: {spec: {nodeSelector: {zone: b}, containers: [{name: app}]}}}}
  observed:
    spec:
      suspend: true
      template: {spec: {nodeSelector: {zone: a}, tolerations: [{key: k}], containers: [{name: app}, {name: proxy}]}}
  want: {spec: {suspend: true, template: {spec: {nodeSelector: {zone: b}, containers: [{name: app}, {name: proxy}]}}}}

- case: what a member's admission and scheduler gave a Pod
  kind: v1/Pod
  desired: {spec: {containers: [{name: app, image: v1, resources: {}}], schedulingGates: [{name: lifted}]}}
  observed:
    spec:
      nodeName: node
      priority: 0
      serviceAccountName: default
      volumes: [{name: token}]
      tolerations: [{key: not-ready, tolerationSeconds: 300}]
      containers: [{name: app, image: v1, resources: {limits: {cpu: "1"}}, volumeMounts: [{name: token}]}, {name: proxy}]
  want: observed
- case: the edits that a Pod allows
  kind: v1/Pod
  desired:
    spec: {activeDeadlineSeconds: 9, tolerations: [{key: new}, {key: old, tolerationSeconds: 5}], containers: [{name: app, image: v2}]}
  observed:
    spec:
      nodeName: node
      schedulingGates: [{name: wait}]
      tolerations: [{key: old, tolerationSeconds: 300}, {key: local}]
      containers: [{name: app, image: v1}, {name: proxy, image: p}]
  want:
    spec:
      nodeName: node
      activeDeadlineSeconds: 9
      tolerations: [{key: old, tolerationSeconds: 5}, {key: local}, {key: new}]
      containers: [{name: app, image: v2}, {name: proxy, image: p}]
- case: an edit that a Pod does not allow is left for the member to refuse
  kind: v1/Pod
  desired: {spec: {containers: [{name: app, args: [new]}]}}
  observed: {spec: {nodeName: node, containers: [{name: app, args: [old]}]}}
  want: {spec: {nodeName: node, containers: [{name: app, args: [new]}]}}

- case: everything that a member allocated for a Service
  kind: v1/Service
  desired: {spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{name: http, port: 80}]}}
  observed: &balanced
    spec:
      <<: &address {clusterIP: 10.0.0.1, clusterIPs: [10.0.0.1], ipFamilies: [IPv4], ipFamilyPolicy: SingleStack}
      type: LoadBalancer
      externalTrafficPolicy: Local
      loadBalancerClass: example.test/cloud
      healthCheckNodePort: 30001
      ports: [{name: http, port: 80, nodePort: 30002}]
  want: observed
- case: a ClusterIP Service has no node ports
  kind: v1/Service
  desired: {spec: {type: ClusterIP, ports: [{name: http, port: 80}]}}
  observed: *balanced
  want: {spec: {<<: *address, type: ClusterIP, ports: [{name: http, port: 80}]}}
- case: node ports are released on request
  kind: v1/Service
  desired: {spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{port: 80}]}}
  observed: {spec: {type: LoadBalancer, healthCheckNodePort: 30001, ports: [{port: 80, nodePort: 30002}]}}
  want: desired
- {case: an ExternalName has no address, kind: v1/Service, desired: {spec: {type: ExternalName}}, observed: *balanced, want: desired}
- case: a node port follows a new number or a new name, and yields to a chosen one
  kind: v1/Service
  desired:
    spec: {type: NodePort, ports: [{name: a, port: 81}, {name: renamed, port: 2}, {name: c, port: 3}, {name: d, port: 4, nodePort: 30003}]}
  observed:
    spec: {ports: [{name: a, port: 1, nodePort: 30001}, {name: b, port: 2, nodePort: 30002}, {name: c, port: 3, nodePort: 30003}]}
  want:
    spec:
      type: NodePort
      ports: [{name: a, port: 81, nodePort: 30001}, {name: renamed, port: 2, nodePort: 30002}, {name: c, port: 3}, {name: d, port: 4, nodePort: 30003}]
- case: a dual-stack member's second family
  kind: v1/Service
  desired: {spec: {ipFamilyPolicy: PreferDualStack, ipFamilies: [IPv4]}}
  observed: {spec: {ipFamilyPolicy: PreferDualStack, ipFamilies: [IPv4, IPv6], clusterIP: 10.0.0.1, clusterIPs: [10.0.0.1, "fd00::1"]}}
  want: observed
- case: a headless Service does not take an address
  kind: v1/Service
  desired: {spec: {clusterIP: None}}
  observed: {spec: {clusterIP: 10.0.0.1, clusterIPs: [10.0.0.1]}}
  want: desired
- {case: the default ingress class, kind: networking.k8s.io/v1/Ingress, desired: {}, observed: &class {spec: {ingressClassName: a}}, want: observed}
- {case: a chosen ingress class, kind: networking.k8s.io/v1/Ingress, desired: {spec: {ingressClassName: b}}, observed: *class, want: desired}

- case: a claim's volume and default class
  kind: v1/PersistentVolumeClaim
  desired: {spec: {}}
  observed: {spec: {volumeName: disk, storageClassName: standard, volumeAttributesClassName: gold}}
  want: observed
- case: a claim that asks for no class
  kind: v1/PersistentVolumeClaim
  desired: {spec: {storageClassName: ""}}
  observed: {spec: {storageClassName: standard}}
  want: desired
- case: a volume's claim and zone
  kind: v1/PersistentVolume
  desired: {spec: {claimRef: {name: data}}}
  observed: {spec: {claimRef: {name: data, uid: u}, nodeAffinity: {required: {}}}}
  want: observed
- case: a ServiceAccount's lists are merged
  kind: v1/ServiceAccount
  desired: {imagePullSecrets: [{name: shared}, {name: new}]}
  observed: {imagePullSecrets: [{name: local}, {name: shared}], secrets: [{name: app-token-x7k2p}]}
  want: {imagePullSecrets: [{name: shared}, {name: new}, {name: local}], secrets: [{name: app-token-x7k2p}]}
- case: a member's token
  kind: v1/Secret
  desired: {type: kubernetes.io/service-account-token}
  observed: {type: kubernetes.io/service-account-token, data: {token: b3du}}
  want: observed
- {case: an ordinary Secret, kind: v1/Secret, desired: {type: Opaque}, observed: {type: Opaque, data: {token: b3du}}, want: desired}
- case: aggregated rules
  kind: rbac.authorization.k8s.io/v1/ClusterRole
  desired: {aggregationRule: {}}
  observed: &aggregated {aggregationRule: {}, rules: [{verbs: [get]}]}
  want: observed
- {case: rules no longer aggregated, kind: rbac.authorization.k8s.io/v1/ClusterRole, desired: {}, observed: *aggregated, want: desired}
- {case: a Namespace's finalizers, kind: v1/Namespace, desired: {}, observed: {spec: {finalizers: [kubernetes]}}, want: observed}

- case: bundles are kept by webhook name, unless the template has a real one
  kind: admissionregistration.k8s.io/v1/ValidatingWebhookConfiguration
  desired:
    webhooks: [{name: a, clientConfig: {}}, {name: b, clientConfig: {caBundle: Cg==}}, {name: c, clientConfig: {caBundle: aHVi}}, {name: d}]
  observed:
    webhooks: [{name: c, clientConfig: {caBundle: Yw==}}, {name: b, clientConfig: {caBundle: Yg==}}, {name: a, clientConfig: {caBundle: YQ==}}]
  want:
    webhooks: [{name: a, clientConfig: {caBundle: YQ==}}, {name: b, clientConfig: {caBundle: Yg==}}, {name: c, clientConfig: {caBundle: aHVi}}, {name: d}]
- case: an injector that was asked for wins
  kind: admissionregistration.k8s.io/v1/MutatingWebhookConfiguration
  desired: {metadata: &inject {annotations: {cert-manager.io/inject-ca-from: a/b}}, webhooks: [{name: a, clientConfig: {caBundle: aHVi}}]}
  observed: {metadata: *inject, webhooks: [{name: a, clientConfig: {caBundle: YQ==}}]}
  want: observed
- case: a conversion webhook's bundle
  kind: apiextensions.k8s.io/v1/CustomResourceDefinition
  desired: {spec: {conversion: {strategy: Webhook, webhook: {clientConfig: {}}}}}
  observed: &converted {spec: {conversion: {strategy: Webhook, webhook: {clientConfig: {caBundle: YQ==}}}}}
  want: observed
- case: a conversion webhook that was removed
  kind: apiextensions.k8s.io/v1/CustomResourceDefinition
  desired: {spec: {conversion: {strategy: None}}}
  observed: *converted
  want: desired
- case: an APIService's bundle
  kind: apiregistration.k8s.io/v1/APIService
  desired: {spec: {service: {name: s}}}
  observed: &served {spec: {service: {name: s}, caBundle: YQ==}}
  want: observed
- case: an unverified APIService
  kind: apiregistration.k8s.io/v1/APIService
  desired: {spec: {service: {name: s}, insecureSkipTLSVerify: true}}
  observed: *served
  want: desired
