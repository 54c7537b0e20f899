name: a-changed-retain-script-acts-at-once-and-a-failing-one-overwrites-nothing
karmada: lacks
steps:
- {apply: {crd/widgets.$GROUP: {}}, in: [hub, member1, member3]}
- apply:
    ric/$NS: {hooks.retention.luaScript: "function Retain(d, o) d.spec.a = o.spec.a d.spec.b = o.spec.b return d end"}
- expect: {Cluster/member1: {use: servesWidgets}, Cluster/member3: {use: servesWidgets}}
- apply: {Widget.$GROUP/w: {spec: {a: hub, b: hub, v: 1}}, pp/p: {select: [Widget.$GROUP], to: [member1, member3]}}
- {patch: {Widget.$GROUP/w: {spec: {a: own, b: own, v: 0}}}, in: [member1, member3], within: 60}
- {expect: {Widget.$GROUP/w: {spec: {a: own, b: own, v: 1}}}, in: [member1, member3]}
- patch: {ric/$NS: {hooks.retention.luaScript: "function Retain(d, o)\n d.spec.a = o.spec.none.a\n return d end"}}
- expect:
    rb/w-widget:
      status.aggregatedStatus:
        member1: &failed {appliedMessage: {$re: "the Retain script of $NS, line 2: attempt to index nil"}}
        member3: *failed
- patch: {Widget.$GROUP/w: {spec.v: 2}}
- expect: {Work@karmada-es-member3: {items: {$has: {spec: {workload: {manifests: [{apiVersion: $GROUP/v1, spec: {v: 2}}]}}}}}}
- {hold: {Widget.$GROUP/w: {spec: {a: own, b: own, v: 1}}}, in: [member1, member3], for: 2}
- patch: {ric/$NS: {hooks.retention.luaScript: "function Retain(d, o) d.spec.a = o.spec.a return d end"}}
- {expect: {Widget.$GROUP/w: {spec: {a: own, b: hub, v: 2}}}, in: [member1, member3]}
- expect: {rb/w-widget: {conditions.FullyApplied.status: "True"}}
- delete: [ric/$NS]
- {expect: {Widget.$GROUP/w: {spec.a: hub}}, in: [member1, member3]}
---
name: a-changed-script-renders-and-reports-again
karmada: lacks
steps:
- {apply: {crd/widgets.$GROUP: {}}, in: [hub, member1, member2]}
- expect: {Cluster/member1: {use: servesWidgets}, Cluster/member2: {use: servesWidgets}}
- apply: {Widget.$GROUP/w: {spec.size: 6}, pp/p: {select: [Widget.$GROUP], weights: {member1: 2, member2: 1}}}
- {expect: {Widget.$GROUP/w: {spec.size: 6}}, in: [member1, member2], within: 60}
- apply:
    ric/$NS:
      hooks.replicaResource.luaScript: function GetReplicas(o) return o.spec.size end
      hooks.replicaRevision.luaScript: function ReviseReplica(o, n) o.spec.size = n return o end
- {expect: {Widget.$GROUP/w: {spec.size: 2}}, in: member2}
- patch:
    ric/$NS: {hooks.replicaRevision.luaScript: "function ReviseReplica(o, n) o.spec.size, o.spec.twice = n, 2 * n return o end"}
- {expect: {Widget.$GROUP/w: {spec: {size: 2, twice: 4}}}, in: member2}
- apply: {Widget.$GROUP/whole: {spec.size: 1}}
- {expect: {Widget.$GROUP/whole: {spec: {size: 1, twice: 2}}}, in: member1}
- patch:
    ric/$NS:
      hooks.healthInterpretation.luaScript: function InterpretHealth() error("ill") end
      hooks.statusAggregation.luaScript: function AggregateStatus() error("no sum") end
- expect:
    rb/w-widget:
      conditions.StatusAggregated.message: "the AggregateStatus script of $NS, line 1: no sum"
      status.aggregatedStatus: {member2: {health: Unknown, applied: true}}
    Work@karmada-es-member2:
      items: {$has: {status: {conditions: {$has: {message: "the InterpretHealth script of $NS, line 1: ill"}}}}}
- patch:
    ric/$NS: {hooks: {healthInterpretation: null, statusAggregation: null, replicaResource: {luaScript: "GetReplicas = 1"}}}
- expect:
    rb/w-widget:
      conditions.StatusAggregated: null
      conditions.Scheduled: {status: "False", message: {$re: GetReplicas script of $NS}}
      status.aggregatedStatus: {member2: {health: Healthy}}
