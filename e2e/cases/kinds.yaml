# Each built-in kind through real API servers: they judge what is pruned, retained and summed.
name: daemon-set-and-replica-set
karmada: lacks
steps:
- apply:
    DaemonSet/logs: {}
    ReplicaSet/web:
      spec: {replicas: 3, selector: {matchLabels: {app: web}}}
      spec.template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "example.test/team/app:v1"}]}}
    pp/p: {select: [DaemonSet, ReplicaSet], weights: {member1: 2, member3: 1}}
- expect: {ReplicaSet/web: {split: {member1: 2, member3: 1}}, DaemonSet/logs: {copies: {$has: member3}}}
- patch: {pp/p: {to: [member1, member3]}, DaemonSet/logs: &v2 {image: "example.test/team/app:v2"}, ReplicaSet/web: *v2}
- expect: {DaemonSet/logs: [member1, member3]}
- {expect: {DaemonSet/logs: *v2, ReplicaSet/web: *v2}, in: [member1, member3]}
- patch:
    DaemonSet/logs:
      use: observed
      status: {desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: 2, numberReady: 2, numberAvailable: 2}
    ReplicaSet/web: {use: observed, status: {replicas: $.spec.replicas, readyReplicas: $.spec.replicas, availableReplicas: $.spec.replicas}}
  in: [member1, member3]
- expect:
    DaemonSet/logs: {use: observed, status: {desiredNumberScheduled: 4, updatedNumberScheduled: 4, numberAvailable: 4}}
    ReplicaSet/web: {use: observed, status: {replicas: 3, availableReplicas: 3}}
    rb/logs-daemonset: &healthy {status.aggregatedStatus: {member1: {health: Healthy}, member3: {health: Healthy}}}
    rb/web-replicaset: *healthy
---
name: divided-job-is-edited-and-completes
karmada: lacks
steps:
- apply:
    Job/batch: {spec: {parallelism: 3, completions: 9, ttlSecondsAfterFinished: 600, suspend: true}, pod.nodeSelector: {disk: ssd}}
    pp/p: {select: [Job], to: [member1, member3], weights: {member1: 2, member3: 1}}
- {expect: {Job/batch: {spec: {parallelism: 2, completions: 6, ttlSecondsAfterFinished: null}}}, in: member1}
- {expect: {Job/batch: {spec: {parallelism: 1, completions: 3}}}, in: member3}
- patch: {Job/batch: {pod.nodeSelector: null}}
- {expect: {Job/batch: {pod.nodeSelector: null}}, in: [member1, member3]}
- patch: {Job/batch: {spec.suspend: false}}
- {expect: {Job/batch: {spec.suspend: false, podLabels.controller-uid: $.metadata.uid}}, in: [member1, member3]}
- {patch: {Job/batch: {status: {active: 1, startTime: "2026-01-01T10:00:00Z"}}}, in: [member1, member3]}
- expect: {Job/batch: {status: {active: 2, startTime: "2026-01-01T10:00:00Z"}}}
- {patch: {Job/batch: {use: jobComplete, status.active: null, status.succeeded: $.spec.completions}}, in: [member1, member3]}
- expect: {Job/batch: {conditions.Complete.status: "True", status: {succeeded: 9, active: null}}}
---
name: job-fails-while-another-member-runs
karmada: lacks
steps:
- apply: {Job/batch: {}, pp/p: {select: [Job], to: [member1, member3]}}
- {patch: {Job/batch: {status: {active: 1, startTime: "2026-01-01T10:01:00Z"}}}, in: member3}
- expect: {Job/batch: {status.active: 1}}
- {patch: {Job/batch: {use: jobFailed}}, in: member1}
- expect: {Job/batch: {conditions.Failed: {status: "True", message: Failed in member1}, status: {failed: 1, active: null}}}
---
name: finished-job-does-not-run-again
karmada: lacks
steps:
- apply: {Job/batch: {}, ConfigMap/sign: {}, pp/p: {select: [Job, ConfigMap], to: [member1, member3]}}
- {patch: {Job/batch: {use: jobComplete}}, in: member1}
- expect: {Job/batch: {status.succeeded: 1}}
- {delete: ["Job/batch?propagationPolicy=Background"], in: member1}
- patch: {Job/batch: {labels: {round: two}}}
- {expect: {Job/batch: {labels: {round: two}}}, in: member3}
- hold: {Job/batch: [member3]}
- {patch: {Job/batch: {use: jobComplete}}, in: member3}
- expect: {Job/batch: {conditions.Complete.status: "True", status.succeeded: 2}}
- patch: {pp/p: {to: [member1, member2, member3]}}
- expect: {ConfigMap/sign: [member1, member2, member3]}
- hold: {Job/batch: [member3]}
---
name: new-job-under-an-old-name-runs
karmada: lacks
steps:
- apply: {Job/batch: {}, pp/p: {select: [Job], to: [member1]}}
- {patch: {Job/batch: {use: jobComplete}}, in: member1}
- expect: {Job/batch: {conditions.Complete.status: "True"}}
- {remember: [Job/batch], in: member1}
- delete: ["Job/batch?propagationPolicy=Background"]
- apply: {Job/batch: {}}
- {expect: {Job/batch: {uid: $changed}}, in: member1}
- hold: {Job/batch: {conditions: null, status.succeeded: null}}
---
name: cron-job
steps:
- apply:
    CronJob/nightly:
      spec.schedule: "0 3 * * *"
      spec.jobTemplate.spec.template.spec: {restartPolicy: Never, containers: [{name: app, image: "example.test/team/app:v1"}]}
    pp/p: {select: [CronJob], to: [member1, member3]}
