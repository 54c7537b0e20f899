name: static-weights-within-bounds
karmada: lacks
steps:
- apply:
    Deployment/web: {replicas: 10}
    pp/p:
      use: weighted
      placement.replicaScheduling.weightPreference:
        staticWeightList:
        - {targetCluster: {clusterNames: [member1]}, weight: 1, minReplicas: 3, maxReplicas: 6}
        - {targetCluster: {clusterNames: [member2]}, weight: 9, maxReplicas: 8}
- expect: {Deployment/web: {split: {member1: 3, member2: 7}}}
- patch: {Deployment/web: {replicas: 13}}
- expect: {Deployment/web: {split: {member1: 5, member2: 8}}}
- patch: {Deployment/web: {replicas: 15}}
- expect: {rb/web-deployment: {conditions.Scheduled: {reason: Unschedulable, message: {$re: maxReplicas.* 14 of 15}}}}
- {hold: {Deployment/web: {split: {member1: 5, member2: 8}}}, for: 1}
---
name: static-weights-keep-the-spread
karmada: lacks
steps:
- apply:
    Deployment/web: {replicas: 4}
    pp/p:
      weights: {member1: 1, member2: 50, member3: 10}
      spread: [{spreadByField: region, minGroups: 2, maxGroups: 2}, {spreadByField: cluster, maxGroups: 2}]
- expect: {Deployment/web: {split: {member1: 1, member2: 3}}}
---
name: job-completions-follow-parallelism
steps:
- apply:
    Job/batch: {spec: {parallelism: 3, completions: 12}}
    pp/p: {select: [Job], weights: {member1: 1, member3: 2}}
- {expect: {Job/batch: {spec: {parallelism: 1, completions: 4}}}, in: member1}
- {expect: {Job/batch: {spec: {parallelism: 2, completions: 8}}}, in: member3}
---
name: workloads-keep-together-or-apart
steps:
- apply:
    Deployment/db: {labels: {stack: shop}}
    pp/db: {select: [Deployment/db], to: [member2], placement.workloadAffinity.affinity.groupByLabelKey: stack}
- expect: {Deployment/db: [member2]}
- apply:
    Deployment/web: {labels: {stack: shop}}
    pp/web: {select: [Deployment/web], placement.workloadAffinity.affinity.groupByLabelKey: stack}
    pp/apart:
      use: oneCluster
      select: [{Deployment: {quorum: main}}]
      placement.workloadAffinity.antiAffinity.groupByLabelKey: quorum
    Deployment/one: &voter {labels: {quorum: main}}
    Deployment/two: *voter
    Deployment/three: *voter
- expect: {Deployment/web: [member2], Deployment/one: {count: 1}, Deployment/two: {count: 1}, Deployment/three: {count: 1}}
- {expect: {Deployment: {items: {$has: {metadata: {labels: {quorum: main}}}}}}, in: members}
- apply: {Deployment/four: *voter}
- expect: {rb/four-deployment: {use: noFit, conditions.Scheduled.message: {$re: 3 running a workload of the same anti}}}
- delete: [Deployment/two]
- expect: {Deployment/four: {count: 1}}
---
name: overflow-fills-last-and-drains-first
alone: true
steps:
- {apply: {Node/$NS: {use: cpu4}}, in: member1}
- {apply: {Node/$NS: {use: cpu8}}, in: member3}
- expect:
    Cluster/member1: {status.resourceSummary.allocatable.cpu: "4"}
    Cluster/member3: {status.resourceSummary.allocatable.cpu: "8"}
- apply:
    Deployment/web: {use: oneCpu, replicas: 3}
    pp/p:
      use: dynamic
      placement.clusterAffinities:
      - {affinityName: own, clusterNames: [member1], overflowAffinities: [{affinityName: cloud, clusterNames: [member3]}]}
- expect: {Deployment/web: {split: {member1: 3}}}
- patch: {Deployment/web: {replicas: 7}}
- expect: {Deployment/web: {split: {member1: 4, member3: 3}}}
- patch: {Deployment/web: {replicas: 4}}
- expect: {Deployment/web: {split: {member1: 4}}}
---
name: gpus-count-on-the-nodes-that-have-them
alone: true
karmada: lacks
steps:
- {apply: {Node/$NS: {use: cpu8}}, in: member1}
- apply:
    Node/$NS:
      spec.taints: [{key: gpu, effect: NoSchedule}]
      status.allocatable: {cpu: "2", pods: "110", example.test/gpu: "2"}
  in: member3
