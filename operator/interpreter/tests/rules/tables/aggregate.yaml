# Every template is at generation 5.
- case: a Deployment rolled out everywhere
  kind: apps/v1/Deployment
  template: &two {spec: {replicas: 2}, status: {observedGeneration: 4}}
  reports:
    a: &done
      <<: &current {generation: 2, observedGeneration: 2, resourceTemplateGeneration: 5}
      desiredReplicas: 2
      replicas: 2
      updatedReplicas: 2
      availableReplicas: 2
    b: *done
  want:
    observedGeneration: 5
    replicas: 4
    updatedReplicas: 4
    availableReplicas: 4
    conditions:
    - &available "Available=True MinimumReplicasAvailable: Available in every cluster"
    - "Progressing=True NewReplicaSetAvailable: Rolled out in every cluster"
- case: members that are silent, behind, or have not seen their own edit
  kind: apps/v1/Deployment
  template: *two
  reports: {a: null, b: {<<: *current, resourceTemplateGeneration: 4}, c: {<<: *current, generation: 3}, d: *current}
  want:
    observedGeneration: 4
    conditions:
    - "Available=Unknown AwaitingClusters: No report on this generation yet from a, b, c"
    - "Progressing=True ReplicaSetUpdated: Rolling out in a, b, c"
- case: a long list of members is cut short
  kind: apps/v1/Deployment
  reports: {a: null, b: null, c: null, d: null, e: null, f: null, g: null}
  want:
    conditions:
    - "Available=Unknown AwaitingClusters: No report on this generation yet from a, b, c, d, e and 2 more"
    - "Progressing=True ReplicaSetUpdated: Rolling out in a, b, c, d, e and 2 more"
- case: a member's own word on availability counts, and an old failure goes
  kind: apps/v1/Deployment
  template: {spec: {replicas: 2}, status: {unavailableReplicas: 1, conditions: [{type: ReplicaFailure, status: "True"}]}}
  reports: {a: {<<: *done, availableReplicas: 1, conditions: [{type: Available, status: "True"}]}}
  want:
    observedGeneration: 5
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 1
    conditions: [*available, "Progressing=True ReplicaSetUpdated: Rolling out in a"]
- case: a missed deadline shows, though the sums look finished
  kind: apps/v1/Deployment
  template: *two
  reports:
    a: *done
    b:
      <<: *current
      desiredReplicas: 2
      conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}, {type: ReplicaFailure, status: "True"}]
  want:
    observedGeneration: 5
    replicas: 2
    updatedReplicas: 2
    availableReplicas: 2
    conditions:
    - "Available=False MinimumReplicasUnavailable: Too few replicas are available in b"
    - "Progressing=False ProgressDeadlineExceeded: The rollout has passed its deadline in b"
    - "ReplicaFailure=True FailedCreate: Pods cannot be created or deleted in b"
- case: no clusters is not success, even at zero replicas
  kind: apps/v1/Deployment
  template: {spec: {replicas: 0}, status: {observedGeneration: 5, replicas: 2}}
  reports: {}
  want:
    observedGeneration: 4
    conditions: ["Available=False NoClusters: Not placed in any cluster", "Progressing=Unknown NoClusters: Not placed in any cluster"]
- case: a StatefulSet held at its partition
  kind: apps/v1/StatefulSet
  template: {spec: {replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}}, status: {conditions: [{type: Reconciling}]}}
  reports: {a: &held {<<: *done, updatedReplicas: 1, heldReplicas: 1, readyReplicas: 2, currentReplicas: 1}, b: *held}
  want: {observedGeneration: 5, replicas: 4, readyReplicas: 4, availableReplicas: 4, updatedReplicas: 2, currentReplicas: 2}
- case: a StatefulSet that is placed nowhere
  kind: apps/v1/StatefulSet
  reports: {}
  want: {replicas: 0, availableReplicas: 0, conditions: ["Reconciling=True NoClusters: Not placed in any cluster"]}
