# Generated from crds/src by `cargo run -p pennant-crds --example generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: propagationpolicies.policy.karmada.io
spec:
  group: policy.karmada.io
  names:
    categories:
    - karmada-io
    kind: PropagationPolicy
    plural: propagationpolicies
    shortNames:
    - pp
    singular: propagationpolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.conflictResolution
      name: Conflict-Resolution
      type: string
    - jsonPath: .spec.priority
      name: Priority
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.placement.replicaScheduling.replicaSchedulingType
      name: Replicas
      priority: 1
      type: string
    - jsonPath: .spec.placement.clusterAffinity.clusterNames
      name: Clusters
      priority: 1
      type: string
    - jsonPath: .spec.suspension
      name: Suspension
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "Sends objects of its own namespace to member clusters. Deleting it releases them: the copies keep running."
        properties:
          spec:
            description: Which templates the policy claims, and where they go.
            properties:
              activationPreference:
                description: >-
                  With Lazy, creating or editing this policy changes nothing for a template until
                  that template is next edited. Without it, changes take effect at once.
                enum:
                - Lazy
                type: string
              association:
                description: Deprecated and without effect, as in Karmada. Use propagateDeps.
                type: boolean
              conflictResolution:
                default: Abort
                description: "What to do when a member already has an object of that name which this hub did not put there: Abort leaves it and reports the conflict, Overwrite takes it over. The template's annotation work.karmada.io/conflict-resolution outranks this field."
                enum:
                - Abort
                - Overwrite
                type: string
              dependentOverrides:
                description: "Override policies that must exist before anything is sent: OverridePolicies of the same namespace for a PropagationPolicy, ClusterOverridePolicies for a ClusterPropagationPolicy. Others that match apply too."
                items:
                  type: string
                maxItems: 1000
                type: array
              driftPolicy:
                description: >-
                  With Repair, the default, a copy that is edited or deleted in a member is put
                  right. With Report it stays as it is until its manifest next changes. Either way
                  the Work's status says what changed, who did it and when.
                enum:
                - Repair
                - Report
                type: string
              failover:
                description: >-
                  How workloads leave a cluster that has a NoExecute taint, and whether they
                  leave one where they are unhealthy.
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
                    x-kubernetes-validations:
                    - fieldPath: .gracePeriodSeconds
                      message: counts only when purgeMode is Gracefully; remove it
                      rule: "!has(self.gracePeriodSeconds) || self.?purgeMode.orValue('Gracefully') in ['Gracefully', 'Graciously']"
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
                    x-kubernetes-validations:
                    - fieldPath: .purgeMode
                      message: >-
                        Never is for application failover; use Gracefully or Directly, or tolerate the
                        taint
                      rule: self.?purgeMode.orValue('Gracefully') != 'Never'
                type: object
              placement:
                description: >-
                  Which clusters get the templates, and how many replicas each. Without it, every
                  cluster gets a full copy.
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
                      x-kubernetes-validations:
                      - fieldPath: .overflowAffinities
                        message: >-
                          this group already holds every cluster, so none is left to overflow into;
                          narrow it with clusterNames, labelSelector, fieldSelector or exclude
                        rule: >-
                          size(self.?overflowAffinities.orValue([])) == 0 || has(self.labelSelector) ||
                          has(self.fieldSelector) || size(self.?clusterNames.orValue([])) > 0 ||
                          size(self.?exclude.orValue([])) > 0
                      - fieldPath: .overflowAffinities
                        message: >-
                          an affinityName is repeated; give the group and each of its overflow groups a
                          name of its own
                        rule: "!has(self.overflowAffinities) || self.overflowAffinities.all(a, a.affinityName != self.affinityName && self.overflowAffinities.exists_one(b, b.affinityName == a.affinityName))"
                    maxItems: 64
                    type: array
                    x-kubernetes-validations:
                    - message: an affinityName is repeated; give each group a name of its own
                      rule: self.all(a, self.exists_one(b, b.affinityName == a.affinityName))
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
                    x-kubernetes-validations:
                    - message: a toleration's operator must be Equal or Exists
                      rule: self.all(t, t.?operator.orValue('') in ['', 'Equal', 'Exists'])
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
                              x-kubernetes-validations:
                              - fieldPath: .maxReplicas
                                message: is below minReplicas; raise it, or leave it out for no upper bound
                                rule: "!has(self.minReplicas) || !has(self.maxReplicas) || self.minReplicas <= self.maxReplicas"
                            maxItems: 5000
                            type: array
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - fieldPath: .weightPreference.staticWeightList
                      message: >-
                        minReplicas and maxReplicas only bound static weights; use Divided and Weighted
                        without dynamicWeight, or remove them
                      rule: >-
                        (self.replicaSchedulingType == 'Divided' &&
                        self.?replicaDivisionPreference.orValue('') != 'Aggregated' && !self.?weightPreference.dynamicWeight.hasValue()) ||
                        !self.?weightPreference.staticWeightList.hasValue() ||
                        self.weightPreference.staticWeightList.all(w, !has(w.minReplicas) && !has(w.maxReplicas))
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
                      x-kubernetes-validations:
                      - fieldPath: .spreadByLabel
                        message: cannot be combined with spreadByField; write one constraint for each
                        rule: "!has(self.spreadByField) || self.?spreadByLabel.orValue('') == ''"
                      - fieldPath: .maxGroups
                        message: is below minGroups; raise it, or leave it out for no upper bound
                        rule: self.?maxGroups.orValue(0) == 0 || self.maxGroups >= self.minGroups
                    maxItems: 8
                    type: array
                    x-kubernetes-validations:
                    - message: two constraints spread by the same field or label; merge them into one
                      rule: "self.all(a, has(a.spreadByField) ? self.exists_one(b, has(b.spreadByField) && b.spreadByField == a.spreadByField) : !has(a.spreadByLabel) || self.exists_one(b, has(b.spreadByLabel) && b.spreadByLabel == a.spreadByLabel))"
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
                    x-kubernetes-validations:
                    - fieldPath: .antiAffinity.groupByLabelKey
                      message: >-
                        one group cannot be both together and apart; use a different label than
                        affinity does
                      rule: "!has(self.affinity) || !has(self.antiAffinity) || self.affinity.groupByLabelKey != self.antiAffinity.groupByLabelKey"
                type: object
                x-kubernetes-validations:
                - fieldPath: .clusterAffinities
                  message: >-
                    cannot be combined with clusterAffinity; make that one a named entry of this
                    list
                  rule: "!has(self.clusterAffinity) || size(self.?clusterAffinities.orValue([])) == 0"
                - fieldPath: .replicaScheduling
                  message: "overflowAffinities need a division that looks at capacity; use Divided with replicaDivisionPreference: Aggregated or with weightPreference.dynamicWeight: AvailableReplicas"
                  rule: "!has(self.clusterAffinities) || self.clusterAffinities.all(t, size(t.?overflowAffinities.orValue([])) == 0) || (self.?replicaScheduling.replicaSchedulingType.orValue('') == 'Divided' && (self.replicaScheduling.?replicaDivisionPreference.orValue('') == 'Aggregated' || self.replicaScheduling.?weightPreference.dynamicWeight.hasValue()))"
              preemption:
                default: Never
                description: >-
                  With Never, a template stays with the policy that claimed it first. With
                  Always, this policy takes it from one that ranks lower; every selector must then have a
                  name.
                enum:
                - Always
                - Never
                type: string
              preserveResourcesOnDeletion:
                description: >-
                  Leave the members' copies running, released, when they would otherwise be
                  deleted.
                type: boolean
              priority:
                default: 0
                description: "Decides between policies that match an unclaimed template: the highest wins, then the closest selector (name, labels, kind alone), then the first name. Any PropagationPolicy beats every ClusterPropagationPolicy."
                format: int32
                type: integer
              propagateDeps:
                description: >-
                  Also send what a template refers to, such as its ConfigMaps, Secrets,
                  ServiceAccount and claims, wherever the template goes. They arrive first and leave last.
                type: boolean
              resourceSelectors:
                description: "The templates to claim: those that match any entry. At least one entry is needed, so that nothing (a Secret, say) leaves the hub by omission."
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
                minItems: 1
                type: array
              retainFields:
                description: >-
                  Fields that each member owns once it has its copy, such as spec.replicas or
                  spec.template.spec.containers[name=app].resources. Neither an edit nor a repair
                  touches them.
                items:
                  maxLength: 512
                  minLength: 1
                  type: string
                maxItems: 64
                type: array
              schedulePriority:
                description: Which templates are scheduled first when several wait. It evicts nothing.
                properties:
                  priorityClassName:
                    description: The name of the class, whose value is the priority.
                    maxLength: 253
                    minLength: 1
                    type: string
                  priorityClassSource:
                    description: >-
                      Where the class is defined. KubePriorityClass is a PriorityClass
                      (scheduling.k8s.io/v1) on the hub.
                    enum:
                    - KubePriorityClass
                    type: string
                required:
                - priorityClassName
                - priorityClassSource
                type: object
              schedulerName:
                default: default-scheduler
                description: >-
                  The scheduler that picks the clusters. Pennant's is default-scheduler; under
                  any other name the bindings wait for that scheduler. Cannot be changed.
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: >-
                    cannot be changed; delete the policy and create it again, which leaves the
                    copies running
                  rule: self == oldSelf
              suspension:
                description: Pauses writes to all or some clusters. Status is still collected.
                properties:
                  dispatching:
                    description: >-
                      Write nothing to any cluster, withdrawals included, unless the template is
                      deleted.
                    type: boolean
                  dispatchingOnClusters:
                    description: The same, for the listed clusters only. Not together with dispatching.
                    properties:
                      clusterNames:
                        description: The clusters' names.
                        items:
                          type: string
                        maxItems: 5000
                        type: array
                    type: object
                type: object
                x-kubernetes-validations:
                - fieldPath: .dispatchingOnClusters
                  message: "dispatching: true already suspends every cluster; set only one of the two"
                  rule: "!self.?dispatching.orValue(false) || size(self.?dispatchingOnClusters.clusterNames.orValue([])) == 0"
            required:
            - resourceSelectors
            type: object
            x-kubernetes-validations:
            - fieldPath: .resourceSelectors
              message: >-
                a policy that preempts must name what it takes; give every selector a name, or
                set preemption to Never
              rule: >-
                self.preemption != 'Always' || self.resourceSelectors.all(s, has(s.name) &&
                s.name != '')
            - fieldPath: .failover.application
              message: >-
                a workload that moves needs its ConfigMaps and Secrets to follow; set
                propagateDeps to true
              rule: "!has(self.failover) || !has(self.failover.application) || self.?propagateDeps.orValue(false)"
        required:
        - spec
        title: PropagationPolicy
        type: object
    served: true
    storage: true
