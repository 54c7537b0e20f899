name: a-managed-hub-is-rendered-at-once
karmada: lacks
topology: false
in: host
steps:
- apply:
    Pennant/one: {spec.externalHub: null}
    Pennant/two: {spec.externalHub: null, spec.etcd.replicas: 3, spec.apiServer.url: "https://hub.example.test"}
- expect:
    StatefulSet/one-etcd: {replicas: 1}
    StatefulSet/two-etcd: {replicas: 3}
    PodDisruptionBudget/two-etcd: {spec.maxUnavailable: 1}
    Deployment: {items: {$len: 10}}
    Secret/one-keys: {metadata.ownerReferences: null, immutable: true, annotations: {argocd.argoproj.io/sync-options: "Prune=false,Delete=false"}}
    Secret/two-admin-kubeconfig: present
    Pennant/one: {use: observed, spec: {$is: {}}, conditions.Ready.reason: Progressing, status.components: {$len: 6}}
    Pennant/two:
      status: {endpoint: "https://hub.example.test", adminKubeconfigSecretRef: {name: two-admin-kubeconfig}}
      status.certificates.apiserver.renewAt: {$re: "^20"}
---
name: what-etcd-cannot-take-is-refused
karmada: lacks
topology: false
in: host
steps:
- apply: {Pennant/main: {spec.externalHub: null}}
- refuse: {Pennant/main: {spec.externalHub: null, spec.etcd.replicas: 3}}
- refuse: {Pennant/main: {spec.externalHub: null, spec.etcd.storage.size: 20Gi}}
- refuse: {Pennant/main: {spec.externalHub: null, spec.certificates.authorities.etcd.name: mine}}
- refuse: {Pennant/main: {spec.externalHub: null, spec.certificates.lifetime: 30s}}
- refuse: {Pennant/main: {spec.externalHub: null, spec.scheduler.service.type: NodePort}}
- refuse: {Pennant/main: {spec.externalHub: null, spec.agent.extraArgs: {--log-level: debug}}}
- refuse: {Pennant/other: {spec.etcd.replicas: 1}}
- refuse: {Pennant/not.a.service.name: {}}
---
name: a-bad-spec-is-explained-and-changes-nothing
karmada: lacks
topology: false
in: host
steps:
- apply: {Secret/hub: {use: deadHub}, Pennant/main: {spec.agent.replicas: 2}}
- expect: {Pennant/main: {use: observed}, PodDisruptionBudget/main-agent: present}
- remember: [Deployment/main-agent]
- patch: {Pennant/main: {spec.agent: {replicas: 1, affinity: {nodeAfinity: {}}}}}
- expect:
    Pennant/main:
      conditions.Ready: {reason: InvalidSpec, message: {$re: "^spec.agent.affinity.nodeAfinity: no such field"}}
    Deployment/main-agent: {spec: $same}
    PodDisruptionBudget/main-agent: present
- patch: {Pennant/main: {spec.agent: {affinity: null, volumeMounts: [{name: nowhere, mountPath: /x}]}}}
- expect:
    Pennant/main: {conditions.Ready: {reason: Refused, message: {$re: "nowhere.*correct spec.agent"}}}
    Deployment/main-agent: {spec: $same}
- patch: {Pennant/main: {spec.agent.volumeMounts: null}}
- expect: {Deployment/main-agent: {replicas: 1}, PodDisruptionBudget/main-agent: absent}
---
name: an-unusable-kubeconfig-is-explained-and-changes-nothing
karmada: lacks
topology: false
in: host
steps:
- apply: {Pennant/main: {}}
- expect:
    Pennant/main: {conditions.Ready.message: {$re: "^spec.externalHub.kubeconfigSecretRef: Secret hub does not exist"}}
    Deployment/main-agent: present
- apply: {Secret/hub: {use: deadHub}}
- expect: {Pennant/main: {status.endpoint: "https://127.0.0.1:1", conditions.Ready.message: {$re: hub is not prepared}}}
- remember: [Deployment/main-agent, Secret/main-agent-credentials]
- apply:
    Secret/program: {stringData.kubeconfig: "{users: [{name: u, user: {exec: {command: absent}}}]}"}
    Pennant/main: {spec.externalHub.kubeconfigSecretRef.name: program}
- expect:
    Pennant/main: {conditions.Ready: {reason: InvalidSecret, message: {$re: has exec}}}
    Deployment/main-agent: {spec: $same}
    Secret/main-agent-credentials: {data: $same}
---
name: suspend-pauses-repairs-but-not-deletion
karmada: lacks
topology: false
in: host
steps:
- apply: {Secret/hub: {use: deadHub}, Pennant/main: {}}
- expect: {Deployment/main-agent: present}
- patch: {Pennant/main: {spec.suspend: true}}
- expect: {Pennant/main: {use: observed, conditions.Ready.reason: Suspended}}
- delete: [Deployment/main-agent]
- expect: {Pennant/main: {status.components.agent.message: not created}}
- hold: {Deployment/main-agent: absent}
- patch: {Pennant/main: {spec.suspend: null}}
- expect: {Deployment/main-agent: present}
- patch: {Pennant/main: {spec.suspend: true}}
- delete: [Pennant/main]
- {expect: {Pennant/main: absent, Deployment: {items: []}}, within: 90}
---
name: keys-outlive-the-resource-and-are-never-made-twice
karmada: lacks
topology: false
in: host
steps:
- apply: {Pennant/main: {spec.externalHub: null}}
- expect: {StatefulSet/main-etcd: present}
- apply:
    PersistentVolumeClaim/data-main-etcd-0:
      labels:
        app.kubernetes.io/name: pennant
        app.kubernetes.io/instance: main
        app.kubernetes.io/component: etcd
        operator.pennant.dev/etcd-members: "1"