- case: a ReplicaSet that one full copy would make look finished
  kind: apps/v1/ReplicaSet
  template: *two
  reports: {a: *done, b: {<<: *current, desiredReplicas: 2}}
  want: {observedGeneration: 4, replicas: 2, availableReplicas: 2, conditions: ["Reconciling=True AwaitingClusters: Rolling out in b"]}
- case: a DaemonSet
  kind: apps/v1/DaemonSet
  reports:
    a: {<<: *current, desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: 2, numberReady: 2, numberAvailable: 2}
    b: {<<: *current, desiredNumberScheduled: 1, numberUnavailable: 1}
  want:
    observedGeneration: 5
    desiredNumberScheduled: 3
    currentNumberScheduled: 2
    updatedNumberScheduled: 2
    numberReady: 2
    numberAvailable: 2
    numberUnavailable: 1
    numberMisscheduled: 0

- case: a Job waits for a silent member
  kind: batch/v1/Job
  reports:
    a: &complete
      succeeded: 1
      startTime: "2026-01-01T10:00:00Z"
      completionTime: "2026-01-01T10:05:00Z"
      conditions: [{type: Complete, status: "True"}]
    b: null
  want: {succeeded: 1}
- case: a running Job's counts never fall and its start never moves
  kind: batch/v1/Job
  template: {status: {succeeded: 3, failed: 1, active: 9, startTime: "2026-01-01T11:00:00Z"}}
  reports: {a: *complete, b: &running {active: 2, startTime: "2026-01-01T09:00:00Z"}}
  want: {succeeded: 3, failed: 1, active: 2, startTime: "2026-01-01T11:00:00Z"}
- case: a Job completes, also on members too old for SuccessCriteriaMet
  kind: batch/v1/Job
  reports: {a: {<<: *complete, completionTime: "2026-01-01T10:09:00Z"}, b: {<<: *complete, startTime: "2026-01-01T09:00:00Z"}}
  want:
    succeeded: 2
    startTime: "2026-01-01T09:00:00Z"
    completionTime: "2026-01-01T10:09:00Z"
    conditions: &completed
    - "SuccessCriteriaMet=True CompletionsReached: Completed in every cluster"
    - "Complete=True Completed: Completed in every cluster"
- case: a Job does not complete before it started, whatever the clocks say
  kind: batch/v1/Job
  template: {status: {startTime: "2026-01-01T11:00:00Z"}}
  reports: {a: *complete}
  want: {succeeded: 1, startTime: "2026-01-01T11:00:00Z", completionTime: "2026-01-01T11:00:00Z", conditions: *completed}
- case: one failure ends a Job
  kind: batch/v1/Job
  reports: {a: *running, b: {failed: 1, conditions: &failure [{type: Failed, status: "True"}]}, c: null}
  want:
    failed: 1
    startTime: "2026-01-01T09:00:00Z"
    conditions: &failed ["FailureTarget=True JobFailed: Failed in b", "Failed=True JobFailed: Failed in b"]
- case: a Job that failed without starting
  kind: batch/v1/Job
  reports: {b: {conditions: *failure}}
  want: {startTime: "2026-01-01T12:00:00Z", conditions: *failed}
- {case: a finished Job is left alone, kind: batch/v1/Job, template: {status: *complete}, reports: {a: *running}}
- {case: a Job with no clusters, kind: batch/v1/Job, reports: {}, want: {}}
- case: a CronJob
  kind: batch/v1/CronJob
  template: {status: {lastSuccessfulTime: "2026-01-01T09:00:00Z"}}
  reports:
    a: {active: [{name: one}], lastScheduleTime: "2026-01-01T11:00:00Z", lastSuccessfulTime: "2026-01-01T08:00:00Z"}
    b: {active: [{name: two}], lastScheduleTime: "2026-01-01T10:00:00Z"}
  want: {active: [{name: one}, {name: two}], lastScheduleTime: "2026-01-01T11:00:00Z", lastSuccessfulTime: "2026-01-01T09:00:00Z"}