- {hold: {Widget.$GROUP/w: {spec.size: 2}}, in: member2, for: 1}
---
name: a-kind-that-gets-replicas-keeps-running-while-they-fit-nowhere
karmada: lacks
steps:
- {apply: {crd/widgets.$GROUP: {}}, in: [hub, member1]}
- expect: {Cluster/member1: {use: servesWidgets}}
- apply: {Widget.$GROUP/w: {spec.size: 6}, pp/p: {select: [Widget.$GROUP], to: [member1], use: dynamic}}
- {expect: {Widget.$GROUP/w: {spec.size: 6}}, in: member1, within: 60}
- apply:
    ric/$NS:
      hooks.replicaResource.luaScript: function GetReplicas(o) return o.spec.size, {resourceRequest = {cpu = 999}} end
      hooks.replicaRevision.luaScript: function ReviseReplica(o, n) o.spec.size = n return o end
- expect: {rb/w-widget: {conditions.Scheduled.status: "False"}}
- {hold: {Widget.$GROUP/w: {spec.size: 6}}, in: member1, for: 2}
---
name: dependencies-by-label-follow-the-labels-and-stay-in-the-namespace
karmada: lacks
steps:
- {apply: {crd/widgets.$GROUP: {}}, in: [hub, member2]}
- apply:
    ric/$NS:
      hooks.dependencyInterpretation.luaScript: |
        function GetDependencies(o)
          return {{apiVersion = "v1", kind = "ConfigMap", namespace = o.spec.from, labelSelector = {matchLabels = {of = "w"}}}}
        end
- expect: {Cluster/member2: {use: servesWidgets}}
- apply:
    ConfigMap/first: {labels: {of: w}}
    ConfigMap/second: {}
    Widget.$GROUP/w: {spec.v: 1}
    pp/p: {select: [Widget.$GROUP], to: [member2], spec.propagateDeps: true}
- {expect: {ConfigMap/first: [member2], ConfigMap/second: [], Widget.$GROUP/w: present}, within: 60}
- patch: {ConfigMap/first: {labels: {of: other}}, ConfigMap/second: {labels: {of: w}}}
- apply: {ConfigMap/third: {labels: {of: w}}}
- expect: {ConfigMap/first: [], ConfigMap/second: [member2], ConfigMap/third: [member2]}
- patch: {Widget.$GROUP/w: {spec.from: karmada-system}}
- expect: {rb/w-widget: {conditions.Scheduled.message: {$re: must be in $NS}}, ConfigMap/second: [member2]}
---
name: components-go-together-where-all-fit
karmada: lacks
alone: true
steps:
- {apply: {crd/widgets.$GROUP: {}}, in: [hub, member1, member2]}
- {apply: {Node/$NS: {use: cpu4}, Node/$NS-2: {use: cpu4}, Node/$NS-3: {use: cpu4}}, in: member1}
- {apply: {Node/$NS: {use: cpu8}}, in: member2}
- apply:
    ric/$NS:
      hooks.componentResource.luaScript: |
        function GetComponents(o)
          return {
            {name = "lead", replicas = 1, replicaRequirements = {resourceRequest = {cpu = 5}}},
            {name = "crew", replicas = o.spec.crew, replicaRequirements = {resourceRequest = {cpu = "500m"}}},
          }
        end
- expect:
    Cluster/member1: {use: servesWidgets, status.resourceSummary.allocatable.cpu: "12"}
    Cluster/member2: {use: servesWidgets, status.resourceSummary.allocatable.cpu: "8"}
- apply:
    Widget.$GROUP/fits: {spec.crew: 4}
    pp/p: {select: [Widget.$GROUP], use: oneCluster}
- expect:
    rb/fits-widget: {spec.clusters: [{name: member2}], spec.components: [{name: lead, replicas: 1}, {name: crew, replicas: 4}]}
