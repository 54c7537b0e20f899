# Generated from crds/src by `cargo run -p pennant-crds --example generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourceinterpretercustomizations.config.karmada.io
spec:
  group: config.karmada.io
  names:
    categories:
    - karmada-io
    kind: ResourceInterpreterCustomization
    plural: resourceinterpretercustomizations
    shortNames:
    - ric
    singular: resourceinterpretercustomization
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.target.apiVersion
      name: TARGET-API-VERSION
      type: string
    - jsonPath: .spec.target.kind
      name: TARGET-KIND
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          Lua scripts that say what one kind means. Each replaces every other rule for
          its operation.
        properties:
          spec:
            description: A kind, and the scripts for it.
            properties:
              customizations:
                description: >-
                  The scripts. Another customization of this target may have other ones, and may
                  repeat dependencyInterpretation.
                properties:
                  componentResource:
                    description: "`GetComponents(object)` returns the name, replicas and needs of each pod template. Several are placed together."
                    properties:
                      luaScript:
                        description: Lua that defines the operation's function. Empty text counts as no script.
                        maxLength: 262144
                        type: string
                    required:
                    - luaScript
                    type: object
                  dependencyInterpretation:
                    description: "`GetDependencies(object)` returns the objects of its namespace that it needs, by name or by label."
                    properties:
                      luaScript:
                        description: Lua that defines the operation's function. Empty text counts as no script.
                        maxLength: 262144
                        type: string
                    required:
                    - luaScript
                    type: object
                  healthInterpretation:
                    description: "`InterpretHealth(observed)` returns true or false."
                    properties:
                      luaScript:
                        description: Lua that defines the operation's function. Empty text counts as no script.
                        maxLength: 262144
                        type: string
                    required:
                    - luaScript
                    type: object
                  replicaResource:
                    description: "`GetReplicas(object)` returns the number of replicas, and what each needs or nil."
                    properties:
                      luaScript:
                        description: Lua that defines the operation's function. Empty text counts as no script.
                        maxLength: 262144
                        type: string
                    required:
                    - luaScript
                    type: object
                  replicaRevision:
                    description: "`ReviseReplica(object, replicas)` returns the object with one cluster's share."
                    properties:
                      luaScript:
                        description: Lua that defines the operation's function. Empty text counts as no script.
                        maxLength: 262144
                        type: string
                    required:
                    - luaScript
                    type: object
                  retention:
                    description: "`Retain(desired, observed)` returns the update of a member's copy, with the fields that the member owns."
                    properties:
                      luaScript:
                        description: Lua that defines the operation's function. Empty text counts as no script.
                        maxLength: 262144
                        type: string
                    required:
                    - luaScript
                    type: object
                  statusAggregation:
                    description: "`AggregateStatus(object, items)` returns the template with its new status."
                    properties:
                      luaScript:
                        description: Lua that defines the operation's function. Empty text counts as no script.
                        maxLength: 262144
                        type: string
                    required:
                    - luaScript
                    type: object
                  statusReflection:
                    description: "`ReflectStatus(observed)` returns what the hub is to know of a copy."
                    properties:
                      luaScript:
                        description: Lua that defines the operation's function. Empty text counts as no script.
                        maxLength: 262144
                        type: string
                    required:
                    - luaScript
                    type: object
                type: object
              target:
                description: The kind that the scripts are for.
                properties:
                  apiVersion:
                    description: "The version that policies select, written as in a manifest: v1, apps/v1."
                    pattern: ^([^/\s]+/)?[^/\s]+$
                    type: string
                  kind:
                    description: The kind, written as in a manifest.
                    minLength: 1
                    type: string
                required:
                - apiVersion
                - kind
                type: object
            required:
            - customizations
            - target
            type: object
        required:
        - spec
        title: ResourceInterpreterCustomization
        type: object
    served: true
    storage: true
