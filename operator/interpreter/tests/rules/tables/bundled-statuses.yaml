- case: a Rollout that is paused in one cluster
  kind: argoproj.io/v1alpha1/Rollout
  spec: {replicas: 2}
  members:
    a: &rolled {observedGeneration: "2", phase: Healthy, availableReplicas: 2}
    b: {<<: *rolled, phase: Paused, currentStepIndex: 1}
  healthy: ab
  want: {observedGeneration: "5", phase: Paused, currentStepIndex: 1, availableReplicas: 4}
- case: a Rollout whose controller is behind in one cluster
  kind: argoproj.io/v1alpha1/Rollout
  before: {observedGeneration: "5"}
  members: {a: *rolled, b: {<<: *rolled, observedGeneration: "1"}}
  healthy: a
  want: {observedGeneration: "4", phase: Progressing, availableReplicas: 4}
- case: nothing is made up before the first report
  kind: apps.kruise.io/v1alpha1/CloneSet
  members: {a: null}
  healthy: ""
- case: a partition holds pods back
  kind: apps.kruise.io/v1beta1/CloneSet
  spec: {replicas: 4, updateStrategy: {rollingUpdate: {partition: 50%}}}
  members:
    a: &half {observedGeneration: 2, replicas: 4, updatedReplicas: 2, availableReplicas: 4}
    b: {<<: *half, updatedReplicas: 1}
  healthy: a
  want: {observedGeneration: 5, replicas: 8, updatedReplicas: 3, availableReplicas: 8}
- case: a UnitedDeployment counts ready pods
  kind: apps.kruise.io/v1alpha1/UnitedDeployment
  spec: {replicas: 1}
  members: {a: {observedGeneration: 2, updatedReplicas: 1, readyReplicas: 1}, b: null}
  healthy: a
  want: {observedGeneration: 0, updatedReplicas: 1, readyReplicas: 1}
- case: daemons
  kind: apps.kruise.io/v1alpha1/DaemonSet
  members:
    a: &daemons {observedGeneration: 2, desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2}
    b: {<<: *daemons, numberAvailable: 1}
  healthy: a
  want: {observedGeneration: 5, desiredNumberScheduled: 4, updatedNumberScheduled: 4, numberAvailable: 3}
- case: sidecars
  kind: apps.kruise.io/v1alpha1/SidecarSet
  members: {a: {observedGeneration: 2, matchedPods: 0}, b: {observedGeneration: 2, matchedPods: 2, updatedPods: 1}}
  healthy: a
  want: {observedGeneration: 5, matchedPods: 2, updatedPods: 1}
- case: a BroadcastJob is not complete while a cluster is silent
  kind: apps.kruise.io/v1alpha1/BroadcastJob
  members: {a: {phase: completed, succeeded: 2, startTime: t1, completionTime: t2, conditions: [{type: Complete, status: "True"}]}, b: null}
  healthy: a
  want: {phase: running, succeeded: 2, startTime: t1, conditions: [{type: Complete, status: Unknown, reason: AwaitingClusters, message: No report on this yet from b}]}
- case: cron jobs
  kind: apps.kruise.io/v1alpha1/AdvancedCronJob
  members: {a: {type: Job, active: [{name: one}], lastScheduleTime: t1}, b: {active: [{name: two}], lastScheduleTime: t2}}
  healthy: ab
  want: {type: Job, active: [{name: one}, {name: two}], lastScheduleTime: t2}
- case: a release that fails in one cluster
  kind: helm.toolkit.fluxcd.io/v2/HelmRelease
  members:
    a: &ready {observedGeneration: 2, history: [1], conditions: [{type: Ready, status: "True", observedGeneration: 2}]}
    b: {observedGeneration: 2, failures: 3, conditions: [{type: Ready, status: "False", message: timed out}, {type: Stalled, status: "True"}]}
  healthy: a
  want: {observedGeneration: 5, failures: 3, conditions: [{type: Ready, status: "False", message: "b: timed out"}, {type: Stalled, status: "True"}]}
- case: ready everywhere
  kind: kustomize.toolkit.fluxcd.io/v1/Kustomization
  members: {a: *ready, b: *ready}
  healthy: ab
  want: &all-ready {observedGeneration: 5, conditions: [{type: Ready, status: "True"}]}
