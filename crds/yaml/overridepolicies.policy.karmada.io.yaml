# Generated from crds/src by `cargo run -p pennant-crds --example generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: overridepolicies.policy.karmada.io
spec:
  group: policy.karmada.io
  names:
    categories:
    - karmada-io
    kind: OverridePolicy
    plural: overridepolicies
    shortNames:
    - op
    singular: overridepolicy
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          Changes objects of its own namespace on their way to a cluster, after every
          ClusterOverridePolicy has. The template stays as it is.
        properties:
          spec:
            description: Which objects to change, and how, for which clusters.
            properties:
              overrideRules:
                description: >-
                  The changes, applied in order. If one fails for a cluster, that cluster keeps
                  its last good copy.
                items:
                  description: Changes for some clusters.
                  properties:
                    expandVariables:
                      description: >-
                        Replace variables such as ${cluster.name} in this rule's values with facts
                        about each cluster. What is put in is only ever text, and an unknown variable is an
                        error.
                      type: boolean
                    overriders:
                      description: "The changes. Whatever order they are written in, they run as: image, command, args, labels, annotations, field, plaintext."
                      properties:
                        annotationsOverrider:
                          description: Changes to the object's own annotations, not those of its pod template.
                          items:
                            description: A change to labels or annotations.
                            properties:
                              operator:
                                description: >-
                                  add sets each key. replace sets only those that exist, and remove deletes them
                                  whatever their value.
                                enum:
                                - add
                                - remove
                                - replace
                                type: string
                              value:
                                additionalProperties:
                                  type: string
                                description: The keys and their values.
                                maxProperties: 1000
                                type: object
                            required:
                            - operator
                            - value
                            type: object
                          maxItems: 128
                          type: array
                        argsOverrider:
                          description: Changes to a container's arguments.
                          items:
                            description: A change to the command or arguments of one container.
                            properties:
                              containerName:
                                description: >-
                                  The container or init container. An object that has none of this name is left
                                  alone.
                                type: string
                              operator:
                                description: add appends the items, remove deletes every item that equals one of them.
                                enum:
                                - add
                                - remove
                                type: string
                              value:
                                description: The items.
                                items:
                                  type: string
                                maxItems: 1000
                                type: array
                            required:
                            - containerName
                            - operator
                            type: object
                          maxItems: 128
                          type: array
                        commandOverrider:
                          description: Changes to a container's command.
                          items:
                            description: A change to the command or arguments of one container.
                            properties:
                              containerName:
                                description: >-
                                  The container or init container. An object that has none of this name is left
                                  alone.
                                type: string
                              operator:
                                description: add appends the items, remove deletes every item that equals one of them.
                                enum:
                                - add
                                - remove
                                type: string
                              value:
                                description: The items.
                                items:
                                  type: string
                                maxItems: 1000
                                type: array
                            required:
                            - containerName
                            - operator
                            type: object
                          maxItems: 128
                          type: array
                        fieldOverrider:
                          description: >-
                            Changes inside a JSON or YAML document that the object holds as a string, such
                            as a file in a ConfigMap.
                          items:
                            description: >-
                              Changes inside one embedded document. It is parsed and written anew, so
                              comments are lost.
                            properties:
                              fieldPath:
                                description: A JSON pointer to the string that holds the document, such as /data/config.yaml.
                                type: string
                              json:
                                description: The operations, if the document is JSON.
                                items:
                                  description: One JSON Patch operation on an embedded document.
                                  properties:
                                    operator:
                                      description: "As in RFC 6902: replace and remove fail if the path does not exist, add if its parent does not."
                                      enum:
                                      - add
                                      - remove
                                      - replace
                                      type: string
                                    subPath:
                                      description: A JSON pointer into the document, such as /database/host.
                                      type: string
                                    value:
                                      description: The value, of any type. add and replace need one; remove takes none.
                                      x-kubernetes-preserve-unknown-fields: true
                                  required:
                                  - operator
                                  - subPath
                                  type: object
                                maxItems: 1000
                                type: array
                              yaml:
                                description: The operations, if the document is YAML.
                                items:
                                  description: One JSON Patch operation on an embedded document.
                                  properties:
                                    operator:
                                      description: "As in RFC 6902: replace and remove fail if the path does not exist, add if its parent does not."
                                      enum:
                                      - add
                                      - remove
                                      - replace
                                      type: string
                                    subPath:
                                      description: A JSON pointer into the document, such as /database/host.
                                      type: string
                                    value:
                                      description: The value, of any type. add and replace need one; remove takes none.
                                      x-kubernetes-preserve-unknown-fields: true
                                  required:
                                  - operator
                                  - subPath
                                  type: object
                                maxItems: 1000
                                type: array
                            required:
                            - fieldPath
                            type: object
                            x-kubernetes-validations:
                            - message: set exactly one of json and yaml, after the format of the document at fieldPath
                              rule: >-
                                (has(self.json) && size(self.json) > 0) != (has(self.yaml) && size(self.yaml) >
                                0)
                          maxItems: 128
                          type: array
                        imageOverrider:
                          description: Changes to the registry, repository or tag of images.
                          items:
                            description: >-
                              A change to one part of images written as
                              `[registry/]repository[:tag][@digest]`.
                            properties:
                              component:
                                description: The part to change. Tag stands for the digest too, if the value looks like one.
                                enum:
                                - Registry
                                - Repository
                                - Tag
                                type: string
                              operator:
                                description: add appends the value to that part, replace sets it, remove clears it.
                                enum:
                                - add
                                - remove
                                - replace
                                type: string
                              predicate:
                                description: >-
                                  Change only the image at one path, in an object of any kind. Without it, every
                                  container and init container of a Pod or a built-in workload changes.
                                properties:
                                  path:
                                    description: A JSON pointer to the image, such as /spec/template/spec/containers/0/image.
                                    type: string
                                required:
                                - path
                                type: object
                              value:
                                description: The text to append or set.
                                type: string
                            required:
                            - component
                            - operator
                            type: object
                          maxItems: 128
                          type: array
                        labelsOverrider:
                          description: Changes to the object's own labels, not those of its pod template.
                          items:
                            description: A change to labels or annotations.
                            properties:
                              operator:
                                description: >-
                                  add sets each key. replace sets only those that exist, and remove deletes them
                                  whatever their value.
                                enum:
                                - add
                                - remove
                                - replace
                                type: string
                              value:
                                additionalProperties:
                                  type: string
                                description: The keys and their values.
                                maxProperties: 1000
                                type: object
                            required:
                            - operator
                            - value
                            type: object
                          maxItems: 128
                          type: array
                        plaintext:
                          description: JSON Patch operations on the whole object.
                          items:
                            description: One JSON Patch operation.
                            properties:
                              operator:
                                description: "As in RFC 6902: replace and remove fail if the path does not exist, add if its parent does not."
                                enum:
                                - add
                                - remove
                                - replace
                                type: string
                              path:
                                description: >-
                                  A JSON pointer into the object, such as /spec/replicas. Within a key, write "/"
                                  as ~1 and "~" as ~0.
                                type: string
                              value:
                                description: The value to add or to replace with, of any type.
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - operator
                            - path
                            type: object
                          maxItems: 1000
                          type: array
                      type: object
                    targetCluster:
                      description: The clusters whose copies change. Without it, all of them.
                      properties:
                        clusterNames:
                          description: Only clusters with one of these names.
                          items:
                            type: string
                          maxItems: 5000
                          type: array
                        exclude:
                          description: Never clusters with one of these names.
                          items:
                            type: string
                          maxItems: 5000
                          type: array
                        fieldSelector:
                          description: Only clusters with this provider, region or zones.
                          properties:
                            matchExpressions:
                              description: A cluster must pass all of these.
                              items:
                                description: One test on a field of the Cluster's spec.
                                properties:
                                  key:
                                    description: The field to test.
                                    enum:
                                    - provider
                                    - region
                                    - zone
                                    type: string
                                  operator:
                                    description: >-
                                      Whether its value must be among the values, or must not. A cluster without the
                                      field fails In and passes NotIn.
                                    enum:
                                    - In
                                    - NotIn
                                    type: string
                                  values:
                                    description: The values to compare with.
                                    items:
                                      type: string
                                    maxItems: 1000
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              maxItems: 32
                              type: array
                          type: object
                        labelSelector:
                          description: Only clusters with these labels.
                          properties:
                            matchExpressions:
                              description: >-
                                matchExpressions is a list of label selector requirements. The requirements are
                                ANDed.
                              items:
                                description: >-
                                  A label selector requirement is a selector that contains values, a key, and an
                                  operator that relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector applies to.
                                    type: string
                                  operator:
                                    description: >-
                                      operator represents a key's relationship to a set of values. Valid operators
                                      are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: >-
                                      values is an array of string values. If the operator is In or NotIn, the values
                                      array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                      array must be empty. This array is replaced during a strategic merge patch.
                                    items:
                                      type: string
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: >-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the
                                matchLabels map is equivalent to an element of matchExpressions, whose key field is
                                "key", the operator is "In", and the values array contains only "value". The
                                requirements are ANDed.
                              type: object
                          type: object
                        zoneMatchBehavior:
                          description: >-
                            How "zone In" in fieldSelector treats a cluster that spans several zones.
                            Exactly, the default, needs all of the cluster's zones to be listed, since a pod might
                            land in any of them. Any needs just one, as in Karmada.
                          enum:
                          - Exactly
                          - Any
                          type: string
                      type: object
                  required:
                  - overriders
                  type: object
                maxItems: 2000
                type: array
              overriders:
                description: "Deprecated: use overrideRules. With targetCluster, it makes up a single rule."
                properties:
                  annotationsOverrider:
                    description: Changes to the object's own annotations, not those of its pod template.
                    items:
                      description: A change to labels or annotations.
                      properties:
                        operator:
                          description: >-
                            add sets each key. replace sets only those that exist, and remove deletes them
                            whatever their value.
                          enum:
                          - add
                          - remove
                          - replace
                          type: string
                        value:
                          additionalProperties:
                            type: string
                          description: The keys and their values.
                          maxProperties: 1000
                          type: object
                      required:
                      - operator
                      - value
                      type: object
                    maxItems: 128
                    type: array
                  argsOverrider:
                    description: Changes to a container's arguments.
                    items:
                      description: A change to the command or arguments of one container.
                      properties:
                        containerName:
                          description: >-
                            The container or init container. An object that has none of this name is left
                            alone.
                          type: string
                        operator:
                          description: add appends the items, remove deletes every item that equals one of them.
                          enum:
                          - add
                          - remove
                          type: string
                        value:
                          description: The items.
                          items:
                            type: string
                          maxItems: 1000
                          type: array
                      required:
                      - containerName
                      - operator
                      type: object
                    maxItems: 128
                    type: array
                  commandOverrider:
                    description: Changes to a container's command.
                    items:
                      description: A change to the command or arguments of one container.
                      properties:
                        containerName:
                          description: >-
                            The container or init container. An object that has none of this name is left
                            alone.
                          type: string
                        operator:
                          description: add appends the items, remove deletes every item that equals one of them.
                          enum:
                          - add
                          - remove
                          type: string
                        value:
                          description: The items.
                          items:
                            type: string
                          maxItems: 1000
                          type: array
                      required:
                      - containerName
                      - operator
                      type: object
                    maxItems: 128
                    type: array
                  fieldOverrider:
                    description: >-
                      Changes inside a JSON or YAML document that the object holds as a string, such
                      as a file in a ConfigMap.
                    items:
                      description: >-
                        Changes inside one embedded document. It is parsed and written anew, so
                        comments are lost.
                      properties:
                        fieldPath:
                          description: A JSON pointer to the string that holds the document, such as /data/config.yaml.
                          type: string
                        json:
                          description: The operations, if the document is JSON.
                          items:
                            description: One JSON Patch operation on an embedded document.
                            properties:
                              operator:
                                description: "As in RFC 6902: replace and remove fail if the path does not exist, add if its parent does not."
                                enum:
                                - add
                                - remove
                                - replace
                                type: string
                              subPath:
                                description: A JSON pointer into the document, such as /database/host.
                                type: string
                              value:
                                description: The value, of any type. add and replace need one; remove takes none.
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - operator
                            - subPath
                            type: object
                          maxItems: 1000
                          type: array
                        yaml:
                          description: The operations, if the document is YAML.
                          items:
                            description: One JSON Patch operation on an embedded document.
                            properties:
                              operator:
                                description: "As in RFC 6902: replace and remove fail if the path does not exist, add if its parent does not."
                                enum:
                                - add
                                - remove
                                - replace
                                type: string
                              subPath:
                                description: A JSON pointer into the document, such as /database/host.
                                type: string
                              value:
                                description: The value, of any type. add and replace need one; remove takes none.
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - operator
                            - subPath
                            type: object
                          maxItems: 1000
                          type: array
                      required:
                      - fieldPath
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of json and yaml, after the format of the document at fieldPath
                        rule: >-
                          (has(self.json) && size(self.json) > 0) != (has(self.yaml) && size(self.yaml) >
                          0)
                    maxItems: 128
                    type: array
                  imageOverrider:
                    description: Changes to the registry, repository or tag of images.
                    items:
                      description: >-
                        A change to one part of images written as
                        `[registry/]repository[:tag][@digest]`.
                      properties:
                        component:
                          description: The part to change. Tag stands for the digest too, if the value looks like one.
                          enum:
                          - Registry
                          - Repository
                          - Tag
                          type: string
                        operator:
                          description: add appends the value to that part, replace sets it, remove clears it.
                          enum:
                          - add
                          - remove
                          - replace
                          type: string
                        predicate:
                          description: >-
                            Change only the image at one path, in an object of any kind. Without it, every
                            container and init container of a Pod or a built-in workload changes.
                          properties:
                            path:
                              description: A JSON pointer to the image, such as /spec/template/spec/containers/0/image.
                              type: string
                          required:
                          - path
                          type: object
                        value:
                          description: The text to append or set.
                          type: string
                      required:
                      - component
                      - operator
                      type: object
                    maxItems: 128
                    type: array
                  labelsOverrider:
                    description: Changes to the object's own labels, not those of its pod template.
                    items:
                      description: A change to labels or annotations.
                      properties:
                        operator:
                          description: >-
                            add sets each key. replace sets only those that exist, and remove deletes them
                            whatever their value.
                          enum:
                          - add
                          - remove
                          - replace
                          type: string
                        value:
                          additionalProperties:
                            type: string
                          description: The keys and their values.
                          maxProperties: 1000
                          type: object
                      required:
                      - operator
                      - value
                      type: object
                    maxItems: 128
                    type: array
                  plaintext:
                    description: JSON Patch operations on the whole object.
                    items:
                      description: One JSON Patch operation.
                      properties:
                        operator:
                          description: "As in RFC 6902: replace and remove fail if the path does not exist, add if its parent does not."
                          enum:
                          - add
                          - remove
                          - replace
                          type: string
                        path:
                          description: >-
                            A JSON pointer into the object, such as /spec/replicas. Within a key, write "/"
                            as ~1 and "~" as ~0.
                          type: string
                        value:
                          description: The value to add or to replace with, of any type.
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - operator
                      - path
                      type: object
                    maxItems: 1000
                    type: array
                type: object
              resourceSelectors:
                description: "The objects to change: those that match any entry, or all if there is none. Policies with closer selectors apply later, and so win; among equals, the last name does."
                items:
                  description: Picks objects of one kind on the hub.
                  properties:
                    apiVersion:
                      description: >-
                        The objects' group and version, such as apps/v1 or v1. Any version that the hub
                        serves will do.
                      type: string
                    kind:
                      description: The objects' kind, such as Deployment.
                      type: string
                    labelSelector:
                      description: >-
                        Match only objects with these labels. With neither this nor a name, every
                        object of the kind matches.
                      properties:
                        matchExpressions:
                          description: >-
                            matchExpressions is a list of label selector requirements. The requirements are
                            ANDed.
                          items:
                            description: >-
                              A label selector requirement is a selector that contains values, a key, and an
                              operator that relates the key and values.
                            properties:
                              key:
                                description: key is the label key that the selector applies to.
                                type: string
                              operator:
                                description: >-
                                  operator represents a key's relationship to a set of values. Valid operators
                                  are In, NotIn, Exists and DoesNotExist.
                                type: string
                              values:
                                description: >-
                                  values is an array of string values. If the operator is In or NotIn, the values
                                  array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                  array must be empty. This array is replaced during a strategic merge patch.
                                items:
                                  type: string
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: >-
                            matchLabels is a map of {key,value} pairs. A single {key,value} in the
                            matchLabels map is equivalent to an element of matchExpressions, whose key field is
                            "key", the operator is "In", and the values array contains only "value". The
                            requirements are ANDed.
                          type: object
                      type: object
                    name:
                      description: Match only the object of this name. labelSelector is then ignored.
                      type: string
                    namespace:
                      description: >-
                        In a namespaced policy, always the policy's own namespace. In a cluster-wide
                        one, leave it out to match in every namespace.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  type: object
                maxItems: 5000
                type: array
              targetCluster:
                description: "Deprecated: use overrideRules. With overriders, it makes up a single rule."
                properties:
                  clusterNames:
                    description: Only clusters with one of these names.
                    items:
                      type: string
                    maxItems: 5000
                    type: array
                  exclude:
                    description: Never clusters with one of these names.
                    items:
                      type: string
                    maxItems: 5000
                    type: array
                  fieldSelector:
                    description: Only clusters with this provider, region or zones.
                    properties:
                      matchExpressions:
                        description: A cluster must pass all of these.
                        items:
                          description: One test on a field of the Cluster's spec.
                          properties:
                            key:
                              description: The field to test.
                              enum:
                              - provider
                              - region
                              - zone
                              type: string
                            operator:
                              description: >-
                                Whether its value must be among the values, or must not. A cluster without the
                                field fails In and passes NotIn.
                              enum:
                              - In
                              - NotIn
                              type: string
                            values:
                              description: The values to compare with.
                              items:
                                type: string
                              maxItems: 1000
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        maxItems: 32
                        type: array
                    type: object
                  labelSelector:
                    description: Only clusters with these labels.
                    properties:
                      matchExpressions:
                        description: >-
                          matchExpressions is a list of label selector requirements. The requirements are
                          ANDed.
                        items:
                          description: >-
                            A label selector requirement is a selector that contains values, a key, and an
                            operator that relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector applies to.
                              type: string
                            operator:
                              description: >-
                                operator represents a key's relationship to a set of values. Valid operators
                                are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: >-
                                values is an array of string values. If the operator is In or NotIn, the values
                                array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                array must be empty. This array is replaced during a strategic merge patch.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: >-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the
                          matchLabels map is equivalent to an element of matchExpressions, whose key field is
                          "key", the operator is "In", and the values array contains only "value". The
                          requirements are ANDed.
                        type: object
                    type: object
                  zoneMatchBehavior:
                    description: >-
                      How "zone In" in fieldSelector treats a cluster that spans several zones.
                      Exactly, the default, needs all of the cluster's zones to be listed, since a pod might
                      land in any of them. Any needs just one, as in Karmada.
                    enum:
                    - Exactly
                    - Any
                    type: string
                type: object
            type: object
            x-kubernetes-validations:
            - fieldPath: .targetCluster
              message: >-
                cannot be combined with overrideRules; move it into the rules that it is meant
                for
              rule: size(self.?overrideRules.orValue([])) == 0 || !has(self.targetCluster)
            - fieldPath: .overriders
              message: cannot be combined with overrideRules; make it one more entry of overrideRules
              rule: >-
                size(self.?overrideRules.orValue([])) == 0 || !has(self.overriders) ||
                [size(self.overriders.?plaintext.orValue([])),
                size(self.overriders.?imageOverrider.orValue([])), size(self.overriders.?commandOverrider.orValue([])),
                size(self.overriders.?argsOverrider.orValue([])),
                size(self.overriders.?labelsOverrider.orValue([])), size(self.overriders.?fieldOverrider.orValue([])),
                size(self.overriders.?annotationsOverrider.orValue([]))].all(n, n == 0)
        required:
        - spec
        title: OverridePolicy
        type: object
    served: true
    storage: true
