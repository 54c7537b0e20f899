# Generated from crds/src by `cargo run -p pennant-crds --example generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterresourcebindings.work.karmada.io
spec:
  group: work.karmada.io
  names:
    categories:
    - karmada-io
    kind: ClusterResourceBinding
    plural: clusterresourcebindings
    shortNames:
    - crb
    singular: clusterresourcebinding
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Scheduled")].status
      name: Scheduled
      type: string
    - jsonPath: .status.conditions[?(@.type=="FullyApplied")].status
      name: FullyApplied
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.status=="False")].message
      name: Why
      priority: 1
      type: string
    name: v1alpha2
    schema:
      openAPIV3Schema:
        description: >-
          Where one cluster-scoped template runs, and how it fares there. Written by the
          scheduler.
        properties:
          spec:
            description: >-
              One template, the settings of the policy that claims it, and the clusters
              chosen for it.
            properties:
              clusters:
                description: The chosen clusters, sorted by name.
                items:
                  description: A chosen cluster.
                  properties:
                    name:
                      description: The Cluster's name.
                      type: string
                    replicas:
                      description: The replicas that it runs. Absent when there are none.
                      format: int32
                      type: integer
                  required:
                  - name
                  type: object
                type: array
              components:
                description: The parts of a workload that has several pod templates.
                items:
                  description: One pod template of a workload that has several.
                  properties:
                    name:
                      description: Unique within the workload.
                      type: string
                    replicaRequirements:
                      description: What each of them needs.
                      properties:
                        namespace:
                          description: The namespace that it runs in.
                          type: string
                        nodeClaim:
                          description: The nodes that it may run on.
                          properties:
                            hardNodeAffinity:
                              description: The pod's required node affinity.
                              properties:
                                nodeSelectorTerms:
                                  description: Required. A list of node selector terms. The terms are ORed.
                                  items:
                                    description: >-
                                      A null or empty node selector term matches no objects. The requirements of them
                                      are ANDed. The TopologySelectorTerm type implements a subset of the
                                      NodeSelectorTerm.
                                    properties:
                                      matchExpressions:
                                        description: A list of node selector requirements by node's labels.
                                        items:
                                          description: >-
                                            A node selector requirement is a selector that contains values, a key, and an
                                            operator that relates the key and values.
                                          properties:
                                            key:
                                              description: The label key that the selector applies to.
                                              type: string
                                            operator:
                                              description: >-
                                                Represents a key's relationship to a set of values. Valid operators are In,
                                                NotIn, Exists, DoesNotExist. Gt, and Lt.
                                              type: string
                                            values:
                                              description: >-
                                                An array of string values. If the operator is In or NotIn, the values array
                                                must be non-empty. If the operator is Exists or DoesNotExist, the values array must
                                                be empty. If the operator is Gt or Lt, the values array must have a single
                                                element, which will be interpreted as an integer. This array is replaced during a
                                                strategic merge patch.
                                              items:
                                                type: string
                                              type: array
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                      matchFields:
                                        description: A list of node selector requirements by node's fields.
                                        items:
                                          description: >-
                                            A node selector requirement is a selector that contains values, a key, and an
                                            operator that relates the key and values.
                                          properties:
                                            key:
                                              description: The label key that the selector applies to.
                                              type: string
                                            operator:
                                              description: >-
                                                Represents a key's relationship to a set of values. Valid operators are In,
                                                NotIn, Exists, DoesNotExist. Gt, and Lt.
                                              type: string
                                            values:
                                              description: >-
                                                An array of string values. If the operator is In or NotIn, the values array
                                                must be non-empty. If the operator is Exists or DoesNotExist, the values array must
                                                be empty. If the operator is Gt or Lt, the values array must have a single
                                                element, which will be interpreted as an integer. This array is replaced during a
                                                strategic merge patch.
                                              items:
                                                type: string
                                              type: array
                                          required:
                                          - key
                                          - operator
                                          type: object
                                        type: array
                                    type: object
                                  type: array
                              required:
                              - nodeSelectorTerms
                              type: object
                            nodeSelector:
                              additionalProperties:
                                type: string
                              description: Labels that the node must have.
                              type: object
                            tolerations:
                              description: Node taints that the pod accepts.
                              items:
                                description: >-
                                  The pod this Toleration is attached to tolerates any taint that matches the
                                  triple <key,value,effect> using the matching operator <operator>.
                                properties:
                                  effect:
                                    description: >-
                                      Effect indicates the taint effect to match. Empty means match all taint
                                      effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                                    type: string
                                  key:
                                    description: >-
                                      Key is the taint key that the toleration applies to. Empty means match all
                                      taint keys. If the key is empty, operator must be Exists; this combination means to
                                      match all values and all keys.
                                    type: string
                                  operator:
                                    description: >-
                                      Operator represents a key's relationship to the value. Valid operators are
                                      Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                                      that a pod can tolerate all taints of a particular category.
                                    type: string
                                  tolerationSeconds:
                                    description: >-
                                      TolerationSeconds represents the period of time the toleration (which must be
                                      of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                                      default, it is not set, which means tolerate the taint forever (do not evict). Zero
                                      and negative values will be treated as 0 (evict immediately) by the system.
                                    format: int64
                                    type: integer
                                  value:
                                    description: >-
                                      Value is the taint value the toleration matches to. If the operator is Exists,
                                      the value should be empty, otherwise just a regular string.
                                    type: string
                                type: object
                              type: array
                          type: object
                        priorityClassName:
                          description: The priority class of its pod.
                          type: string
                        resourceRequest:
                          additionalProperties:
                            description: |-
                              Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                              The serialization format is:

                              ``` <quantity>        ::= <signedNumber><suffix>

                              	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                              <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                              	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                              <decimalSI>       ::= m | "" | k | M | G | T | P | E

                              	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                              <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                              No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                              When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                              Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                              - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                              The sign will be omitted unless the number is negative.

                              Examples:

                              - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                              Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                              Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                              This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                            x-kubernetes-int-or-string: true
                          description: The amount of each resource.
                          type: object
                      type: object
                    replicas:
                      description: How many pods it runs.
                      format: int32
                      type: integer
                  required:
                  - name
                  - replicas
                  type: object
                type: array
              conflictResolution:
                description: What happens when a member already has an object of this name.
                enum:
                - Abort
                - Overwrite
                type: string
              driftPolicy:
                description: Whether an edit made in a member is undone, or only reported.
                enum:
                - Repair
                - Report
                type: string
              failover:
                description: The policy's failover settings.
                properties:
                  application:
                    description: For a workload that stays unhealthy in a cluster.
                    properties:
                      decisionConditions:
                        description: When it counts as failed.
                        properties:
                          tolerationSeconds:
                            description: How long it may stay unhealthy first; 300 by default.
                            format: int32
                            minimum: 0.0
                            type: integer
                        type: object
                      gracePeriodSeconds:
                        description: >-
                          How long a graceful move waits for every chosen cluster to be healthy; 600 by
                          default. After that, one healthy replacement is enough. Without any, the old copy
                          stays.
                        format: int32
                        minimum: 1.0
                        type: integer
                      purgeMode:
                        description: "When the old copy goes: Directly, Gracefully (once the new one is healthy) or Never. Immediately and Graciously are older spellings of the first two."
                        enum:
                        - Directly
                        - Gracefully
                        - Never
                        - Immediately
                        - Graciously
                        type: string
                      statePreservation:
                        description: >-
                          Parts of the old copy's status to hand to the new one, when purgeMode is
                          Directly.
                        properties:
                          rules:
                            description: One entry for each value.
                            items:
                              description: One value that follows a workload, as a label.
                              properties:
                                aliasLabelName:
                                  description: The label that carries the value on the new copy.
                                  type: string
                                jsonPath:
                                  description: >-
                                    Where the value is, as a JSONPath template from the old copy's status, such as
                                    {.lastCheckpoint}.
                                  maxLength: 1024
                                  type: string
                              required:
                              - aliasLabelName
                              - jsonPath
                              type: object
                            maxItems: 64
                            type: array
                        required:
                        - rules
                        type: object
                    required:
                    - decisionConditions
                    type: object
                  cluster:
                    description: For a cluster that gets a NoExecute taint.
                    properties:
                      purgeMode:
                        description: "When the old copy goes: Directly, or Gracefully (once the new one is healthy)."
                        enum:
                        - Directly
                        - Gracefully
                        - Never
                        - Immediately
                        - Graciously
                        type: string
                      statePreservation:
                        description: >-
                          Parts of the old copy's status to hand to the new one, when purgeMode is
                          Directly.
                        properties:
                          rules:
                            description: One entry for each value.
                            items:
                              description: One value that follows a workload, as a label.
                              properties:
                                aliasLabelName:
                                  description: The label that carries the value on the new copy.
                                  type: string
                                jsonPath:
                                  description: >-
                                    Where the value is, as a JSONPath template from the old copy's status, such as
                                    {.lastCheckpoint}.
                                  maxLength: 1024
                                  type: string
                              required:
                              - aliasLabelName
                              - jsonPath
                              type: object
                            maxItems: 64
                            type: array
                        required:
                        - rules
                        type: object
                    type: object
                type: object
              gracefulEvictionTasks:
                description: The clusters that the template is leaving, oldest first.
                items:
                  description: A copy on its way out of a cluster.
                  properties:
                    clustersBeforeFailover:
                      description: The chosen clusters until then.
                      items:
                        type: string
                      type: array
                    creationTimestamp:
                      description: When the eviction began.
                      format: date-time
                      type: string
                    fromCluster:
                      description: The cluster that it leaves.
                      type: string
                    gracePeriodSeconds:
                      description: After this long, one healthy replacement is enough. Without it, 600.
                      format: int32
                      type: integer
                    message:
                      description: The same, for people.
                      type: string
                    preservedLabelState:
                      additionalProperties:
                        type: string
                      description: Labels for the replacement, with values from the old copy's status.
                      type: object
                    producer:
                      description: What asked for the eviction.
                      type: string
                    purgeMode:
                      description: When the copy is deleted. Without it, Gracefully.
                      enum:
                      - Directly
                      - Gracefully
                      - Never
                      - Immediately
                      - Graciously
                      type: string
                    reason:
                      description: >-
                        TaintUntolerated, ApplicationFailure, or Displaced for a healthy copy that
                        moves along with a failed one.
                      type: string
                    replicas:
                      description: The replicas that it had there.
                      format: int32
                      type: integer
                    suppressDeletion:
                      description: While true, the copy stays. Set it to false to have it deleted at once.
                      type: boolean
                  required:
                  - fromCluster
                  - producer
                  - reason
                  type: object
                type: array
              placement:
                description: The policy's placement.
                properties:
                  clusterAffinities:
                    description: "Groups of clusters in order of preference: one is used, and the next only when it does not fit. Not together with clusterAffinity."
                    items:
                      description: A named group of clusters, one of several to try in order.
                      properties:
                        affinityName:
                          description: >-
                            The group's name, shown in the binding's status while it is in use. Unique in
                            the policy.
                          maxLength: 32
                          minLength: 1
                          type: string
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
                        overflowAffinities:
                          description: >-
                            Further groups that take, in order, the replicas for which this one has no
                            room, and give them up in reverse. A cluster belongs to the first group that matches
                            it. Needs dynamic weights or Aggregated division.
                          items:
                            description: A named group of clusters that takes what the groups before it cannot hold.
                            properties:
                              affinityName:
                                description: >-
                                  The group's name, which differs from that of the group it extends and of the
                                  other overflow groups.
                                maxLength: 32
                                minLength: 1
                                type: string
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
                            required:
                            - affinityName
                            type: object
                          maxItems: 32
                          type: array
                        zoneMatchBehavior:
                          description: >-
                            How "zone In" in fieldSelector treats a cluster that spans several zones.
                            Exactly, the default, needs all of the cluster's zones to be listed, since a pod might
                            land in any of them. Any needs just one, as in Karmada.
                          enum:
                          - Exactly
                          - Any
                          type: string
                      required:
                      - affinityName
                      type: object
                    maxItems: 64
                    type: array
                  clusterAffinity:
                    description: >-
                      The clusters to choose from. With neither this nor clusterAffinities, all of
                      them.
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
                  clusterTolerations:
                    description: >-
                      Cluster taints that do not keep these templates away. The operator is Equal or
                      Exists.
                    items:
                      description: >-
                        The pod this Toleration is attached to tolerates any taint that matches the
                        triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: >-
                            Effect indicates the taint effect to match. Empty means match all taint
                            effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: >-
                            Key is the taint key that the toleration applies to. Empty means match all
                            taint keys. If the key is empty, operator must be Exists; this combination means to
                            match all values and all keys.
                          type: string
                        operator:
                          description: >-
                            Operator represents a key's relationship to the value. Valid operators are
                            Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                            that a pod can tolerate all taints of a particular category.
                          type: string
                        tolerationSeconds:
                          description: >-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                            default, it is not set, which means tolerate the taint forever (do not evict). Zero
                            and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: >-
                            Value is the taint value the toleration matches to. If the operator is Exists,
                            the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    maxItems: 128
                    type: array
                  replicaScheduling:
                    description: >-
                      How a workload's replicas are shared among the chosen clusters. Without it,
                      each gets the full count.
                    properties:
                      replicaDivisionPreference:
                        description: "How Divided splits: Weighted, the default, follows weightPreference; Aggregated fills as few clusters as have room."
                        enum:
                        - Aggregated
                        - Weighted
                        type: string
                      replicaSchedulingType:
                        default: Divided
                        description: >-
                          Duplicated gives each cluster the template's full count. Divided splits the
                          count among them.
                        enum:
                        - Duplicated
                        - Divided
                        type: string
                      weightPreference:
                        description: The weights for Weighted division. Without it, all clusters weigh the same.
                        properties:
                          dynamicWeight:
                            description: >-
                              AvailableReplicas weighs each cluster by the replicas it has room for.
                              staticWeightList is then ignored.
                            enum:
                            - AvailableReplicas
                            type: string
                          staticWeightList:
                            description: >-
                              Fixed weights, which take no account of capacity. A cluster has the largest
                              weight among the entries that match it, and gets nothing if none does. If no entry
                              matches any cluster, all weigh the same.
                            items:
                              description: A fixed weight for some clusters.
                              properties:
                                maxReplicas:
                                  description: Each of these clusters gets at most this many replicas, whatever its weight.
                                  format: int32
                                  minimum: 0.0
                                  type: integer
                                minReplicas:
                                  description: Each of these clusters gets at least this many replicas, whatever its weight.
                                  format: int32
                                  minimum: 0.0
                                  type: integer
                                targetCluster:
                                  description: The clusters that the entry is for.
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
                                weight:
                                  description: The weight of each of them. To give a cluster nothing, leave it out of the list.
                                  format: int64
                                  minimum: 1.0
                                  type: integer
                              required:
                              - targetCluster
                              - weight
                              type: object
                            maxItems: 5000
                            type: array
                        type: object
                    type: object
                  spreadConstraints:
                    description: >-
                      Bounds on how many clusters, regions, zones, providers or values of a label the
                      chosen clusters cover. All of them hold at once.
                    items:
                      description: Bounds on the number of groups that the chosen clusters fall into.
                      properties:
                        maxGroups:
                          description: Use at most this many groups. Absent or 0 means no bound.
                          format: int32
                          minimum: 0.0
                          type: integer
                        minGroups:
                          default: 1
                          description: Use at least this many groups, or do not schedule.
                          format: int32
                          minimum: 0.0
                          type: integer
                        spreadByField:
                          description: >-
                            Group clusters by this field; those that lack it are not chosen. Defaults to
                            cluster, one group for each, unless spreadByLabel is set.
                          enum:
                          - cluster
                          - region
                          - zone
                          - provider
                          type: string
                        spreadByLabel:
                          description: >-
                            Group clusters by their value for this label; those that lack it are not
                            chosen. Not together with spreadByField.
                          maxLength: 317
                          type: string
                      type: object
                    maxItems: 8
                    type: array
                  workloadAffinity:
                    description: >-
                      Keeps workloads of one namespace together or apart, by a label on their
                      templates.
                    properties:
                      affinity:
                        description: >-
                          Go only where the rest of the group already is. The first of a group may go
                          anywhere.
                        properties:
                          groupByLabelKey:
                            description: >-
                              The label on the templates whose value names their group. A template without it
                              belongs to none.
                            maxLength: 317
                            type: string
                        required:
                        - groupByLabelKey
                        type: object
                      antiAffinity:
                        description: Go only where no other of the group is.
                        properties:
                          groupByLabelKey:
                            description: >-
                              The label on the templates whose value names their group. A template without it
                              belongs to none.
                            maxLength: 317
                            type: string
                        required:
                        - groupByLabelKey
                        type: object
                    type: object
                type: object
              preserveResourcesOnDeletion:
                description: Whether a withdrawn copy stays in its member, no longer managed.
                type: boolean
              propagateDeps:
                description: Whether the objects that the template refers to follow it.
                type: boolean
              replicaRequirements:
                description: What one replica needs.
                properties:
                  namespace:
                    description: The namespace that it runs in.
                    type: string
                  nodeClaim:
                    description: The nodes that it may run on.
                    properties:
                      hardNodeAffinity:
                        description: The pod's required node affinity.
                        properties:
                          nodeSelectorTerms:
                            description: Required. A list of node selector terms. The terms are ORed.
                            items:
                              description: >-
                                A null or empty node selector term matches no objects. The requirements of them
                                are ANDed. The TopologySelectorTerm type implements a subset of the
                                NodeSelectorTerm.
                              properties:
                                matchExpressions:
                                  description: A list of node selector requirements by node's labels.
                                  items:
                                    description: >-
                                      A node selector requirement is a selector that contains values, a key, and an
                                      operator that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector applies to.
                                        type: string
                                      operator:
                                        description: >-
                                          Represents a key's relationship to a set of values. Valid operators are In,
                                          NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: >-
                                          An array of string values. If the operator is In or NotIn, the values array
                                          must be non-empty. If the operator is Exists or DoesNotExist, the values array must
                                          be empty. If the operator is Gt or Lt, the values array must have a single
                                          element, which will be interpreted as an integer. This array is replaced during a
                                          strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                matchFields:
                                  description: A list of node selector requirements by node's fields.
                                  items:
                                    description: >-
                                      A node selector requirement is a selector that contains values, a key, and an
                                      operator that relates the key and values.
                                    properties:
                                      key:
                                        description: The label key that the selector applies to.
                                        type: string
                                      operator:
                                        description: >-
                                          Represents a key's relationship to a set of values. Valid operators are In,
                                          NotIn, Exists, DoesNotExist. Gt, and Lt.
                                        type: string
                                      values:
                                        description: >-
                                          An array of string values. If the operator is In or NotIn, the values array
                                          must be non-empty. If the operator is Exists or DoesNotExist, the values array must
                                          be empty. If the operator is Gt or Lt, the values array must have a single
                                          element, which will be interpreted as an integer. This array is replaced during a
                                          strategic merge patch.
                                        items:
                                          type: string
                                        type: array
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                              type: object
                            type: array
                        required:
                        - nodeSelectorTerms
                        type: object
                      nodeSelector:
                        additionalProperties:
                          type: string
                        description: Labels that the node must have.
                        type: object
                      tolerations:
                        description: Node taints that the pod accepts.
                        items:
                          description: >-
                            The pod this Toleration is attached to tolerates any taint that matches the
                            triple <key,value,effect> using the matching operator <operator>.
                          properties:
                            effect:
                              description: >-
                                Effect indicates the taint effect to match. Empty means match all taint
                                effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                              type: string
                            key:
                              description: >-
                                Key is the taint key that the toleration applies to. Empty means match all
                                taint keys. If the key is empty, operator must be Exists; this combination means to
                                match all values and all keys.
                              type: string
                            operator:
                              description: >-
                                Operator represents a key's relationship to the value. Valid operators are
                                Exists and Equal. Defaults to Equal. Exists is equivalent to wildcard for value, so
                                that a pod can tolerate all taints of a particular category.
                              type: string
                            tolerationSeconds:
                              description: >-
                                TolerationSeconds represents the period of time the toleration (which must be
                                of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                                default, it is not set, which means tolerate the taint forever (do not evict). Zero
                                and negative values will be treated as 0 (evict immediately) by the system.
                              format: int64
                              type: integer
                            value:
                              description: >-
                                Value is the taint value the toleration matches to. If the operator is Exists,
                                the value should be empty, otherwise just a regular string.
                              type: string
                          type: object
                        type: array
                    type: object
                  priorityClassName:
                    description: The priority class of its pod.
                    type: string
                  resourceRequest:
                    additionalProperties:
                      description: |-
                        Quantity is a fixed-point representation of a number. It provides convenient marshaling/unmarshaling in JSON and YAML, in addition to String() and AsInt64() accessors.

                        The serialization format is:

                        ``` <quantity>        ::= <signedNumber><suffix>

                        	(Note that <suffix> may be empty, from the "" case in <decimalSI>.)

                        <digit>           ::= 0 | 1 | ... | 9 <digits>          ::= <digit> | <digit><digits> <number>          ::= <digits> | <digits>.<digits> | <digits>. | .<digits> <sign>            ::= "+" | "-" <signedNumber>    ::= <number> | <sign><number> <suffix>          ::= <binarySI> | <decimalExponent> | <decimalSI> <binarySI>        ::= Ki | Mi | Gi | Ti | Pi | Ei

                        	(International System of units; See: http://physics.nist.gov/cuu/Units/binary.html)

                        <decimalSI>       ::= m | "" | k | M | G | T | P | E

                        	(Note that 1024 = 1Ki but 1000 = 1k; I didn't choose the capitalization.)

                        <decimalExponent> ::= "e" <signedNumber> | "E" <signedNumber> ```

                        No matter which of the three exponent forms is used, no quantity may represent a number greater than 2^63-1 in magnitude, nor may it have more than 3 decimal places. Numbers larger or more precise will be capped or rounded up. (E.g.: 0.1m will rounded up to 1m.) This may be extended in the future if we require larger or smaller quantities.

                        When a Quantity is parsed from a string, it will remember the type of suffix it had, and will use the same type again when it is serialized.

                        Before serializing, Quantity will be put in "canonical form". This means that Exponent/suffix will be adjusted up or down (with a corresponding increase or decrease in Mantissa) such that:

                        - No precision is lost - No fractional digits will be emitted - The exponent (or suffix) is as large as possible.

                        The sign will be omitted unless the number is negative.

                        Examples:

                        - 1.5 will be serialized as "1500m" - 1.5Gi will be serialized as "1536Mi"

                        Note that the quantity will NEVER be internally represented by a floating point number. That is the whole point of this exercise.

                        Non-canonical values will still parse as long as they are well formed, but will be re-emitted in their canonical form. (So always use canonical form, or don't diff.)

                        This format is intended to make it difficult to use these numbers without writing some sort of special handling code in the hopes that that will cause implementors to also use a fixed point implementation.
                      x-kubernetes-int-or-string: true
                    description: The amount of each resource.
                    type: object
                type: object
              replicas:
                description: The template's replica count. Absent for a kind that has none.
                format: int32
                type: integer
              requiredBy:
                description: The workloads that depend on the template. It also goes to their clusters.
                items:
                  description: Another binding and its clusters.
                  properties:
                    clusters:
                      description: That binding's clusters.
                      items:
                        description: A chosen cluster.
                        properties:
                          name:
                            description: The Cluster's name.
                            type: string
                          replicas:
                            description: The replicas that it runs. Absent when there are none.
                            format: int32
                            type: integer
                        required:
                        - name
                        type: object
                      type: array
                    name:
                      description: That binding's name.
                      type: string
                    namespace:
                      description: That binding's namespace.
                      type: string
                  required:
                  - name
                  type: object
                type: array
              rescheduleTriggeredAt:
                description: Setting a new time here makes the scheduler choose again from nothing, once.
                format: date-time
                type: string
              resource:
                description: The template.
                properties:
                  apiVersion:
                    description: The version that members receive.
                    type: string
                  kind:
                    description: The object's kind.
                    type: string
                  name:
                    description: The object's name.
                    type: string
                  namespace:
                    description: The binding's own namespace. Absent for a cluster-scoped object.
                    type: string
                  resourceVersion:
                    description: The object's resource version when its content last changed.
                    type: string
                  uid:
                    description: The object's UID.
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
              retainFields:
                description: The fields that a member owns once it has its copy.
                items:
                  type: string
                type: array
              schedulePriority:
                description: The binding's place in the scheduler's queue.
                properties:
                  priority:
                    default: 0
                    description: Higher goes first. It never displaces a running workload.
                    format: int32
                    type: integer
                type: object
              schedulerName:
                description: The scheduler that fills in `clusters`. Pennant's is `default-scheduler`.
                type: string
              suspension:
                description: What is on hold.
                properties:
                  dispatching:
                    description: Nothing is written to any member.
                    type: boolean
                  dispatchingOnClusters:
                    description: Nothing is written to these members.
                    properties:
                      clusterNames:
                        description: The clusters' names.
                        items:
                          type: string
                        maxItems: 5000
                        type: array
                    type: object
                  scheduling:
                    description: >-
                      The clusters stay as they are. Set by other controllers; a policy edit does not
                      clear it.
                    type: boolean
                type: object
              workloadAffinityGroups:
                description: The groups of workloads that this one joins or avoids.
                properties:
                  affinityGroup:
                    description: The group whose clusters this workload shares.
                    type: string
                  antiAffinityGroup:
                    description: The group whose clusters this workload avoids.
                    type: string
                type: object
            required:
            - resource
            type: object
          status:
            description: How scheduling and delivery went.
            properties:
              aggregatedStatus:
                description: What each cluster reports, sorted by cluster.
                items:
                  description: One cluster's report.
                  properties:
                    applied:
                      description: Whether the member has the current manifest.
                      type: boolean
                    appliedMessage:
                      description: Why it has not.
                      type: string
                    clusterName:
                      description: The Cluster's name.
                      type: string
                    health:
                      default: Unknown
                      description: Whether the copy does its job.
                      enum:
                      - Healthy
                      - Unhealthy
                      - Unknown
                      type: string
                    status:
                      description: The part of the copy's status that matters on the hub.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - clusterName
                  type: object
                type: array
              conditions:
                description: "`Scheduled` and `FullyApplied`."
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              lastScheduledTime:
                description: When it was last scheduled with success.
                format: date-time
                type: string
              schedulerObservedGeneration:
                description: The binding's generation when it was last scheduled with success.
                format: int64
                type: integer
              schedulerObservingAffinityName:
                description: The term of `placement.clusterAffinities` in use.
                type: string
              unhealthySince:
                additionalProperties:
                  description: >-
                    Time is a wrapper around time.Time which supports correct marshaling to YAML
                    and JSON.  Wrappers are provided for many of the factory methods that the time
                    package offers.
                  format: date-time
                  type: string
                description: >-
                  Under application failover, by cluster, since when the copy there has been
                  unhealthy.
                type: object
            type: object
        required:
        - spec
        title: ClusterResourceBinding
        type: object
    served: true
    storage: true
    subresources:
      status: {}