- case: an old success does not outlast a move
  kind: source.toolkit.fluxcd.io/v1/OCIRepository
  before: *all-ready
  members: {c: null}
  healthy: ""
  want: {observedGeneration: 4, conditions: [{type: Ready, status: Unknown, reason: AwaitingClusters, message: No report on this yet from c}]}
- {case: a registry has no status, kind: source.toolkit.fluxcd.io/v1/HelmRepository, spec: {type: oci}, members: {a: null}, healthy: a}
- case: a policy
  kind: kyverno.io/v1/ClusterPolicy
  members: {a: {ready: true, rulecount: {validate: 1}, autogen: {rules: [1]}}, b: null}
  healthy: a
  want: {ready: false, rulecount: {validate: 1}}
- case: training that has ended in one cluster
  kind: kubeflow.org/v1/PyTorchJob
  members:
    a: &trained
      {startTime: t1, completionTime: t3, replicaStatuses: {Worker: {succeeded: 2}}, conditions: [{type: Running, status: "False"}, {type: Succeeded, status: "True"}]}
    b: {startTime: t2, replicaStatuses: {Worker: {active: 2}}, conditions: [{type: Running, status: "True"}]}
  healthy: ab
  want: {startTime: t1, replicaStatuses: {Worker: {active: 2, succeeded: 2}}, conditions: [{type: Running, status: "True"}]}
- case: and in all
  kind: kubeflow.org/v2beta1/MPIJob
  members: {a: *trained, b: {<<: *trained, completionTime: t4}}
  healthy: ab
  want: {<<: *trained, completionTime: t4, replicaStatuses: {Worker: {succeeded: 4}}}
  finished: true
- {case: an end outlasts its cluster, kind: kubeflow.org/v1/TFJob, before: *trained, members: {}, healthy: "", want: *trained, finished: true}
- case: notebooks
  kind: kubeflow.org/v1/Notebook
  members: {a: {readyReplicas: 1, containerState: {running: {}}}, b: {readyReplicas: 0, containerState: &crash {waiting: {reason: CrashLoopBackOff}}}}
  healthy: a
  want: {readyReplicas: 1, containerState: *crash}
- case: a Volcano job fails with any cluster
  kind: batch.volcano.sh/v1alpha1/Job
  members:
    a: {state: {phase: Running}, taskStatusCount: {ps: {phase: {Running: 1}}}}
    b: {state: {phase: Failed}, taskStatusCount: {ps: {phase: {Failed: 1}}}, conditions: &history [{status: Failed}]}
  healthy: a
  want: {state: {phase: Failed}, taskStatusCount: {ps: {phase: {Running: 1, Failed: 1}}}, conditions: *history}
  finished: true
- case: a Workflow without its nodes
  kind: argoproj.io/v1alpha1/Workflow
  members: {a: {phase: Succeeded, nodes: {n: {}}}}
  healthy: a
  want: {phase: Succeeded}
  finished: true
- case: Ray's observedGeneration lags
  kind: ray.io/v1/RayCluster
  members: {a: &ray {observedGeneration: 1, state: ready, readyWorkerReplicas: 2}, b: *ray}
  healthy: ab
  want: {state: ready, readyWorkerReplicas: 4}
- case: a RayJob with a silent cluster
  kind: ray.io/v1/RayJob
  members: {a: {jobDeploymentStatus: Complete, jobStatus: SUCCEEDED, endTime: t2}, b: null}
  healthy: a
  want: {jobDeploymentStatus: Running, jobStatus: RUNNING}
- case: a RayService
  kind: ray.io/v1/RayService
  members: {a: {serviceStatus: Running, numServeEndpoints: 2}, b: {numServeEndpoints: 0}}
  healthy: a
  want: {numServeEndpoints: 2}
- case: a Flink job that cannot start, and one that never could
  kind: flink.apache.org/v1beta1/FlinkDeployment
  members:
    a: {lifecycleState: STABLE, jobStatus: {state: RUNNING}}
    b: &stuck {lifecycleState: DEPLOYED, jobStatus: {state: CREATED}}
    c: {<<: *stuck, error: ImagePullBackOff}
  healthy: ac
  want: *stuck
- case: a failed Spark application may be edited
  kind: sparkoperator.k8s.io/v1beta2/SparkApplication
  members: {a: {applicationState: {state: COMPLETED}, executionAttempts: 1}, b: {applicationState: {state: FAILED}, executionAttempts: 2}}
  healthy: a
  want: {applicationState: {state: FAILED}, executionAttempts: 3}