- remember: [Secret/main-keys]
- delete: [Pennant/main]
- {expect: {StatefulSet/main-etcd: absent, Secret/main-apiserver-credentials: absent}, within: 90}
- apply: {Pennant/main: {spec.externalHub: null, spec.etcd.replicas: 3}}
- expect:
    Pennant/main: {conditions.Ready.message: {$re: "^spec.etcd.replicas: .* written by an etcd of 1"}}
    StatefulSet/main-etcd: absent
    Secret/main-keys: {uid: $same}
- delete: [Pennant/main]
- expect: {Secret/main-apiserver-credentials: absent}
- delete: [Secret/main-keys]
- patch: {PersistentVolumeClaim/data-main-etcd-0: {metadata.labels: null}}
- apply: {Pennant/main: {spec.externalHub: null}}
- expect: {Pennant/main: {conditions.Ready: {reason: KeysMissing, message: {$re: data-main-etcd-0}}}}
- hold: {Secret/main-keys: absent}
- delete: [PersistentVolumeClaim/data-main-etcd-0]
- expect: {Secret/main-keys: {uid: $changed}, Pennant/main: {conditions.Ready.reason: Progressing}}
---
name: a-foreign-object-is-not-taken-over
karmada: lacks
topology: false
in: host
steps:
- apply: {Secret/hub: {use: deadHub}, Deployment/main-agent: {}}
- remember: [Deployment/main-agent]
- apply: {Pennant/main: {}}
- expect:
    Pennant/main: {conditions.Ready: {reason: NameTaken, message: {$re: ^Deployment main-agent}}}
    Deployment/main-agent: {spec: $same, metadata.ownerReferences: null}
    Deployment/main-scheduler: present
---
name: a-member-runs-only-an-agent
karmada: lacks
topology: false
in: host
steps:
- apply:
    Secret/hub: {use: deadHub}
    Pennant/main: &edge
      spec.externalHub: null
      spec.member: {hub: {kubeconfigSecretRef: {name: hub}}, cluster: {name: edge, region: north}}
- expect:
    Deployment: {items: {$len: 1}}
    Deployment/main-agent: {container.args: {$has: --cluster-region=north}, pod.automountServiceAccountToken: true}
    Service/main-webhook: absent
    Secret/main-webhook-credentials: absent
- refuse: {Pennant/main: {<<: *edge, spec.member: {hub: {kubeconfigSecretRef: {name: hub}}, cluster: {name: other}}}}
- refuse: {Pennant/main: {<<: *edge, spec.scheduler.replicas: 2}}
---
name: secrets-services-and-accounts-are-repaired
karmada: lacks
topology: false
in: host
steps:
- apply: {Secret/hub: {use: deadHub}, Pennant/main: {}}
- expect: {Pennant/main: {use: observed}}
- remember: [Secret/main-agent-credentials, Service/main-webhook, Deployment/main-agent]
- patch:
    Secret/main-agent-credentials: {data.kubeconfig: b25l}
    Service/main-webhook: {spec.selector: {extra: key}}
    Deployment/main-scheduler: {labels: {operator.pennant.dev/install: null}, replicas: 0}
- delete: [ServiceAccount/main-agent]
- expect:
    Secret/main-agent-credentials: {data: $same}
    Service/main-webhook: {spec: $same}
    Deployment/main-scheduler: {labels: {operator.pennant.dev/install: main}, replicas: 1}
    Deployment/main-agent: {spec: $same}
    ServiceAccount/main-agent: present
---
name: an-edit-cannot-change-the-kind-of-install
karmada: lacks
topology: false
in: host
steps:
- apply:
    Pennant/managed: {spec.externalHub: null}
    Pennant/external: {}
    Pennant/member: &member
      spec.externalHub: null
      spec.member: {hub: {kubeconfigSecretRef: {name: hub}}, cluster: {name: edge}}
- refuse: {Pennant/managed: {spec.externalHub.kubeconfigSecretRef.name: hub}}
- refuse: {Pennant/managed: *member}
- refuse:
    Pennant/managed:
      spec.externalHub: null
      spec.etcd.external: {endpoints: ["https://etcd.test:2379"], secretRef: {name: etcd}}
- refuse: {Pennant/external: {spec.externalHub: null}}
- refuse: {Pennant/member: {spec.externalHub: null, spec.member: null}}
---
name: an-external-etcd-replaces-the-statefulset
karmada: lacks
topology: false
in: host
steps:
- apply:
    Secret/etcd: {stringData: {ca.crt: a, tls.crt: b, tls.key: c}}
    Pennant/main:
      spec.externalHub: null
      spec.etcd.external: {endpoints: ["https://etcd.test:2379"], secretRef: {name: etcd}}
- expect:
    Pennant/main: {use: observed, conditions.Ready.reason: Progressing, status.components: {$len: 5}}
    Deployment/main-apiserver: {container.args: {$has: "--etcd-servers=https://etcd.test:2379"}}
    StatefulSet/main-etcd: absent
- refuse: {Pennant/main: {spec.externalHub: null, spec.etcd: null}}