- expect: {Cluster/member1: &one {status.nodeSummary.readyNum: 1}, Cluster/member3: *one}
- apply: {Deployment/train: {container.resources.limits: {example.test/gpu: "1"}}, pp/p: {use: dynamic}}
- expect: {rb/train-deployment: {conditions.Scheduled: {reason: Unschedulable, message: {$re: room for 0 of 2}}}}
- patch: {Deployment/train: {pod.tolerations: [{key: gpu, operator: Exists}]}}
- expect: {Deployment/train: {split: {member3: 2}}}
---
name: only-open-matching-nodes-count
alone: true
karmada: lacks
steps:
- apply:
    Node/$NS-cordoned: {use: cpu8, labels: {disk: ssd}, spec.unschedulable: true}
    Node/$NS-down: {use: cpu8, labels: {disk: ssd}, status.conditions: [{type: Ready, status: "False"}]}
    Node/$NS-other: {use: cpu8, labels: {disk: hdd}}
  in: member1
- {apply: {Node/$NS: {use: cpu2, labels: {disk: ssd}}}, in: member2}
- expect: {Cluster/member1: {status.nodeSummary: {totalNum: 3, readyNum: 2}}, Cluster/member2: {status.nodeSummary.readyNum: 1}}
- apply: {Deployment/web: {use: oneCpu, pod.nodeSelector: {disk: ssd}}, pp/p: {use: dynamic}}
- expect: {Deployment/web: {split: {member2: 2}}}
- patch: {Deployment/web: {replicas: 5}}
- expect: {rb/web-deployment: {conditions.Scheduled.reason: Unschedulable}}
- {patch: {Node/$NS-cordoned: {spec.unschedulable: null}}, in: member1}
- expect: {Deployment/web: {split: {member1: 3, member2: 2}}}
---
name: a-burst-shares-the-free-room
alone: true
steps:
- {apply: {Node/$NS: {use: cpu4}}, in: members}
- expect: {Cluster/member1: &four {status.resourceSummary.allocatable.cpu: "4"}, Cluster/member2: *four, Cluster/member3: *four}
- apply: {Deployment/one: &full {use: oneCpu, replicas: 4}, Deployment/two: *full, Deployment/three: *full}
- apply: {pp/p: {use: aggregated}}
- {expect: {Deployment: {items: [{spec: {replicas: 4}}]}}, in: members}
- apply: {Deployment/four: *full}
- expect: {rb/four-deployment: {conditions.Scheduled.reason: Unschedulable}}
- delete: [Deployment/two]
- expect: {Deployment/four: {shares: [4]}}
---
# The pods outlive the move, as a report that lags would: the replicas must still move only once.
name: unschedulable-replicas-move-once
alone: true
karmada: lacks
steps:
- {apply: {Node/$NS: {use: cpu8}}, in: [member1, member2]}
- expect: {Cluster/member1: &eight {status.resourceSummary.allocatable.cpu: "8"}, Cluster/member2: *eight}
- apply: {Deployment/web: {use: oneCpu, replicas: 4}, pp/p: {use: dynamic}}
- expect: {Deployment/web: {split: {member1: 2, member2: 2}}}
- apply:
    ReplicaSet/web-abc:
      spec.selector: {matchLabels: {app: web}}
      podLabels: {app: web}
      pod.containers: &containers [{name: app, image: "example.test/team/app:v1"}]
  in: member1
- {remember: [ReplicaSet/web-abc], in: member1}
- apply:
    ServiceAccount/default: {}
    Pod/running: &pod
      labels: {pod-template-hash: abc}
      metadata.ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-abc, controller: true}]
      metadata.ownerReferences.0.uid: $last.metadata.uid
      spec.containers: *containers
    Pod/stuck: *pod
  in: member1
- patch:
    Pod/stuck:
      status.conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, lastTransitionTime: "2026-01-01T10:00:00Z"}]
  in: member1
- expect: &moved {Deployment/web: {split: {member1: 1, member2: 3}}}
- restart: true
- patch: {Deployment/web: {labels: {edited: "yes"}}}
- {expect: {Deployment/web: {labels: {edited: "yes"}}}, in: member1}
- hold: *moved
- patch: {Deployment/web: {replicas: 6}}
- expect: {Deployment/web: {split: {member1: 1, member2: 5}}}
