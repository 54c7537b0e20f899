- kind: argoproj.io/v1alpha1/Rollout
  spec:
    replicas: 4
    template: &pod {spec: {containers: [{name: app, resources: {requests: {cpu: 500m}}, envFrom: [{secretRef: {name: env}}]}]}}
    strategy:
      canary:
        stableService: stable
        analysis: {templates: [{templateName: errors}, {templateName: shared, clusterScope: true}]}
        steps: [{setWeight: 10}, {analysis: {templates: [{templateName: latency}]}}]
  size: 4 cpu:500m
  divided: replicas
  needs: AnalysisTemplate/errors AnalysisTemplate/latency Secret/env Service/stable
- kind: argoproj.io/v1alpha1/Rollout
  spec: {paused: false, workloadRef: {kind: Deployment, name: web}}
  size: "1"
  divided: replicas
  needs: Deployment/web
  retained: [{paused: true, restartAt: noon}, {paused: false, restartAt: noon, workloadRef: {kind: Deployment, name: web}}]
- kind: argoproj.io/v1alpha1/Workflow
  spec:
    parallelism: 3
    executor: {serviceAccountName: runner}
    volumes: [{name: v, secret: {secretName: key}}]
    templates: [{name: main, container: {envFrom: [{configMapRef: {name: settings}}]}}]
  size: "3"
  divided: parallelism
  needs: ConfigMap/settings Secret/key ServiceAccount/runner
- kind: argoproj.io/v1alpha1/Workflow
  spec: {templates: [{name: main}]}
  size: "1"
  divided: parallelism
  retained: [&rewritten {suspend: true, arguments: {}, templates: [{name: main, inputs: {}}]}, *rewritten]
- {kind: apps.kruise.io/v1beta1/CloneSet, spec: {replicas: 4, template: *pod}, size: 4 cpu:500m, divided: replicas, needs: Secret/env}
- {kind: apps.kruise.io/v1beta1/StatefulSet, spec: {}, size: "1", divided: replicas, retained: [&skips {reserveOrdinals: [1]}, *skips]}
- kind: apps.kruise.io/v1alpha1/UnitedDeployment
  spec: {replicas: 4, template: {cloneSetTemplate: {spec: {template: *pod}}}}
  size: 4 cpu:500m
  divided: replicas
  needs: Secret/env
- {kind: apps.kruise.io/v1alpha1/DaemonSet, spec: {template: *pod}, needs: Secret/env}
- {kind: apps.kruise.io/v1alpha1/BroadcastJob, spec: {parallelism: 2, template: *pod}, size: 2 cpu:500m, divided: parallelism, needs: Secret/env}
- {kind: apps.kruise.io/v1alpha1/BroadcastJob, spec: {parallelism: 50%}}
- {kind: apps.kruise.io/v1alpha1/AdvancedCronJob, spec: {template: {jobTemplate: {spec: {template: *pod}}}}, needs: Secret/env}
- kind: batch.volcano.sh/v1alpha1/Job
  spec: {tasks: [{name: ps, replicas: 2, template: *pod}, {replicas: 8, minAvailable: 4}], volumes: [{volumeClaimName: data}]}
  size: ps=2 cpu:500m, task-1=4
  needs: PersistentVolumeClaim/data Secret/env
- kind: batch.volcano.sh/v1alpha1/Job
  spec: {volumes: [{mountPath: /d}]}
  retained: [&named {queue: default, volumes: [{mountPath: /d, volumeClaimName: made}]}, *named]
- kind: kubeflow.org/v1/PyTorchJob
  spec: {pytorchReplicaSpecs: {Master: {template: *pod}, Worker: {replicas: 3}}}
  size: master=1 cpu:500m, worker=3
  needs: Secret/env
- {kind: kubeflow.org/v1/TFJob, spec: {tfReplicaSpecs: {Worker: {replicas: 3}}}, size: worker=3}
- {kind: kubeflow.org/v2beta1/MPIJob, spec: {mpiReplicaSpecs: {Launcher: {}, Worker: {}}}, size: "launcher=1, worker=0"}
- {kind: kubeflow.org/v1/Notebook, spec: {template: *pod}, size: 1 cpu:500m, needs: Secret/env}
- kind: ray.io/v1/RayCluster
  spec: {enableInTreeAutoscaling: true, workerGroupSpecs: [{groupName: a, minReplicas: 2, numOfHosts: 4}, {groupName: b, replicas: 1}]}
  size: a=8, b=1
  retained:
  - {workerGroupSpecs: [{groupName: b, replicas: 9}]}
  - {enableInTreeAutoscaling: true, workerGroupSpecs: [{groupName: a, minReplicas: 2, numOfHosts: 4}, {groupName: b, replicas: 9}]}
- kind: ray.io/v1/RayJob
  spec: {rayClusterSpec: &ray {headGroupSpec: {template: *pod}, workerGroupSpecs: [{replicas: 2}]}}
  size: ray-head=1 cpu:500m, worker-1=2
  needs: Secret/env
- {kind: ray.io/v1/RayService, spec: {rayClusterConfig: *ray}, size: "ray-head=1 cpu:500m, worker-1=2", needs: Secret/env}
- kind: flink.apache.org/v1beta1/FlinkDeployment
  spec:
    serviceAccount: flink
    job: {parallelism: 5}
    flinkConfiguration: {taskmanager.numberOfTaskSlots: "2"}
    jobManager: {resource: {cpu: 0.5, memory: 2048m}}
    taskManager: {resources: {requests: {cpu: "2", memory: 3Gi}}}
  size: jobmanager=1 cpu:500m memory:2Gi, taskmanager=3 cpu:2 memory:3Gi
  needs: ServiceAccount/flink
- kind: sparkoperator.k8s.io/v1beta2/SparkApplication
  spec:
    type: Python
    imagePullSecrets: [pull]
    dynamicAllocation: {enabled: true, minExecutors: 3}
    driver: {memory: 512m, serviceAccount: default, configMaps: [{name: jobs}]}
    executor: {instances: 2, cores: 2, coreRequest: 1500m, memory: 10g, gpu: {name: example.test/gpu, quantity: 1}}
  size: driver=1 cpu:1 memory:896Mi, executor=3 cpu:1500m example.test/gpu:1 memory:14Gi
  needs: ConfigMap/jobs Secret/pull
- kind: helm.toolkit.fluxcd.io/v2/HelmRelease
  spec: {valuesFrom: [{kind: Secret, name: a}, {kind: ConfigMap, name: b}], serviceAccountName: c}
  needs: ConfigMap/b Secret/a ServiceAccount/c
- {kind: kustomize.toolkit.fluxcd.io/v1/Kustomization, spec: {decryption: {secretRef: {name: sops}}}, needs: Secret/sops}
- {kind: source.toolkit.fluxcd.io/v1/GitRepository, spec: {secretRef: {name: git}}, needs: Secret/git}
- {kind: source.toolkit.fluxcd.io/v1beta2/Bucket, spec: {}, retained: [{suspend: true}, {suspend: true}]}
- {kind: source.toolkit.fluxcd.io/v1/HelmChart, spec: {suspend: false}, retained: [{suspend: true}, {suspend: false}]}
- {kind: multicluster.x-k8s.io/v1alpha1/ServiceImport, spec: {}, needs: Service/derived-it EndpointSlice/kubernetes.io/service-name=derived-it}
