name: a-manifest-in-any-order-goes-out-and-leaves-nothing
steps:
- ctl: apply -f all.yaml --all-clusters --dry-run=server
  files: &vendor
    all.yaml: |
      {apiVersion: $GROUP/v1, kind: Widget, metadata: {name: one, namespace: $NS-app}, spec: {size: 1}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: $NS, namespace: kube-system}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "system::$NS", namespace: ignored}}
      ---
      apiVersion: v1
      kind: PodTemplate
      metadata: {name: node, namespace: $NS-app}
      template: {spec: {containers: [{name: node, image: node, securityContext: {privileged: true}}]}}
      ---
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: widgets.$GROUP}
      spec:
        group: $GROUP
        scope: Namespaced
        names: {kind: Widget, plural: widgets}
        versions:
        - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
      ---
      {apiVersion: v1, kind: Namespace, metadata: {name: $NS-app}}
  output: ['^widget.$GROUP/one created \(dry run\)$', '^namespace/$NS-app created \(server dry run\)$']
- ctl: apply -f all.yaml --all-clusters --wait
  files: *vendor
  output: ['\Awidget.$GROUP/one created\npropagationpolicy.+\nserviceaccount/$NS created\n', '^member3: 6/6 ready$']
- hold: {Widget.$GROUP/one@$NS-app: {count: 3}, ServiceAccount/$NS@kube-system: {count: 3}, "ClusterRole/system::$NS": {count: 3}}
  for: 0
- {ctl: delete -f all.yaml, files: *vendor}
- expect:
    Namespace/$NS-app: []
    CustomResourceDefinition/widgets.$GROUP: []
    ServiceAccount/$NS@kube-system: []
    "ClusterRole/system::$NS": []
    pp/$NS-serviceaccount@kube-system: absent
    cpp/$NS-app-namespace: absent
  within: 60
- {ctl: delete -f all.yaml, files: *vendor, exit: 1, output: [not found]}
- {ctl: delete -f all.yaml --ignore-not-found, files: *vendor}
---
name: a-second-run-completes-a-partial-failure
steps:
- ctl: apply -f - -n $NS --all-clusters
  stdin: {Deployment/web: {replicas: -1}, ConfigMap/good: {}}
  exit: 1
  output: ['^configmap/good created$', '^error: standard input, document 1, line 1: deployment.apps/web: .*spec.replicas']
- expect: {ConfigMap/good: {count: 3}, pp: {items: [{metadata: {name: good-configmap}}]}}
- ctl: apply -f - -n $NS --all-clusters
  stdin: {Deployment/web: {}, ConfigMap/good: {}}
  output: ['^configmap/good unchanged$', '^deployment.apps/web created$']
- expect: {Deployment/web: {count: 3}}
# A change that fails moves nothing, and does not hold back the rest of its batch.
- ctl: apply -f - -n $NS -C member1
  stdin: {Deployment/web: {replicas: -1}, Service/web: {}, ConfigMap/good: {data.key: two}}
  exit: 1
  output: ['^configmap/good configured$', 'deployment.apps/web: .*spec.replicas']
- expect: {ConfigMap/good: [member1], pp/web-deployment: {to: null}}
---
name: nothing-is-written-if-any-document-is-broken
steps:
- ctl: apply -f good.yaml -f bad.yaml -n $NS
  files: {good.yaml: {ConfigMap/good: {}}, bad.yaml: "{apiVersion: v1, kind: Secret, metadata: {name: a}}\n---\nkind: Secret\ndata: a: b\n"}
  exit: 1
  output: ['bad.yaml, document 2, line 4: ']
- expect: {ConfigMap/good: absent, Secret/a: absent}
---
name: errors-do-not-quote-a-secret
steps:
- {ctl: apply -f - -n $NS, stdin: {Secret/key: {immutable: true}, Secret/other: {}}}
- ctl: apply -f - -n $NS
  stdin: {Secret/key: {immutable: true, stringData.key: hunter2}, Secret/other: {data.key: dHdv}, Secret/new: {stringData.key: hunter2, typo: 1}}
  exit: 1
  output: ['\A(secret/other configured\n)(error: [^{}\n]*\n){2}\z', 'secret/key: .*Invalid.* at data;', 'secret/new: .*unknown field "typo"']
- ctl: apply -f - -n $NS --force --validate=warn
  stdin: {Secret/key: {immutable: true, stringData.key: hunter2}, Secret/new: {typo: 1}}
  output: ['^secret/key configured$', '^Warning: unknown field "typo"$']
