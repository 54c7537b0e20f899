name: retained-fields-are-the-members-until-the-policy-drops-them
karmada: lacks
steps:
- apply:
    Deployment/web: {annotations: {example.test/owner: hub}, spec.minReadySeconds: 5, use: oneCpu}
    pp/p:
      to: [member1, member3]
      spec.retainFields:
      - spec.strategy.rollingUpdate.maxSurge
      - spec.minReadySeconds
      - spec.template.spec.containers[name=app].resources
      - metadata.annotations["example.test/owner"]
- expect: {rb/web-deployment: {conditions.FullyApplied.status: "True"}}
- patch:
    Deployment/web:
      image: rogue
      <<: &own
        spec.strategy.rollingUpdate.maxSurge: 7
        spec.minReadySeconds: null
        container.resources.requests.cpu: "3"
        annotations: {example.test/owner: member}
  in: [member1, member3]
- {expect: {Deployment/web: {<<: *own, image: "example.test/team/app:v1"}}, in: [member1, member3]}
- patch: {Deployment/web: {image: "example.test/team/app:v2", spec.strategy.rollingUpdate.maxSurge: 2}}
- {expect: {Deployment/web: {<<: *own, image: "example.test/team/app:v2"}}, in: [member1, member3]}
- patch: {pp/p: {spec.retainFields: [spec.strategy.rollingUpdate.maxSurge]}}
- expect: {Deployment/web: {spec.strategy.rollingUpdate.maxSurge: 7, spec.minReadySeconds: 5, container.resources.requests.cpu: "1"}}
  in: [member1, member3]
---
name: reported-drift-lasts-until-the-next-edit
karmada: lacks
steps:
- apply:
    ConfigMap/settings: {}
    Deployment/web: {container.envFrom: [{configMapRef: {name: settings}}]}
    pp/p: {to: [member1], spec: {driftPolicy: Report, propagateDeps: true}}
- expect: {rb/web-deployment: &applied {conditions.FullyApplied.status: "True"}, rb/settings-configmap: *applied}
- {patch: {Deployment/web: {image: hotfix, labels: {pennant.dev/hub: null}}, ConfigMap/settings: {data.key: hotfix}}, in: member1}
- {expect: {Deployment/web: {labels: {pennant.dev/hub: {$re: .}}}}, in: member1}
- patch: {pp/p: {spec.retainFields: [spec.replicas]}}
- expect: {rb/web-deployment: {spec.retainFields: [spec.replicas]}}
- {hold: {Deployment/web: {image: hotfix}, ConfigMap/settings: {data.key: hotfix}}, in: member1}
- patch: {Deployment/web: {labels: {round: two}}}
- {expect: {Deployment/web: {image: "example.test/team/app:v1"}}, in: member1}
---
name: a-reported-deletion-ends-with-the-placement
karmada: lacks
steps:
- apply: {Deployment/web: {}, pp/p: {to: [member1, member2], spec.driftPolicy: Report}}
- expect: {rb/web-deployment: {conditions.FullyApplied.status: "True"}}
- {delete: [Deployment/web], in: member1}
- expect: {rb/web-deployment: {status.aggregatedStatus.member1: {health: Unhealthy, appliedMessage: {$re: was deleted in the member}}}}
- hold: {Deployment/web: [member2]}
- patch: {pp/p: {to: [member2]}}
- expect: {Deployment/web: {works: [member2]}}
- patch: {pp/p: {to: [member1, member2]}}
- expect: {Deployment/web: [member1, member2]}
---
name: bad-drift-settings-are-refused
karmada: lacks
steps:
- refuse:
    pp/pointer: {spec.retainFields: [/spec/replicas]}
    pp/position: {spec.retainFields: ["spec.ports[0]"]}
    pp/policy: {spec.driftPolicy: Ignore}
    cpp/$NS: {select: [Deployment/web@$NS], spec.retainFields: [metadata.labels]}