- {patch: {CronJob/nightly: {status: {active: [{name: one}], lastScheduleTime: "2026-01-02T03:00:00Z"}}}, in: member1}
- {patch: {CronJob/nightly: {status: {active: [{name: two}], lastScheduleTime: "2026-01-01T03:00:00Z"}}}, in: member3}
- expect: {CronJob/nightly: {status: {active: [{name: one}, {name: two}], lastScheduleTime: "2026-01-02T03:00:00Z"}}}
- patch: {CronJob/nightly: {spec.suspend: true}}
- {expect: {CronJob/nightly: {spec.suspend: true}}, in: [member1, member3]}
---
name: pod-keeps-what-the-members-admission-added
karmada: lacks
steps:
- {apply: {ServiceAccount/default: {imagePullSecrets: [{name: local}]}}, in: [member1, member3]}
- {apply: {LimitRange/floor: {spec.limits: [{type: Container, defaultRequest: {cpu: 100m}}]}}, in: member1}
- apply:
    Pod/once: {spec: {restartPolicy: Never, containers: [{name: app, image: "example.test/team/app:v1"}]}}
    pp/p: {select: [Pod], to: [member1, member3]}
- expect: {Pod/once: [member1, member3]}
- patch: {Pod/once: {spec.containers.app.image: "example.test/team/app:v2"}}
- expect: {Pod/once: {spec.containers.app.image: "example.test/team/app:v2", spec.imagePullSecrets: [{name: local}]}}
  in: [member1, member3]
- patch:
    Pod/once:
      status: {phase: Running, conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: app, ready: true, state: {running: {}}}]}
  in: [member1, member3]
- expect: {Pod/once: {status.phase: Running, conditions.Ready.status: "True", status.containerStatuses: [{ready: true}, {ready: true}]}}
- {patch: {Pod/once: &ended {status: {phase: Succeeded, containerStatuses: [{name: app, state: {terminated: {exitCode: 0}}}]}}}, in: member1}
- expect: {Pod/once: {status.phase: Running, conditions.Ready.status: "False"}}
- {patch: {Pod/once: *ended}, in: member3}
- expect: {Pod/once: {status.phase: Succeeded}}
---
name: service-changes-its-type
karmada: lacks
steps:
- apply: {Service/web: {spec: {type: LoadBalancer, externalTrafficPolicy: Local}}, pp/p: {select: [Service], to: [member1]}}
- {remember: [Service/web], in: member1}
- patch: {Service/web: {spec.ports.0.targetPort: 8080}}
- expect: {Service/web: {spec: {clusterIP: $same, healthCheckNodePort: $same}, spec.ports.0.targetPort: 8080, spec.ports.0.nodePort: $same}}
  in: member1
