# Each case ends by applying a sound twin, so a server that refuses everything does not pass.
name: policy-defaults
steps:
- apply:
    pp/p:
      spec.resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]
      spread: [{maxGroups: 2}]
      placement.replicaScheduling: {replicaSchedulingType: Divided}
      spec: {propagateDeps: true, failover: {application: {decisionConditions: {}}}}
- expect:
    pp/p:
      spec: {priority: 0, preemption: Never, conflictResolution: Abort, schedulerName: default-scheduler}
      spec.resourceSelectors: [{namespace: $NS}]
      spread: [{spreadByField: cluster, minGroups: 1, maxGroups: 2}]
      placement.replicaScheduling.replicaDivisionPreference: Weighted
      spec.failover.application: {decisionConditions: {tolerationSeconds: 300}, purgeMode: Gracefully, gracePeriodSeconds: 600}
---
name: defaults-of-the-other-policy-kinds
steps:
- apply:
    pp/p: &sparse
      spec.resourceSelectors: [{apiVersion: apps/v1, kind: Deployment, name: $NS}]
      spread: [{maxGroups: 2}]
      placement.replicaScheduling: {replicaSchedulingType: Divided}
    cpp/$NS: *sparse
    op/o: {spec.resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}]}
- expect:
    pp/p: &complete
      spec: {priority: 0, preemption: Never, conflictResolution: Abort, schedulerName: default-scheduler}
      spec.resourceSelectors: [{namespace: $NS}]
      spread: [{spreadByField: cluster, minGroups: 1, maxGroups: 2}]
      placement.replicaScheduling.replicaDivisionPreference: Weighted
    cpp/$NS: {<<: *complete, spec.resourceSelectors: [{namespace: null}]}
    op/o: {spec.resourceSelectors: [{namespace: $NS}]}
---
name: unsound-policies
steps:
- refuse:
    pp/no-selector: {select: []}
    pp/foreign-namespace: {select: [Deployment@default]}
    pp/nameless-preemption: {spec.preemption: Always}
    pp/two-suspensions: {spec.suspension: {dispatching: true, dispatchingOnClusters: {clusterNames: [member1]}}}
    pp/failover-without-deps: {spec.failover.application.decisionConditions: {tolerationSeconds: 5}}
    pp/two-affinities: {to: [member1], placement.clusterAffinities: [{affinityName: a}]}
    pp/repeated-term: {placement.clusterAffinities: [{affinityName: a}, {affinityName: a}]}
    pp/unknown-field-key: {where: [{key: rack, operator: In, values: [a]}]}
    pp/zero-weight: {weights: {member1: 0}}
    pp/max-below-min: {spread: [{spreadByField: cluster, minGroups: 3, maxGroups: 2}]}
    pp/field-and-label: {spread: [{spreadByField: cluster, spreadByLabel: env, maxGroups: 2}]}
    cpp/$NS-nameless-preemption: {spec.preemption: Always}
- apply: {pp/p: {select: [Deployment/web], spec.preemption: Always}}
- refuse: {pp/p: {spec.schedulerName: another}}
---
name: unsound-overrides
steps:
- refuse:
    op/foreign-namespace: {select: [Deployment@default]}
    op/old-and-new-style: {spec.overriders.plaintext: [{path: /spec/replicas, operator: replace, value: 1}]}
    op/bad-label: {overriders.labelsOverrider: [{operator: add, value: {"not a key": x}}]}
    op/json-and-yaml:
      overriders.fieldOverrider: [{fieldPath: /data/a, json: &set [{subPath: /a, operator: add, value: 1}], yaml: *set}]
    cop/$NS-bad-pointer: {overriders.fieldOverrider: [{fieldPath: data/a, json: *set}]}
- apply: {op/o: {overriders.fieldOverrider: [{fieldPath: /data/a, json: *set}]}}
---
name: policies-have-no-finalizer
karmada: lacks
steps:
- apply: {pp/p: {}, pp/exported: {metadata.finalizers: [karmada.io/propagation-policy-controller]}}
- expect: {pp/p: {metadata.finalizers: null}}
- delete: [pp/p, pp/exported]
- expect: {pp/p: absent, pp/exported: absent}
---
name: only-always-protects-from-deletion
steps:
- apply:
    ConfigMap/kept: {labels: &guard {resourcetemplate.karmada.io/deletion-protected: Always}}
    pp/kept: {labels: *guard}
    ConfigMap/other: {labels: {resourcetemplate.karmada.io/deletion-protected: Never}}
- refuse: {ConfigMap/kept: delete, pp/kept: delete}
- patch: {ConfigMap/kept: &free {labels: {resourcetemplate.karmada.io/deletion-protected: null}}, pp/kept: *free}
- delete: [ConfigMap/kept, pp/kept, ConfigMap/other]
- expect: {ConfigMap/kept: absent, pp/kept: absent, ConfigMap/other: absent}
---
name: unsound-scripts
steps:
- refuse: {ric/$NS-syntax: {hooks.retention.luaScript: "function Retain(desired"}}
- apply: {ric/$NS: &retain {hooks.retention.luaScript: "function Retain(desired, observed) return desired end"}}
- expect: {ric/$NS: present}
- {hold: {ric/$NS: present}, for: 2}
- refuse: {ric/$NS-second-retain: *retain}
- apply: {ric/$NS-health: {hooks.healthInterpretation.luaScript: "function InterpretHealth(obj) return true end"}}
