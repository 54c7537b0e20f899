name: a-binding-deleted-by-hand-is-rebuilt-in-place
karmada: lacks
steps:
- apply: {Deployment/web: {replicas: 7}, pp/p: {use: weighted}}
- expect: {rb/web-deployment: {conditions.FullyApplied.status: "True"}}
- {remember: [Deployment/web], in: members}
- remember: [rb/web-deployment]
- delete: [rb/web-deployment]
- expect: {rb/web-deployment: {uid: $changed, spec.clusters: $same, conditions.FullyApplied.status: "True"}}
- {hold: {Deployment/web: {metadata.resourceVersion: $same}}, in: members}
---
name: an-execution-namespace-deleted-by-hand-is-rebuilt
karmada: lacks
alone: true
steps:
- apply: {ConfigMap/settings: {}, Deployment/web: {container.envFrom: [{configMapRef: {name: settings}}]}, pp/p: {spec.propagateDeps: true}}
- expect: &applied {rb/web-deployment: {conditions.FullyApplied.status: "True"}, ConfigMap/settings: {works: [member1, member2, member3]}}
- {remember: [Deployment/web, ConfigMap/settings, Namespace/$NS], in: [member1, member3]}
- remember: [Namespace/karmada-es-member1, Namespace/karmada-es-member3]
- delete: [Namespace/karmada-es-member1, Namespace/karmada-es-member3]
- {expect: {Namespace/karmada-es-member1: {uid: $changed}, Namespace/karmada-es-member3: {uid: $changed}}, within: 120}
- expect: *applied
- hold: {Deployment/web: &untouched {metadata.resourceVersion: $same}, ConfigMap/settings: *untouched, Namespace/$NS: *untouched}
  in: [member1, member3]
---
name: an-orphaning-delete-releases-the-copies
karmada: lacks
steps:
- apply:
    ConfigMap/settings: {}
    Deployment/web: {container.envFrom: [{configMapRef: {name: settings}}]}
    pp/p: {to: [member1, member3], spec.propagateDeps: true}
- {remember: [Deployment/web, ConfigMap/settings], in: [member1, member3]}
- patch: {Deployment/web: {metadata.finalizers: [orphan]}}
- delete: [Deployment/web]
- {expect: {Deployment/web: {works: []}, ConfigMap/settings: {works: []}, rb/web-deployment: absent}, within: 90}
- hold: {Deployment/web: &released {uid: $same, labels: {karmada.io/managed: null, pennant.dev/hub: null}}, ConfigMap/settings: *released}
  in: [member1, member3]
---
name: a-replaced-template-replaces-its-copies
karmada: lacks
steps:
- apply: {ConfigMap/settings: {immutable: true}, pp/p: {select: [ConfigMap]}}
- {remember: [ConfigMap/settings], in: members}
- delete: [ConfigMap/settings]
- apply: {ConfigMap/settings: {immutable: true, data.key: two}}
- {expect: {ConfigMap/settings: {uid: $changed, data.key: two}}, in: members}
---
name: another-hubs-object-is-neither-overwritten-nor-deleted
karmada: lacks
steps:
- {apply: {ConfigMap/settings: {data.key: theirs, labels: {karmada.io/managed: "true", pennant.dev/hub: another}}}, in: member1}
- apply: {ConfigMap/settings: {}, pp/p: {select: [ConfigMap], to: [member1], spec.conflictResolution: Overwrite}}
- expect: {rb/settings-configmap: {status.aggregatedStatus.member1.appliedMessage: {$re: another hub}}}
- delete: [ConfigMap/settings]
- expect: {ConfigMap/settings: {works: []}}
- {hold: {ConfigMap/settings: {data.key: theirs}}, in: member1}
---
name: a-copy-that-loses-its-labels-gets-them-back
karmada: lacks
steps:
- apply: {ConfigMap/settings: {}, pp/p: {select: [ConfigMap]}}
- expect: {rb/settings-configmap: {conditions.FullyApplied.status: "True"}}
- {remember: [ConfigMap/settings], in: members}
- {patch: {ConfigMap/settings: {labels: null, data.key: rogue}}, in: members}
- {expect: {ConfigMap/settings: {uid: $same, data.key: one, labels: {karmada.io/managed: "true"}}}, in: members}
---
name: an-adopted-namespace-is-never-deleted
karmada: lacks
steps:
- {apply: {Namespace/$NS-old: {}}, in: member1}
- apply: {Namespace/$NS-old: {annotations: {work.karmada.io/conflict-resolution: overwrite}}}
- {expect: {Namespace/$NS-old: {labels: {karmada.io/managed: "true"}}}, in: members}
- delete: [Namespace/$NS-old]
- {expect: {Namespace/$NS-old: {copies: [member1], works: []}}, within: 180}
- {hold: {Namespace/$NS-old: {status.phase: Active, labels: {karmada.io/managed: null}}}, in: member1}
---
name: a-claim-outlives-the-workload-that-owned-it-and-moved
karmada: lacks
steps:
- apply:
    StatefulSet/db: {spec.persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}
    pp/p: {select: [StatefulSet], to: [member1]}
- {remember: [StatefulSet/db], in: member1}
- apply:
    pvc/data-db-0:
      metadata.ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db}]
      metadata.ownerReferences.0.uid: $last.metadata.uid
  in: member1
