- case: a Deployment without what ticks
  kind: apps/v1/Deployment
  observed:
    metadata: {generation: 2, annotations: {resourcetemplate.karmada.io/generation: "5"}}
    spec: {replicas: 2}
    status:
      <<: &up {observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2}
      collisionCount: 1
      conditions:
      - {type: Available, status: "True", reason: Enough, message: text, lastUpdateTime: "2026-01-01T10:00:00Z"}
      - {type: Progressing, status: "True", reason: ReplicaSetUpdated}
  report:
    <<: *up
    generation: 2
    resourceTemplateGeneration: 5
    desiredReplicas: 2
    conditions: [{type: Available, status: "True", reason: Enough}]
  health: Healthy
- case: a Deployment whose edit is not yet seen
  kind: apps/v1/Deployment
  observed: {metadata: {generation: 3}, spec: {replicas: 2}, status: *up}
  report: {<<: *up, generation: 3, desiredReplicas: 2}
  health: Unhealthy
- case: a Deployment past its deadline
  kind: apps/v1/Deployment
  observed:
    spec: {replicas: 3}
    status: {<<: *up, conditions: &late [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}
  report: {<<: *up, desiredReplicas: 3, conditions: *late}
  health: Unhealthy
- case: a Deployment scaled to zero
  kind: apps/v1/Deployment
  observed: {spec: {replicas: 0}, status: {observedGeneration: 1}}
  report: {observedGeneration: 1}
  health: Healthy
- case: a StatefulSet updated as far as its partition
  kind: apps/v1/StatefulSet
  observed:
    spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}
    status: {<<: &canary {observedGeneration: 1, replicas: 3, updatedReplicas: 1, availableReplicas: 3}, updateRevision: r}
  report: {<<: *canary, desiredReplicas: 3, heldReplicas: 2}
  health: Healthy
- case: a StatefulSet in mid-update
  kind: apps/v1/StatefulSet
  observed: {spec: {replicas: 3}, status: *canary}
  report: {<<: *canary, desiredReplicas: 3}
  health: Unhealthy
- case: a ReplicaSet
  kind: apps/v1/ReplicaSet
  observed: {spec: {replicas: 2}, status: *up}
  report: {observedGeneration: 2, replicas: 2, availableReplicas: 2, desiredReplicas: 2}
  health: Healthy
- case: a DaemonSet with old pods
  kind: apps/v1/DaemonSet
  observed: {status: &daemons {observedGeneration: 1, desiredNumberScheduled: 2, updatedNumberScheduled: 1, numberAvailable: 2}}
  report: *daemons
  health: Unhealthy
- case: a DaemonSet that is updated by hand
  kind: apps/v1/DaemonSet
  observed: {spec: {updateStrategy: {type: OnDelete}}, status: *daemons}
  report: {<<: *daemons, heldReplicas: 2}
  health: Healthy
- case: a Job
  kind: batch/v1/Job
  observed:
    status:
      failed: 1
      uncountedTerminatedPods: {failed: [u]}
      conditions: [{type: Suspended, status: "False"}, {type: Failed, status: "True", message: text}]
  report: {failed: 1, conditions: [{type: Failed, status: "True"}]}
  health: Healthy
- case: a CronJob
  kind: batch/v1/CronJob
  observed: {status: &runs {active: [{name: run}], lastScheduleTime: "2026-01-01T10:00:00Z"}}
  report: *runs
  health: Healthy
- case: an autoscaler without its metrics
  kind: autoscaling/v2/HorizontalPodAutoscaler
  observed: {status: {currentReplicas: 2, desiredReplicas: 3, currentMetrics: [{type: Resource}]}}
  report: {currentReplicas: 2, desiredReplicas: 3}
  health: Healthy
- case: a broken budget
  kind: policy/v1/PodDisruptionBudget
  observed: {status: &budget {currentHealthy: 1, desiredHealthy: 2, disruptedPods: {web: "2026-01-01T10:00:00Z"}}}
  report: *budget
  health: Unhealthy
- {case: a plain Service, kind: v1/Service, observed: {status: {loadBalancer: {}}}, health: Healthy}
- {case: a waiting load balancer, kind: v1/Service, observed: {spec: {type: LoadBalancer}}, health: Unhealthy}
- case: a load balancer
  kind: v1/Service
  observed: {spec: {type: LoadBalancer}, status: &address {loadBalancer: {ingress: [{hostname: example.test}]}}}
  report: *address
  health: Healthy
- {case: an Ingress, kind: networking.k8s.io/v1/Ingress, observed: {status: *address}, report: *address, health: Healthy}
- {case: a waiting Ingress, kind: networking.k8s.io/v1/Ingress, observed: {}, health: Unhealthy}
- case: a Pod without its container's last words
  kind: v1/Pod
  observed:
    status:
      phase: Succeeded
      podIP: 10.0.0.1
      containerStatuses: [{name: app, containerID: c, state: {terminated: {exitCode: 0, message: hunter2}}}]
  report: {phase: Succeeded, containerStatuses: [{name: app, state: {terminated: {exitCode: 0}}}]}
  health: Healthy
- {case: a Pod that is not ready, kind: v1/Pod, observed: {status: {phase: Running}}, report: {phase: Running}, health: Unhealthy}
- case: a ready Pod
  kind: v1/Pod
  observed: {status: &ready {phase: Running, conditions: [{type: Ready, status: "True"}]}}
  report: *ready
  health: Healthy
- {case: a bound claim, kind: v1/PersistentVolumeClaim, observed: {status: {phase: Bound, capacity: {}}}, report: {phase: Bound}, health: Healthy}
- {case: a lost claim, kind: v1/PersistentVolumeClaim, observed: {status: {phase: Lost}}, report: {phase: Lost}, health: Unhealthy}
- {case: a volume, kind: v1/PersistentVolume, observed: {status: {phase: Released}}, report: {phase: Released}, health: Healthy}
- {case: an unknown kind, kind: example.test/v1/Deployment, observed: {status: {any: [1]}}, report: {any: [1]}, health: Healthy}
- {case: a kind with no status, kind: v1/ConfigMap, observed: {}, health: Healthy}