- {expect: {Widget.$GROUP/fits: {spec.crew: 4}}, in: member2}
---
name: a-crd-says-how-to-divide-judge-and-report
karmada: lacks
steps:
- apply:
    crd/widgets.$GROUP: {spec.versions.0.subresources.scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
  in: [hub, member1, member3]
- expect: {Cluster/member1: {use: servesWidgets}, Cluster/member3: {use: servesWidgets}}
- apply: {Widget.$GROUP/w: {spec.size: 6}, pp/p: {select: [Widget.$GROUP], weights: {member1: 2, member3: 1}}}
- {expect: {Widget.$GROUP/w: {spec.size: 4}}, in: member1, within: 60}
- {expect: {Widget.$GROUP/w: {spec.size: 2}}, in: member3}
- patch: {Widget.$GROUP/w: {status: {size: 4, observedGeneration: 1, conditions: &ready [{type: Ready, status: "True"}]}}}
  in: member1
- patch: {Widget.$GROUP/w: {status: {size: 1, observedGeneration: 1, conditions: [{type: Ready, status: "False"}]}}}
  in: member3
- expect:
    Widget.$GROUP/w: {status.size: 5, conditions.Ready.status: "False"}
    rb/w-widget: {status.aggregatedStatus: {member1: {health: Healthy}, member3: {health: Unhealthy}}}
- patch: {pp/p: {to: [member3]}}
- {expect: {Widget.$GROUP/w: {spec.size: 6, generation: 2}}, in: member3}
- expect: {Widget.$GROUP/w: {status: {size: 1, observedGeneration: 0}}}
- {patch: {Widget.$GROUP/w: {status: {size: 6, url: here, observedGeneration: 2, conditions: *ready}}}, in: member3}
- expect: {Widget.$GROUP/w: {generation: 1, status: {size: 6, url: here, observedGeneration: 1, conditions: *ready}}}
---
name: unsound-interpreter-webhooks
topology: false
steps:
- apply:
    ResourceInterpreterWebhookConfiguration/$NS:
      webhooks:
      - &sound
        name: hook.example.test
        clientConfig: {service: &service {namespace: $NS, name: hook}}
        rules: [&rule {operations: ["*"], apiGroups: [$GROUP], apiVersions: [v1], kinds: [Widget]}]
        interpreterContextVersions: [v1alpha1]
- refuse:
    ResourceInterpreterWebhookConfiguration/$NS-twice: {webhooks: [*sound, *sound]}
    ResourceInterpreterWebhookConfiguration/$NS-name: {webhooks: [{<<: *sound, name: hook}]}
    ResourceInterpreterWebhookConfiguration/$NS-both:
      webhooks: [{<<: *sound, clientConfig: {service: *service, url: "https://example.test"}}]
    ResourceInterpreterWebhookConfiguration/$NS-http: {webhooks: [{<<: *sound, clientConfig: {url: "http://example.test"}}]}
    ResourceInterpreterWebhookConfiguration/$NS-time: {webhooks: [{<<: *sound, timeoutSeconds: 31}]}
    ResourceInterpreterWebhookConfiguration/$NS-version: {webhooks: [{<<: *sound, interpreterContextVersions: [v2]}]}
    ResourceInterpreterWebhookConfiguration/$NS-operation: {webhooks: [{<<: *sound, rules: [{<<: *rule, operations: [Prune]}]}]}
---
name: pennantctl-checks-and-runs-scripts
karmada: lacks
topology: false
steps:
- ctl: interpret -f rules.yaml --check
  files: &files
    rules.yaml:
      ric/rules:
        spec.target: {apiVersion: v1, kind: ConfigMap}
        hooks.retention.luaScript: function Retain(d, o) d.data.own = o.data.own return d end
        hooks.statusAggregation.luaScript: function AggregateStatus(o, all) o.status = {up = all[1].status.up + all[2].status.up} return o end
        hooks.healthInterpretation.luaScript: "function InterpretHealth(o)\n return o.status.ready end"
    broken.yaml: {ric/broken: {hooks.retention.luaScript: function Retain(}}
    hub.yaml: {ConfigMap/c: {}}
    member.yaml: {ConfigMap/c: {data: {key: drifted, own: mine}}}
  output: ['Retain +PASS', 'InterpretHealth +PASS']
- {ctl: interpret -f broken.yaml --check, files: *files, exit: 1, output: ['Retain +ERROR: line 1']}
- ctl: interpret -f rules.yaml --operation retain --desired-file hub.yaml --observed-file member.yaml
  files: *files
  output: ['\[1/1\] retained', 'key: one', 'own: mine']
- ctl: interpret -f rules.yaml --operation aggregateStatus --observed-file hub.yaml --status-file -
  files: *files
  stdin: "clusterName: a\nstatus: {up: 1}\n---\nclusterName: b\nstatus: {up: 2}\n"
  output: ['up: 3']
- ctl: interpret -f rules.yaml --operation interpretHealth --observed-file hub.yaml
  files: *files
  exit: 1
  output: ['the InterpretHealth script of rules, line 2']
- ctl: interpret -f rules.yaml --operation reviseReplica --observed-file hub.yaml --desired-replica 2
  files: *files
  exit: 1
  output: ['has a replicaRevision script']
