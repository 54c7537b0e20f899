name: what-a-leaving-copy-needs-stays-with-it
alone: true
karmada: lacks
steps:
- apply:
    ConfigMap/settings: {}
    Service/web: {}
    Deployment/web: {container.envFrom: [{configMapRef: {name: settings}}]}
    Deployment/cornered: {}
    pp/p:
      select: [Deployment/web, Service/web]
      spec.propagateDeps: true
      placement.clusterAffinities:
      - {affinityName: primary, clusterNames: [member1]}
      - {affinityName: backup, clusterNames: [member2]}
    pp/cornered: {select: [Deployment/cornered], to: [member1], spec.failover.cluster.purgeMode: Directly}
- {remember: [Deployment/web, Deployment/cornered, Service/web, ConfigMap/settings], in: member1}
- patch: {Cluster/member1: {spec.taints: [{key: outage, effect: NoExecute}]}}
- expect: &both
    Deployment/web: [member1, member2]
    Service/web: [member1, member2]
    ConfigMap/settings: [member1, member2]
    Deployment/cornered: [member1]
    rb/cornered-deployment: {conditions.Scheduled: {reason: EvictionBlocked, message: {$re: has taint outage}}}
# The binding is rebuilt with its eviction.
- delete: [rb/web-deployment]
- expect: {rb/web-deployment: {spec.clusters: [{name: member2}], spec.gracefulEvictionTasks: [{fromCluster: member1}]}}
- {hold: *both, for: 2}
- {expect: {Deployment/web: {uid: $same}, Service/web: {uid: $same}, ConfigMap/settings: {uid: $same}}, in: member1}
- {patch: {Deployment/web: {use: ready}}, in: member2}
- expect: {Deployment/web: [member2], ConfigMap/settings: [member2]}
- {hold: {Service/web: [member1, member2]}, for: 1}
# The workload that stayed still needs it once the taint has gone.
- patch: {Cluster/member1: {spec.taints: null}}
- expect: {rb/cornered-deployment: {conditions.Scheduled.status: "True"}}
- {hold: {Service/web: [member1, member2]}, for: 1}
- delete: [Deployment/cornered]
- expect: {Service/web: [member2]}
---
name: bystanders-wait-for-the-replacement-too
alone: true
karmada: lacks
steps:
- apply:
    Deployment/pair: {}
    Deployment/one: &peer {labels: {group: a}}
    Deployment/two: *peer
    Deployment/broken: {}
    pp/pair:
      select: [Deployment/pair]
      placement.clusterAffinities:
      - {affinityName: a, clusterNames: [member1, member2]}
      - {affinityName: b, clusterNames: [member3]}
      weights: {member1: 1, member2: 1, member3: 1}
      placement.replicaScheduling.weightPreference.staticWeightList.1.maxReplicas: 1
    pp/peers:
      select: [{Deployment: {group: a}}]
      placement.clusterAffinities: &terms
      - {affinityName: a, clusterNames: [member1]}
      - {affinityName: b, clusterNames: [member2]}
      placement.workloadAffinity.affinity.groupByLabelKey: group
    pp/broken: {select: [Deployment/broken], placement.clusterAffinities: *terms, spec.failover.cluster.purgeMode: Directly}
    op/broken:
      select: [Deployment/broken]
      target.clusterNames: [member2]
      overriders.plaintext: [{path: /spec/nothing/here, operator: remove}]
- expect: {Deployment/pair: [member1, member2], Deployment/one: [member1], Deployment/two: [member1], Deployment/broken: [member1]}
- patch: {Cluster/member1: {spec.taints: [{key: outage, effect: NoExecute}]}}
- expect: &waiting
    Deployment/pair: {split: {member1: 1, member2: 1, member3: 2}}
    Deployment/one: [member1, member2]
    Deployment/two: [member1, member2]
    Deployment/broken: [member1]
    rb/broken-deployment: {conditions.Scheduled.reason: EvictionBlocked}
