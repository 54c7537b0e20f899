# Generated from crds/src by `cargo run -p pennant-crds --example generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustertaintpolicies.policy.karmada.io
spec:
  group: policy.karmada.io
  names:
    kind: ClusterTaintPolicy
    plural: clustertaintpolicies
    singular: clustertaintpolicy
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          Taints clusters by their conditions. Deleting it leaves the taints that it has
          set.
        properties:
          spec:
            description: Which conditions of a Cluster put taints on it, and which take them off.
            properties:
              addOnConditions:
                description: The taints are added while all of these hold. An empty list never does.
                items:
                  description: >-
                    A test on one of a Cluster's conditions. It fails if the Cluster lacks that
                    condition.
                  properties:
                    conditionType:
                      description: The condition's type, such as Ready.
                      type: string
                    operator:
                      description: Whether its status must be among statusValues, or must not.
                      enum:
                      - In
                      - NotIn
                      type: string
                    statusValues:
                      description: "The statuses to compare with. Quote them in YAML: \"True\", \"False\", \"Unknown\"."
                      items:
                        pattern: ^(True|False|Unknown)$
                        type: string
                      maxItems: 3
                      minItems: 1
                      type: array
                  required:
                  - conditionType
                  - operator
                  - statusValues
                  type: object
                maxItems: 64
                type: array
              removeOnConditions:
                description: >-
                  The taints are removed while all of these hold, even if addOnConditions hold
                  too. An empty list never does.
                items:
                  description: >-
                    A test on one of a Cluster's conditions. It fails if the Cluster lacks that
                    condition.
                  properties:
                    conditionType:
                      description: The condition's type, such as Ready.
                      type: string
                    operator:
                      description: Whether its status must be among statusValues, or must not.
                      enum:
                      - In
                      - NotIn
                      type: string
                    statusValues:
                      description: "The statuses to compare with. Quote them in YAML: \"True\", \"False\", \"Unknown\"."
                      items:
                        pattern: ^(True|False|Unknown)$
                        type: string
                      maxItems: 3
                      minItems: 1
                      type: array
                  required:
                  - conditionType
                  - operator
                  - statusValues
                  type: object
                maxItems: 64
                type: array
              taints:
                description: The taints, each known by its key and effect.
                items:
                  description: A taint without its time.
                  properties:
                    effect:
                      description: NoSchedule keeps new workloads away. NoExecute also evicts those that run.
                      enum:
                      - NoSchedule
                      - NoExecute
                      maxLength: 16
                      type: string
                    key:
                      description: Its key, in the syntax of a label's.
                      maxLength: 317
                      type: string
                    value:
                      description: Its value, in the syntax of a label's.
                      type: string
                  required:
                  - effect
                  - key
                  type: object
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-validations:
                - message: two taints have the same key and effect; keep one
                  rule: self.all(a, self.exists_one(b, a.key == b.key && a.effect == b.effect))
              targetClusters:
                description: The clusters that it applies to. Without it, all of them.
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
            - taints
            type: object
        required:
        - spec
        title: ClusterTaintPolicy
        type: object
    served: true
    storage: true