- patch: {pp/p: {to: [member2]}}
- expect: {StatefulSet/db: [member2]}
- {hold: {pvc/data-db-0: {metadata: {ownerReferences: {$len: 0}, deletionTimestamp: null}}}, in: member1}
---
name: a-blocked-deletion-says-what-it-waits-for
karmada: lacks
steps:
- apply: {ConfigMap/settings: {}, pp/p: {select: [ConfigMap], to: [member3]}}
- {patch: {ConfigMap/settings: {metadata.finalizers: [example.test/$NS]}}, in: member3}
- delete: [ConfigMap/settings]
- expect: {Work@karmada-es-member3: {items: {$has: {status: {conditions: {Withdrawn: {status: "False", message: {$re: example.test/$NS}}}}}}}}
- {patch: {ConfigMap/settings: {metadata.finalizers: null}}, in: member3}
- expect: {ConfigMap/settings: {copies: [], works: []}}
---
name: a-dependency-arrives-first-and-leaves-last
karmada: lacks
steps:
- apply:
    op/broken: {select: [ConfigMap], overriders.plaintext: [{path: /data/missing, operator: remove}]}
    ConfigMap/settings: {}
    Secret/sign: {}
    pp/sign: {select: [Secret]}
- expect: {Secret/sign: {count: 3}}
- apply:
    Deployment/web: {container.envFrom: [{configMapRef: {name: settings}}]}
    pp/p: {to: [member1], spec.propagateDeps: true}
- expect: {Deployment/web: {works: [member1]}}
- hold: {Deployment/web: []}
- delete: [op/broken]
- expect: {Deployment/web: [member1], ConfigMap/settings: [member1]}
- {patch: {Deployment/web: {metadata.finalizers: [example.test/slow]}}, in: member1}
- patch: {pp/p: {to: [member2]}}
- expect: {ConfigMap/settings: [member1, member2], Deployment/web: [member1, member2]}
- hold: {ConfigMap/settings: [member1, member2]}
- {patch: {Deployment/web: {metadata.finalizers: null}}, in: member1}
- expect: {ConfigMap/settings: [member2], Deployment/web: [member2]}
---
name: a-members-refusal-of-a-secret-is-not-quoted
karmada: lacks
steps:
- apply:
    cop/$NS: {select: [Secret/token], overriders.plaintext: [{path: /type, operator: replace, value: kubernetes.io/dockerconfigjson}]}
    Secret/token: {data: {.dockerconfigjson: aHVudGVyMg==}, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}}
    pp/p: {select: [Secret], to: [member1]}
- expect: {rb/token-secret: {status.aggregatedStatus.member1.appliedMessage: {$re: "^refused with 422 .* withheld"}}}
- delete: [cop/$NS]
- {expect: {Secret/token: {type: Opaque, annotations: {kubectl.kubernetes.io/last-applied-configuration: null}}}, in: member1}
---
name: one-edit-can-preserve-and-move
karmada: lacks
steps:
- apply: {Deployment/web: {}, pp/p: {to: [member1]}}
- {remember: [Deployment/web], in: member1}
- patch: {pp/p: {to: [member2], spec.preserveResourcesOnDeletion: true}}
- expect: {Deployment/web: {works: [member2]}}
- {hold: {Deployment/web: {uid: $same, labels: {karmada.io/managed: null}}}, in: member1}
---
name: replicas-stay-until-their-new-cluster-can-take-them
karmada: lacks
steps:
- apply: {Deployment/web: {replicas: 6}, pp/p: {weights: {member1: 1, member2: 1, member3: 1}}}
- expect: &even {Deployment/web: {split: {member1: 2, member2: 2, member3: 2}}}
- apply: {op/broken: {target.clusterNames: [member3], overriders.plaintext: [{path: /spec/missing, operator: remove}]}}
- expect: {rb/web-deployment: {status.aggregatedStatus.member3.appliedMessage: {$re: broken}}}
- patch: {pp/p: {weights: {member2: 1, member3: 5}}}
- expect: {rb/web-deployment: {status.aggregatedStatus.member2.appliedMessage: {$re: until member3}}}
- hold: *even
- patch: {pp/p: {spec.suspension.dispatchingOnClusters.clusterNames: [member3]}}
- expect: {Deployment/web: {suspended: [member3]}}
- patch: {pp/p: {spec.suspension: null}}
- delete: [op/broken]
- expect: {Deployment/web: {split: {member2: 1, member3: 5}}}
---
name: a-divided-stateful-set-keeps-its-claims-when-its-share-shrinks
karmada: lacks
steps:
- apply:
    StatefulSet/db: {spec.persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}
    pp/p: {select: [StatefulSet], weights: {member1: 1}}
- {expect: {StatefulSet/db: {spec.persistentVolumeClaimRetentionPolicy.whenScaled: Retain}}, in: member1}
---
name: a-divided-job-keeps-its-clusters-when-its-parallelism-changes
karmada: lacks
steps:
- apply: {Job/batch: {spec: {parallelism: 3, completions: 9}}, pp/p: {select: [Job], weights: {member1: 5, member2: 2}}}
- {remember: [Job/batch], in: [member1, member2]}
- patch: {Job/batch: {spec.parallelism: 1}}
- {expect: {Job/batch: {uid: $same, spec: {parallelism: 1, completions: $same}}}, in: [member1, member2]}
- hold: {Job/batch: [member1, member2]}
---
name: a-missing-namespace-is-reported-whatever-the-objects-name
karmada: lacks
steps:
- apply:
    Namespace/$NS-skip: {labels: {namespace.karmada.io/skip-auto-propagation: "true"}}
    ConfigMap/$NS-skip@$NS-skip: {}
    cpp/$NS: {select: [ConfigMap/$NS-skip@$NS-skip], to: [member1]}
- expect: {rb/$NS-skip-configmap@$NS-skip: {status.aggregatedStatus.member1.appliedMessage: {$re: namespaces .* not found}}}