- {hold: *waiting, for: 2}
- {patch: {Deployment/pair: {use: ready}}, in: member3}
- expect: {Deployment/pair: [member3]}
---
name: an-eviction-that-is-called-off-deletes-nothing
alone: true
karmada: lacks
steps:
- apply: {Deployment/web: {}, pp/p: {}}
- {remember: [Deployment/web], in: member2}
- patch: {Cluster/member2: {spec.taints: [{key: outage, effect: NoExecute}]}}
- expect: {rb/web-deployment: {spec.gracefulEvictionTasks: [{fromCluster: member2, reason: TaintUntolerated}]}}
- patch: {Cluster/member2: {spec.taints: null}}
- expect: {rb/web-deployment: {spec.clusters: {$len: 3}, spec.gracefulEvictionTasks: null}}
- {expect: {Deployment/web: {uid: $same, generation: $same}}, in: member2}
---
name: timers-survive-a-restart
alone: true
karmada: lacks
steps:
- apply:
    Deployment/ill: {}
    Deployment/patient: {}
    Deployment/tired: {}
    pp/ill:
      select: [Deployment/ill]
      to: [member2, member3]
      spec: {propagateDeps: true, failover: {application: {decisionConditions: {tolerationSeconds: 3600}}}}
    pp/patient:
      select: [Deployment/patient]
      placement.clusterTolerations: [{key: outage, tolerationSeconds: 3153600000}]
    pp/tired:
      select: [Deployment/tired]
      placement.clusterTolerations: [{key: outage, tolerationSeconds: 3600}]
      spec.failover.cluster.purgeMode: Directly
- expect: {Deployment/patient: {count: 3}, Deployment/tired: {count: 3}, rb/ill-deployment: {status.unhealthySince: {$len: 2}}}
- remember: [rb/ill-deployment]
- patch: {Cluster/member1: {spec.taints: [{key: outage, effect: NoExecute, timeAdded: "2020-01-01T00:00:00Z"}]}}
- expect: {Deployment/tired: [member2, member3]}
- restart: true
- apply: {ConfigMap/sign: {}, pp/sign: {select: [ConfigMap], to: [member2]}}
- expect: {rb/sign-configmap: {conditions.FullyApplied.status: "True"}}
# The toleration has run out, so the cluster is not entered again.
- hold:
    Deployment/patient: {count: 3}
    Deployment/tired: [member2, member3]
    rb/ill-deployment: {status.unhealthySince: $same}
  for: 2
# It is the stored time that counts. Of two that are overdue, one leaves in each period.
- patch: {rb/ill-deployment: {status.unhealthySince: {member2: "2020-01-01T00:00:00Z", member3: "2020-01-01T00:00:00Z"}}}
- patch: {Deployment/ill: {labels: {look: again}}}
- expect: {rb/ill-deployment: {spec.clusters: [{name: member3}], spec.gracefulEvictionTasks: [{fromCluster: member2}]}}
---
name: nothing-is-evicted-while-most-clusters-look-dead
alone: true
karmada: lacks
steps:
- apply: {Deployment/web: {}, pp/p: {to: [member1, member2], spec.failover.cluster.purgeMode: Directly}}
- expect: {Deployment/web: [member1, member2]}
- apply: {Cluster/$NS-a: &dead {spec.syncMode: Push}, Cluster/$NS-b: *dead, Cluster/$NS-c: *dead, Cluster/$NS-d: *dead}
- patch: {Cluster/member1: {spec.taints: [{key: outage, effect: NoExecute}]}}
- apply: {ConfigMap/sign: {}, pp/sign: {select: [ConfigMap]}}
- expect: {ConfigMap/sign: [member2, member3]}
- hold: {Deployment/web: [member1, member2], rb/web-deployment: {spec.gracefulEvictionTasks: null}}
- delete: [Cluster/$NS-a, Cluster/$NS-b, Cluster/$NS-c, Cluster/$NS-d]
- expect: {Deployment/web: [member2]}
- expect: {Cluster/$NS-a: absent, Cluster/$NS-b: absent, Cluster/$NS-c: absent, Cluster/$NS-d: absent}
---
name: a-taint-policy-and-a-remedy-follow-conditions
karmada: lacks
alone: true
steps:
- refuse:
    ClusterTaintPolicy/$NS-none: {spec.taints: []}
    ClusterTaintPolicy/$NS-twice: {spec.taints: [{key: a, effect: NoExecute}, {key: a, effect: NoExecute, value: b}]}