- patch: {Service/web: {spec.type: NodePort}}
- {expect: {Service/web: {spec: {type: NodePort, healthCheckNodePort: null}, spec.ports.0.nodePort: $same}}, in: member1}
- patch: {Service/web: {spec.type: ClusterIP}}
- {expect: {Service/web: {spec: {type: ClusterIP, clusterIP: $same}, spec.ports.0.nodePort: null}}, in: member1}
- patch: {Service/web: {spec: {type: ExternalName, externalName: example.test}}}
- {expect: {Service/web: {uid: $same, spec: {type: ExternalName, clusterIP: null}}}, in: member1}
- patch: {Service/web: {spec: {type: ClusterIP, externalName: null, clusterIP: None}}}
- {expect: {Service/web: {uid: $same, spec.clusterIP: None}}, in: member1}
---
name: ingress
karmada: lacks
steps:
- apply:
    Ingress/web: {spec.defaultBackend.service: {name: web, port: {number: 80}}}
    pp/p: {select: [Ingress], to: [member1, member3]}
- {patch: {Ingress/web: {spec.ingressClassName: local, status.loadBalancer.ingress: [{hostname: b.example.test}]}}, in: member1}
- {patch: {Ingress/web: {status.loadBalancer.ingress: [{hostname: a.example.test}]}}, in: member3}
- expect: {Ingress/web: {status.loadBalancer.ingress: [{hostname: a.example.test}, {hostname: b.example.test}]}}
- patch: {Ingress/web: {spec.defaultBackend.service.name: shop}}
- {expect: {Ingress/web: {spec.defaultBackend.service.name: shop, spec.ingressClassName: local}}, in: member1}
---
name: autoscaler-and-disruption-budget
karmada: lacks
steps:
- apply:
    hpa/web: {spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
    pdb/web: {spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}
    pp/p: {select: [hpa, pdb], to: [member1, member3]}
- expect: {hpa/web: [member1, member3], pdb/web: [member1, member3]}
- patch: &edit {hpa/web: {spec.maxReplicas: 9}, pdb/web: {spec.minAvailable: 2}}
- {expect: *edit, in: [member1, member3]}
- patch:
    hpa/web: {status: {currentReplicas: 2, desiredReplicas: 3}}
    pdb/web: {use: observed, status: {currentHealthy: 3, desiredHealthy: 2, expectedPods: 3, disruptedPods: {one: "2026-01-01T10:00:00Z"}}}
  in: [member1, member3]
- expect:
    hpa/web: {status: {currentReplicas: 4, desiredReplicas: 6}}
    pdb/web: {use: observed, status: {currentHealthy: 6, desiredHealthy: 4, disruptedPods: {$len: 2, $has: member3/one}}}
---
name: volume-and-claim
karmada: lacks
steps:
- apply:
    pv/$NS:
      spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: example.test, volumeHandle: disk}}
      spec.claimRef: {namespace: $NS, name: data, uid: from-the-hub}
    pvc/data: {}
    cpp/$NS: {select: [pv/$NS, pvc], to: [member1, member3]}
- {expect: {pv/$NS: {spec.claimRef: {name: data, uid: null}}}, in: [member1, member3]}
- patch: &bind
    pv/$NS: {spec.claimRef.uid: local, status.phase: Bound}
    pvc/data: {spec: {volumeName: $NS, storageClassName: local}, status.phase: Bound}
  in: member1
- expect: {rb/data-persistentvolumeclaim: {status.aggregatedStatus: {member1: {health: Healthy}, member3: {health: Unhealthy}}}}
- hold: {pvc/data: {status.phase: Pending}, pv/$NS: {status.phase: Pending}}
- {patch: *bind, in: member3}
- expect: {pvc/data: {status.phase: Bound}, pv/$NS: {status.phase: Bound}}
- patch: {pv/$NS: {spec.mountOptions: [noatime]}, pvc/data: {labels: {round: two}}}
- expect:
    pv/$NS: {spec: {mountOptions: [noatime], claimRef: {uid: local}}}
    pvc/data: {labels: {round: two}, spec.storageClassName: local}
  in: [member1, member3]
---
name: each-member-issues-its-own-token
karmada: lacks
steps:
- apply: {ServiceAccount/app: {}, pp/p: {select: [ServiceAccount/app, Secret], to: [member1]}}
- expect: {ServiceAccount/app: [member1]}
- apply: {Secret/login: {type: kubernetes.io/service-account-token, data: null, annotations: {kubernetes.io/service-account.name: app}}}
- {expect: {Secret/login: {data: {$has: token}}}, in: [hub, member1]}
- {remember: [Secret/login], in: member1}
- patch: {Secret/login: {labels: {round: two}}}
- {expect: {Secret/login: {labels: {round: two}, uid: $same, data.token: $same}}, in: member1}
- patch: {Secret/login: {data.member: $last.data.token}}
- expect: {Secret/login: {data.token: {$not: $.data.member}}}