---
name: a-users-policy-is-neither-changed-nor-deleted
steps:
- apply: {pp/web-deployment: {select: [Deployment/web], to: [member1]}, Deployment/web: {}}
- expect: {Deployment/web: {annotations: {propagationpolicy.karmada.io/name: web-deployment}}}
- remember: [pp/web-deployment]
- ctl: apply -f - -n $NS -C member2 --wait=applied
  stdin: &web {Deployment/web: {}}
  exit: 1
  output: ['/web-deployment-[0-9a-f]{10} created$', '^Warning: deployment.apps/web is held by .+/web-deployment,', 'in member2: .+ holds it']
- {ctl: delete -f - -n $NS, stdin: *web}
- expect: {Deployment/web: [], pp: {items: {$len: 1}}, pp/web-deployment: {uid: $same, spec: $same}}
---
name: prune-takes-only-what-was-applied-and-has-left-the-input
steps:
- apply: {ConfigMap/by-hand: &ours {labels: {app: $NS}}, pp/by-hand: {select: [ConfigMap/old], spec.priority: -1}}
- {ctl: apply -f - -n $NS --all-clusters, stdin: {ConfigMap/old: *ours, ConfigMap/kept: *ours, ConfigMap/other: {}, Role/old: *ours, Namespace/$NS-b: *ours}}
- expect: {ConfigMap/old: {count: 3}}
- {ctl: apply -f - -n $NS --prune -l app=$NS, stdin: {ConfigMap/kept: *ours, Deployment/bad: {labels: {app: $NS}, replicas: -1}}, exit: 1}
- {ctl: apply -f - -n $NS --prune -l app=$NS --dry-run=server, stdin: &kept {ConfigMap/kept: *ours}, output: ['^configmap/old pruned \(server dry run\)$']}
- ctl: apply -f - -n $NS --prune -l app=$NS
  stdin: *kept
  output: ['\Aconfigmap/kept unchanged\nconfigmap/old pruned\npropagationpolicy.policy.karmada.io/old-configmap pruned\n\z']
- expect: {ConfigMap/old: [], pp/by-hand: present}
# The namespace of what is applied stays, although it is listed and has left the input.
- {ctl: apply -f -, stdin: {Namespace/$NS: *ours}}
- ctl: apply -f - -n $NS --prune -l app=$NS --prune-allowlist core/v1/Namespace --prune-allowlist rbac.authorization.k8s.io/v1/Role
  stdin: *kept
  output: ['\Aconfigmap/kept unchanged\nnamespace/$NS-b pruned\n.+ pruned\nrole.+/old pruned\n.+ pruned\n\z']
---
name: wait-ends-when-members-are-ready-or-says-why-not
steps:
- {apply: {ConfigMap/taken: {}}, in: member2}
- ctl: apply -f - -n $NS --all-clusters --wait
  stdin: {ConfigMap/taken: {}}
  exit: 1
  output: ['^member1: 1/1 ready$', '^error: configmap/taken in member2: .*already exists']
- {ctl: apply -f - -n $NS -C member1 --wait=applied, stdin: &web {Deployment/web: {}}}
- {ctl: apply -f - -n $NS -C member1 --wait --timeout=2s, stdin: *web, exit: 1, output: ['web in member1: applied, but not healthy', timed out]}
- {patch: {Deployment/web: {use: ready}}, in: member1}
- {ctl: apply -f - -n $NS -C member1 --wait, stdin: *web}
- {ctl: apply -f - -n $NS -C member1 --wait --timeout=2s, stdin: {Deployment/web: {image: other}}, exit: 1}
---
name: admission-acts-in-members-and-not-on-the-hub
steps:
- ctl: apply -f all.yaml --all-clusters --wait
  files: &admission
    all.yaml:
      ValidatingWebhookConfiguration/$NS:
        webhooks:
        - name: check.example.test
          clientConfig: {service: {namespace: $NS, name: absent}}
          namespaceSelector: &here {matchLabels: {kubernetes.io/metadata.name: $NS}}
          rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]
          admissionReviewVersions: [v1]
          sideEffects: None
      ValidatingAdmissionPolicy/$NS:
        spec.matchConstraints:
          namespaceSelector: *here
          resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [services]}]
        spec.validations: [{expression: "false"}]
      ValidatingAdmissionPolicyBinding/$NS: {spec: {policyName: $NS, validationActions: [Deny]}}
- in: members
  expect:
    ValidatingWebhookConfiguration/$NS: {webhooks.0.objectSelector: {$is: {}}}
    ValidatingAdmissionPolicy/$NS: {spec.matchConstraints.objectSelector: {$is: {}}}
    ValidatingAdmissionPolicyBinding/$NS: {spec.matchResources: null}