- case: an autoscaler's sum stays within 32 bits
  kind: autoscaling/v2/HorizontalPodAutoscaler
  template: {status: {currentMetrics: null}}
  reports: {a: {currentReplicas: 1, desiredReplicas: 2147483647}, b: {currentReplicas: 2, desiredReplicas: 1}}
  want: {currentReplicas: 3, desiredReplicas: 2147483647, currentMetrics: null}
- case: the first autoscaling version shows both zeros
  kind: autoscaling/v1/HorizontalPodAutoscaler
  template: {status: &zeros {currentReplicas: 0, desiredReplicas: 0}}
  reports: {a: null}
  want: *zeros
- case: a disruption budget
  kind: policy/v1/PodDisruptionBudget
  reports: {a: &budget {<<: *current, currentHealthy: 2, desiredHealthy: 1, expectedPods: 2}, b: {<<: *budget, disruptedPods: {web: t}}}
  want: {observedGeneration: 5, currentHealthy: 4, desiredHealthy: 2, expectedPods: 4, disruptionsAllowed: 0, disruptedPods: {b/web: t}}
- case: a load balancer's addresses, sorted and distinct
  kind: v1/Service
  template: {spec: {type: LoadBalancer}}
  reports: &addresses
    a: {loadBalancer: {ingress: [{hostname: example.test}, {ip: 192.0.2.2}]}}
    b: {loadBalancer: {ingress: [{ip: 192.0.2.2}, {ip: 192.0.2.1}]}}
  want: &sorted {loadBalancer: {ingress: [{ip: 192.0.2.1}, {ip: 192.0.2.2}, {hostname: example.test}]}}
- {case: a plain Service, kind: v1/Service, reports: *addresses}
- {case: an Ingress, kind: networking.k8s.io/v1/Ingress, reports: *addresses, want: *sorted}
- {case: an Ingress that lost its addresses, kind: networking.k8s.io/v1/Ingress, template: {status: *sorted}, reports: {a: null}, want: {loadBalancer: {}}}

- case: a ready Pod
  kind: v1/Pod
  template: {status: {qosClass: BestEffort}}
  reports:
    a: &pod
      phase: Running
      conditions: [{type: Ready, status: "True"}]
      containerStatuses: [{name: app, ready: true, state: {running: {}}}]
  want:
    phase: Running
    qosClass: BestEffort
    conditions: [&ready "Ready=True ReadyInClusters: Ready in every cluster"]
    containerStatuses:
    - {name: a/app, ready: true, restartCount: 0, state: {running: {startedAt: null}}, lastState: {}, image: "", imageID: ""}
- case: a container that may not restart stays terminated
  kind: v1/Pod
  template: {spec: {restartPolicy: Never}, status: {containerStatuses: &ended [{name: a/app, state: {terminated: {exitCode: 1}}}]}}
  reports: {a: *pod}
  want: {phase: Running, conditions: [*ready], containerStatuses: *ended}
- case: a Pod that failed somewhere
  kind: v1/Pod
  reports: {a: {phase: Succeeded}, b: {phase: Failed}, c: null}
  want: {phase: Failed, conditions: ["Ready=False NotReadyInClusters: Not ready in a, b, c"]}
- {case: a bound claim, kind: v1/PersistentVolumeClaim, reports: {a: {phase: Bound}}, want: {phase: Bound}}
- {case: a claim with a silent member, kind: v1/PersistentVolumeClaim, reports: {a: {phase: Bound}, b: null}, want: {phase: Pending}}
- {case: a claim with no clusters, kind: v1/PersistentVolumeClaim, reports: {}, want: {phase: Pending}}
- {case: a lost claim, kind: v1/PersistentVolumeClaim, reports: {a: {phase: Lost}, b: null}, want: {phase: Lost}}
- {case: a volume, kind: v1/PersistentVolume, reports: {a: {phase: Released}, b: {phase: Available}}, want: {phase: Available}}
- {case: an unknown kind, kind: example.test/v1/Deployment, reports: {a: *done}}
