name: one-rule-serves-every-cluster
karmada: lacks
steps:
- apply:
    op/o:
      spec.overrideRules.0.expandVariables: true
      overriders:
        imageOverrider: [{component: Registry, operator: replace, value: "${cluster.region}.example.test"}]
        argsOverrider: [{containerName: app, operator: add, value: ["--site=${cluster.name}/${cluster.labels.env}", "$${HOME}"]}]
    Deployment/web: {}
    pp/p: {}
- {expect: {Deployment/web: {image: "us-east.example.test/team/app:v1", container.args: [--site=member1/prod, "${HOME}"]}}, in: member1}
- {expect: {Deployment/web: {image: "eu-west.example.test/team/app:v1", container.args: [--site=member3/staging, "${HOME}"]}}, in: member3}
---
name: an-unset-variable-waits-for-its-label
alone: true
karmada: lacks
steps:
- patch: {Cluster/member1: {labels: {tier: gold}}}
- apply:
    op/o:
      select: [ConfigMap]
      spec.overrideRules.0.expandVariables: true
      overriders.plaintext: [{path: /data/key, operator: replace, value: "${cluster.labels.tier}"}]
    pp/p: {select: [ConfigMap], to: [member1, member2], spec.dependentOverrides: [o]}
    ConfigMap/settings: {}
- expect:
    ConfigMap/settings: [member1]
    rb/settings-configmap: {status.aggregatedStatus.member2.appliedMessage: {$re: labels.tier. is not set on cluster member2}}
- patch: {Cluster/member2: {labels: {tier: "7"}}}
- {expect: {ConfigMap/settings: {data.key: "7"}}, in: member2}
---
name: init-containers-and-cron-jobs
karmada: lacks
steps:
- apply:
    op/o:
      select: [Deployment, CronJob]
      overriders:
        imageOverrider: [{component: Registry, operator: replace, value: eu.example.test}]
        argsOverrider: [{containerName: setup, operator: add, value: [--eu]}]
    Deployment/web: {pod.initContainers: &setup [{name: setup, image: "example.test/setup:v1"}]}
    CronJob/nightly: {spec.schedule: 0 0 * * *, spec.jobTemplate.spec.template.spec: {restartPolicy: Never, containers: *setup}}
    pp/p: {select: [Deployment, CronJob], to: [member2]}
- expect:
    Deployment/web: {pod.initContainers: &moved [{image: "eu.example.test/setup:v1", args: [--eu]}]}
    CronJob/nightly: {spec.jobTemplate.spec.template.spec.containers: *moved}
  in: member2
---
name: a-bad-override-stops-one-cluster-at-its-last-good-copy
karmada: lacks
steps:
- apply: {Deployment/web: {}, pp/p: {to: [member1, member2]}}
- {remember: [Deployment/web], in: [member1, member2]}
- apply: {op/o: {target.clusterNames: [member2], overriders.plaintext: [{path: /spec/typo, operator: replace, value: 1}]}}
- expect:
    rb/web-deployment:
      conditions.FullyApplied.status: "False"
      status.aggregatedStatus.member2.appliedMessage: {$re: 'OverridePolicy .*/o: spec.overrideRules.0..*/spec/typo'}
- patch: {Deployment/web: {image: "example.test/team/app:v2"}}
- {expect: {Deployment/web: {image: "example.test/team/app:v2"}}, in: member1}
- {hold: {Deployment/web: {uid: $same, image: "example.test/team/app:v1"}}, in: member2, for: 2}
- delete: [op/o]
- {expect: {Deployment/web: {uid: $same, image: "example.test/team/app:v2"}}, in: member2}
- expect: {rb/web-deployment: {conditions.FullyApplied.status: "True"}}
---
name: a-namespaced-override-cannot-widen-a-role
karmada: lacks
steps:
- apply: {Role/reader: {}, pp/p: {select: [Role], to: [member1]}}
- expect: {Role/reader: [member1]}
- apply: {op/o: {spec.resourceSelectors: null, overriders.plaintext: [{path: /rules/0/verbs/-, operator: add, value: "*"}]}}
- expect: {rb/reader-role: {status.aggregatedStatus.member1.appliedMessage: {$re: only a ClusterOverridePolicy}}}
- {hold: {Role/reader: {rules.0.verbs: [get]}}, in: member1, for: 1}