- {ctl: apply -f all.yaml, files: *admission, output: ['\A(.+ unchanged\n){3}\z']}
# Time for the hub to have loaded them.
- hold: {ValidatingWebhookConfiguration/$NS: {webhooks.0.objectSelector.matchExpressions: {$len: 2}}}
- apply: {Secret/free: {}, Service/free: {}}
- {refuse: {Service/free: {}}, in: member1}
- {ctl: delete -f all.yaml, files: *admission}
- expect: {ValidatingWebhookConfiguration/$NS: [], ValidatingAdmissionPolicy/$NS: [], ValidatingAdmissionPolicyBinding/$NS: []}
---
# Alone, since a member's discovery fails while nothing answers for the group.
name: an-api-service-travels-in-an-envelope
alone: true
steps:
- ctl: apply -f - -C member1 --wait=applied
  stdin: &service
    APIService/v1.$GROUP:
      spec: {group: $GROUP, version: v1, groupPriorityMinimum: 100, versionPriority: 1, service: {namespace: $NS, name: absent}}
  output: ['^memberapiservice.work.pennant.dev/v1.$GROUP created$']
- expect: {APIService/v1.$GROUP: absent, MemberAPIService/v1.$GROUP: present}
- apply: {cop/$NS: {select: [APIService/v1.$GROUP], overriders.plaintext: [{path: /spec/versionPriority, operator: replace, value: 7}]}}
- {expect: {APIService/v1.$GROUP: {spec: {versionPriority: 7, service: {name: absent}}}}, in: member1}
- {ctl: apply -f -, stdin: *service, output: ['^memberapiservice.+ unchanged$']}
- {ctl: delete apiservice v1.$GROUP, output: ['^memberapiservice.+ deleted$', '^clusterpropagationpolicy.+ deleted$']}
- expect: {APIService/v1.$GROUP: []}
---
name: a-conversion-webhook-runs-only-in-members-and-the-hub-loses-no-field
steps:
- ctl: apply -f - --all-clusters --wait
  stdin: &crd
    CustomResourceDefinition/widgets.$GROUP:
      spec.conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: $NS, name: absent}}}}
      spec.versions:
      - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {old: {type: string}}}}}
      - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {new: {type: string}}}}}
- in: members
  expect:
    CustomResourceDefinition/widgets.$GROUP:
      spec.conversion.webhook.clientConfig.service.name: absent
      spec.versions: [{name: v1, storage: true}, {name: v2, storage: false}]
      annotations: {pennant.dev/for-members: null}
- {ctl: apply -f - -n $NS, stdin: "{apiVersion: $GROUP/v2, kind: Widget, metadata: {name: one}, new: kept}"}
- expect: {Widget.$GROUP/one: {new: kept}}
- {ctl: apply -f - --wait, stdin: {CustomResourceDefinition/widgets.$GROUP: {}}, output: [configured$]}
- {expect: {CustomResourceDefinition/widgets.$GROUP: {spec.conversion.strategy: None, spec.versions: [{name: v1, storage: true}]}}, in: members}
- {ctl: delete -f -, stdin: *crd}
---
name: promote-refuses-what-would-change-the-members-object
steps:
- {apply: {Deployment/web: {container.envFrom: [{secretRef: {name: key}}]}, Secret/key: {}}, in: member3}
- apply: {Secret/key: {data.key: dHdv}}
- {ctl: promote deploy/web -n $NS -C member3 -d, exit: 1, output: [the hub already has another secret/key]}
- delete: [Secret/key]
- apply: {op/mirror: {overriders.imageOverrider: [{component: Tag, operator: replace, value: v2}]}}
- {ctl: promote deploy/web -n $NS -C member3 -d, exit: 1, output: [$NS/mirror would change]}
- delete: [op/mirror]
- {ctl: promote deploy/web -n $NS -C member3 -d -o yaml, output: ['^  kind: Secret$', '^    preserveResourcesOnDeletion: true$']}
- expect: {Deployment/web: absent, Secret/key: absent, pp: {items: []}}
- {ctl: promote deploy/web -n $NS -C member3 -d --policy-name mine --cluster-kubeconfig $FLEET/member3.kubeconfig}
- {expect: {Secret/key: {labels: {karmada.io/managed: "true"}}}, in: member3}
- {ctl: delete deploy --all -n $NS}
- expect: {Deployment/web: absent, pp/mine: present}
---
name: promote-takes-nothing-from-other-clusters
steps:
- {apply: &shared {ConfigMap/shared: {}}, in: member2}
- {ctl: apply -f - -n $NS -C member1 --wait, stdin: *shared}
- {ctl: promote configmap/shared -n $NS -C member2, exit: 1, output: [which would lose it]}
- expect: {pp/shared-configmap: {to: [member1]}}
