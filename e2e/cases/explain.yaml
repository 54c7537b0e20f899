name: why-names-the-winner-the-losers-and-each-clusters-verdict
karmada: lacks
steps:
- apply:
    pp/broad: {spec.priority: -1}
    pp/named: {select: [Deployment/web], affinity.labelSelector.matchLabels: {env: prod}, weights: {member1: 2, member2: 1}}
    op/first: {overriders.labelsOverrider: [{operator: add, value: {a: b}}]}
    op/a-second: {select: [Deployment/web], target.clusterNames: [member2], overriders.labelsOverrider: [{operator: add, value: {a: c}}]}
    Deployment/web: {replicas: 6}
    ConfigMap/alone: {}
- expect: {rb/web-deployment: {conditions.FullyApplied.status: "True"}}
- {expect: {Deployment/web: {labels: {a: c}}}, in: member2}
- ctl: why deploy/web -n $NS
  output:
  - '^Policy: +PropagationPolicy $NS/named$'
  - '^Lost: +PropagationPolicy $NS/broad: its priority, -1, is below 0$'
  - '^Replicas: +6 divided$'
  - '^member1 +yes +4 +chosen +OverridePolicy $NS/first$'
  - '^member2 +yes +2 +chosen +OverridePolicy $NS/first, then OverridePolicy $NS/a-second$'
  - '^member3 +no +- +not matched by the selector on label env'
- {ctl: why cm alone -n $NS, output: ['^Blocking: +no policy selects it$']}
- {ctl: why cm/missing -n $NS, exit: 1, output: [the hub has no ConfigMap $NS/missing]}
- {ctl: why ns/$NS -o json, output: [every Namespace goes to every cluster]}
- patch: {pp/named: {affinity.labelSelector.matchLabels: {env: typo}}}
- {ctl: why deployment web -n $NS, output: ['^Blocking: +NoClusterFit', '^member1 +yes +4 +keeps what it runs, though not matched']}
---
name: status-shows-health-drift-and-what-blocks
karmada: lacks
steps:
- {apply: {Deployment/web: {}}, in: member3}
- apply:
    ConfigMap/settings: {}
    Deployment/web: {container.envFrom: [{configMapRef: {name: settings}}]}
    pp/p: {spec: {propagateDeps: true, driftPolicy: Report}}
- {patch: {Deployment/web: {use: ready}}, in: member1}
- {patch: {Deployment/web: {replicas: 9}}, in: member2}
- expect:
    rb/web-deployment: {status.aggregatedStatus: {member1: {health: Healthy}, member3: {appliedMessage: {$re: exists}}}}
    Work@karmada-es-member2:
      items: {$has: {metadata: {annotations: {resourcebinding.karmada.io/namespace: $NS}}, status: {manifestStatuses: [{drift: [{path: spec.replicas}]}]}}}
- ctl: status deployment/web -n $NS
  output:
  - '^└─ PropagationPolicy $NS/p \(replicas: 2 in each cluster\)$'
  - '├─ member1  2/2 replicas ready, applied, Healthy$'
  - '│  └─ drift: spec.replicas changed by .* \(Reported\)$'
  - '└─ member3  2 replicas, not applied'
  - '^Blocking: member3: .*already exists'
- {ctl: status configmap/settings -n $NS, output: ['a dependency of Deployment $NS/web$', 'member1  applied, Healthy']}
---
name: diff-has-kubectls-exit-codes-and-masks-secrets
karmada: lacks
steps:
- {ctl: "diff -f - -n $NS -C member1,member2", stdin: &one {Secret/s: {}}, exit: 1, output: ['^hub: secret/s created$', '^  member1, member2: created$']}
- expect: {Secret/s: absent, pp: {items: []}}
- {ctl: "apply -f - -n $NS -C member1,member2 --wait", stdin: *one}
- {ctl: "diff -f - -n $NS -C member1,member2", stdin: *one, output: ['\A\z']}
- ctl: diff -f - -n $NS -C member2,member3
  stdin: &two {Secret/s: {data.key: dHdv}}
  exit: 1
  output: ['^  member1: DELETED$', '^  member2: changed\n    ~ /data/key: "\*\*\*" -> "\*\*\*"$', '^  member3: created$']
- {ctl: diff -f - -n $NS -o json, stdin: *two, exit: 1, output: ['"before": "\*\*\*",\s+"after": "\*\*\*"']}
- {ctl: diff -f - -n $NS, stdin: {pp/s-secret: {select: [Secret/s], to: [nowhere]}}, exit: 1, output: ['^Blocked: Secret $NS/s: NoClusterFit']}
- {ctl: diff -f - -n $NS, stdin: {Deployment/bad: {replicas: -1}}, exit: 2, output: [spec.replicas]}
- {ctl: diff --no-such-flag, exit: 2, output: [no-such-flag]}
- {ctl: apply --no-such-flag, exit: 1, output: [no-such-flag]}
- {ctl: diff -f missing.yaml, exit: 2, output: [missing.yaml]}
- expect: {Secret/s: {copies: [member1, member2], data.key: b25l}}
