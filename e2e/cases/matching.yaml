name: members-get-the-version-that-the-selector-names
karmada: lacks
steps:
- apply:
    HorizontalPodAutoscaler/web: {spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}
    pp/p: {spec.resourceSelectors: [{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler}], to: [member1]}
- expect: {HorizontalPodAutoscaler/web: [member1], rb/web-horizontalpodautoscaler: {spec.resource.apiVersion: autoscaling/v1}}
- {remember: [HorizontalPodAutoscaler/web], in: member1}
- patch: {pp/p: {spec.resourceSelectors.0.apiVersion: autoscaling/v2}}
- expect: {rb/web-horizontalpodautoscaler: {spec.resource.apiVersion: autoscaling/v2}}
- patch: {HorizontalPodAutoscaler/web: {spec.maxReplicas: 4}}
- {expect: {HorizontalPodAutoscaler/web: {uid: $same, spec.maxReplicas: 4}}, in: member1}
---
name: kube-system-objects-go-only-when-named
karmada: lacks
steps:
- apply:
    ConfigMap/$NS-named@kube-system: {labels: &ship {ship: $NS}}
    ConfigMap/$NS-other@kube-system: {labels: *ship}
    cpp/$NS: {select: [ConfigMap/$NS-named@kube-system, {ConfigMap@kube-system: *ship}]}
- expect: {ConfigMap/$NS-named@kube-system: [member1, member2, member3]}
- hold: {ConfigMap/$NS-other@kube-system: []}
- delete: [ConfigMap/$NS-named@kube-system, ConfigMap/$NS-other@kube-system]
- expect: {ConfigMap/$NS-named@kube-system: []}
---
name: nothing-goes-out-before-its-dependent-overrides
karmada: lacks
steps:
- apply: {Deployment/web: {}, pp/p: {to: [member1], spec.dependentOverrides: [tag]}}
- expect: {rb/web-deployment: {conditions.Scheduled: {status: "False", reason: WaitingForOverrides, message: {$re: tag}}}}
- hold: {Deployment/web: {works: []}}
- apply: {op/tag: {overriders.imageOverrider: [{component: Tag, operator: replace, value: v2}]}}
- {expect: {Deployment/web: {image: "example.test/team/app:v2", generation: 1}}, in: member1}
---
name: another-scheduler-chooses-the-clusters
steps:
- apply: {Deployment/web: {}, pp/p: {spec.schedulerName: another}}
- expect: {rb/web-deployment: {spec.schedulerName: another}}
- hold: {Deployment/web: [], rb/web-deployment: {conditions.Scheduled: null}}
- patch: {rb/web-deployment: {spec.clusters: [{name: member2, replicas: 2}]}}
- expect: {Deployment/web: [member2]}
---
name: suspended-scheduling-outlasts-a-policy-edit
steps:
- apply: {Deployment/web: {}, pp/p: {to: [member1]}}
- expect: {Deployment/web: [member1]}
- patch: {rb/web-deployment: {spec.suspension.scheduling: true}}
- patch: {pp/p: {to: [member2]}}
- expect: {rb/web-deployment: {spec.placement.clusterAffinity.clusterNames: [member2]}}
- patch: {Deployment/web: {replicas: 9}}
- expect: {rb/web-deployment: {spec.replicas: 9}}
- hold: {Deployment/web: {split: {member1: 2}}}
- patch: {rb/web-deployment: {spec.suspension: null}}
- expect: {Deployment/web: {split: {member2: 9}}}
---
name: a-binding-takes-its-priority-class
steps:
- apply:
    Deployment/web: {}
    pp/p: {spec.schedulePriority: {priorityClassSource: KubePriorityClass, priorityClassName: $NS}}
    PriorityClass/$NS: {value: 70}
- expect: {rb/web-deployment: {spec.schedulePriority.priority: 70}}
---
name: a-new-lazy-policy-waits-for-old-templates-only
alone: true
steps:
- apply: {Deployment/old: {}, pp/p: {to: [member1], spec.activationPreference: Lazy}, Deployment/new: {}}
- expect: {Deployment/new: [member1], Deployment/old: {annotations: {propagationpolicy.karmada.io/name: p}}}
- restart: true
- patch: {Deployment/new: {replicas: 3}}
- {expect: {Deployment/new: {split: {member1: 3}}}, within: 90}
- hold: {Deployment/old: [], rb/old-deployment: absent}
- patch: {Deployment/old: {replicas: 3}}
- expect: {Deployment/old: {split: {member1: 3}}}
---
name: a-released-template-keeps-its-edits-on-the-hub
steps:
- apply: {Deployment/web: {}, pp/p: {to: [member1]}}
- expect: {Deployment/web: {split: {member1: 2}, annotations: {propagationpolicy.karmada.io/name: p}}}
- patch: {pp/p: {select: [Deployment/another]}}
- expect: {Deployment/web: {annotations: {propagationpolicy.karmada.io/name: null}}}
- patch: {Deployment/web: {replicas: 5}}
- apply: {pp/sign: {select: [Deployment/sign], to: [member1]}, Deployment/sign: {}}
- expect: {Deployment/sign: [member1]}
- hold: {Deployment/web: {split: {member1: 2}}}
- delete: [Deployment/web]
- expect: {Deployment/web: []}
---
name: a-dependency-that-is-claimed-elsewhere-stays-on-the-hub
karmada: lacks
steps:
- apply:
    Secret/token: {labels: {resourcetemplate.karmada.io/claimed-by: another}}
    Deployment/web: {container.envFrom: [{secretRef: {name: token}}]}
    pp/p: {to: [member1], spec.propagateDeps: true}
- expect: {Deployment/web: [member1]}
- hold: {Secret/token: []}
