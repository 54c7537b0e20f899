# The CRD is the real kind's only in name, and in the type of its observedGeneration.
name: an-argo-rollout-is-divided-and-healthy-once-every-member-is
karmada: lacks
steps:
- apply:
    crd/rollouts.argoproj.io:
      spec.group: argoproj.io
      spec.names: {kind: Rollout, plural: rollouts}
      spec.versions.0.name: v1alpha1
      spec.versions.0.schema.openAPIV3Schema.properties.status:
        {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {observedGeneration: {type: string}}}
  in: [hub, member1, member2, member3]
- expect: {Cluster/member1: &serves {status.apiEnablements: {$has: {groupVersion: argoproj.io/v1alpha1}}}, Cluster/member3: *serves}
  within: 60
- apply:
    Service/web: {}
    Rollout/web: {replicas: 3, spec.strategy.blueGreen.activeService: web}
    pp/p: {select: [Rollout], weights: {member1: 2, member3: 1}, spec.propagateDeps: true}
- expect: {Rollout/web: {split: {member1: 2, member3: 1}}, Service/web: [member1, member3]}
- patch:
    Service/web: &steered
      annotations: {argo-rollouts.argoproj.io/managed-by-rollouts: web}
      spec.selector.rollouts-pod-template-hash: abc
    Rollout/web: &healthy {status: {observedGeneration: "1", phase: Healthy, availableReplicas: $.spec.replicas}}
  in: member1
- expect: {Rollout/web: {status: {observedGeneration: "0", phase: Progressing, availableReplicas: 2}}}
- {patch: {Rollout/web: *healthy}, in: member3}
- expect:
    Rollout/web: {status: {$is: {observedGeneration: "1", phase: Healthy, availableReplicas: 3}}}
    rb/web-rollout: {status.aggregatedStatus: {member1: {health: Healthy}, member3: {health: Healthy}}}
- {expect: {Service/web: *steered}, in: member1}
- delete: [Rollout/web]
- expect: {Rollout/web: {works: []}}
- {delete: [crd/rollouts.argoproj.io], in: [hub, member1, member2, member3]}