- apply:
    Deployment/web: {}
    pp/p: {spec.failover.cluster.purgeMode: Directly}
- expect: {Deployment/web: {count: 3}}
- apply:
    ClusterTaintPolicy/$NS:
      spec.targetClusters: {clusterNames: [member2]}
      spec.addOnConditions: &ready [{conditionType: Ready, operator: In, statusValues: ["True"]}]
      spec.taints: [{key: drain, effect: NoExecute}, {key: cluster.karmada.io/not-ready, effect: NoSchedule}]
    Remedy/$NS:
      spec.clusterAffinity: {clusterNames: [member2]}
      spec.decisionMatches: [{clusterConditionMatch: {conditionType: Ready, operator: Equal, conditionStatus: "True"}}]
      spec.actions: [TrafficControl]
- expect:
    Cluster/member1: {spec.taints: null, status.remedyActions: null}
    Cluster/member2: {spec.taints: [{key: drain, timeAdded: {$re: Z$}}], status.remedyActions: [TrafficControl]}
    Deployment/web: [member1, member3]
- patch: {ClusterTaintPolicy/$NS: {spec.removeOnConditions: *ready}}
- delete: [Remedy/$NS]
- expect: {Cluster/member2: {spec.taints: null, status.remedyActions: null}, Deployment/web: {count: 3}}
---
name: state-follows-a-direct-move
karmada: lacks
steps:
- apply:
    Deployment/web: {replicas: 3}
    pp/p:
      placement.clusterAffinities: [{affinityName: a, clusterNames: [member1]}, {affinityName: b, clusterNames: [member2]}]
      spec.propagateDeps: true
      spec.failover.application:
        decisionConditions: {tolerationSeconds: 4}
        purgeMode: Directly
        statePreservation: {rules: [{aliasLabelName: example.test/ready, jsonPath: "{.readyReplicas}"}]}
- expect: {rb/web-deployment: {conditions.Scheduled: {reason: EvictionBlocked, message: {$re: readyReplicas}}}}
- patch: {Deployment/web: {metadata.finalizers: [example.test/hold], status: {replicas: 3, readyReplicas: 1}}}
  in: member1
- expect: {rb/web-deployment: {conditions.FullyApplied.message: {$re: until the copy in member1 is gone}}}
- {hold: {Deployment/web: [member1]}, for: 1}
- {patch: {Deployment/web: {metadata.finalizers: null}}, in: member1}
- {expect: {Deployment/web: {labels: {example.test/ready: "1"}}}, in: member2}
- expect: {Deployment/web: [member2]}
---
name: never-keeps-the-old-copy-for-a-person
karmada: lacks
steps:
- apply:
    Deployment/web: {}
    pp/p:
      placement.clusterAffinities: [{affinityName: a, clusterNames: [member1]}, {affinityName: b, clusterNames: [member2]}]
      spec.propagateDeps: true
      spec.failover.application: {decisionConditions: {tolerationSeconds: 2}, purgeMode: Never}
- {patch: {Deployment/web: {use: ready}}, in: member2}
- expect: {rb/web-deployment: {status.aggregatedStatus.member2.health: Healthy}}
- {hold: {Deployment/web: [member1, member2]}, for: 2}
- patch: {rb/web-deployment: {spec.gracefulEvictionTasks.0.suppressDeletion: false}}
- expect: {Deployment/web: [member2]}
---
name: a-finished-rebalancer-deletes-itself
karmada: lacks
steps:
- apply: {Deployment/web: {}, pp/p: {}}
- expect: {Deployment/web: {count: 3}}
- apply:
    WorkloadRebalancer/$NS:
      spec: {ttlSecondsAfterFinished: 1, workloads: [{apiVersion: apps/v1, kind: Deployment, namespace: $NS, name: web}]}
- expect: {WorkloadRebalancer/$NS: absent, rb/web-deployment: {spec.rescheduleTriggeredAt: {$re: Z$}}}
