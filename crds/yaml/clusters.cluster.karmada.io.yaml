# Generated from crds/src by `cargo run -p pennant-crds --example generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.cluster.karmada.io
spec:
  group: cluster.karmada.io
  names:
    kind: Cluster
    plural: clusters
    singular: cluster
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.kubernetesVersion
      name: Version
      type: string
    - jsonPath: .spec.syncMode
      name: Mode
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.zones
      name: Zones
      priority: 1
      type: string
    - jsonPath: .spec.region
      name: Region
      priority: 1
      type: string
    - jsonPath: .spec.provider
      name: Provider
      priority: 1
      type: string
    - jsonPath: .spec.apiEndpoint
      name: API-Endpoint
      priority: 1
      type: string
    - jsonPath: .spec.proxyURL
      name: Proxy-URL
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A member cluster. Deleting it leaves its objects running, no longer managed.
        properties:
          spec:
            description: How the member is reached, and where it is.
            properties:
              apiEndpoint:
                description: The URL of a Push member's API server.
                maxLength: 2048
                type: string
              id:
                description: The UID of the member's `kube-system` namespace.
                type: string
              impersonatorSecretRef:
                description: >-
                  The Secret in `karmada-cluster` whose `token` the member proxy uses in place of
                  `secretRef`'s.
                properties:
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace.
                    type: string
                required:
                - name
                - namespace
                type: object
              insecureSkipTLSVerification:
                description: Accept any certificate from the member's API server.
                type: boolean
              provider:
                description: Who hosts the member, for field selectors and spread constraints.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: >-
                    is not a valid label value; write up to 63 letters, digits, '-', '_' and '.',
                    with a letter or digit at each end
                  rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$')
              proxyHeader:
                additionalProperties:
                  type: string
                description: >-
                  Headers for an http or https proxy's CONNECT request. A comma separates several
                  values.
                type: object
              proxyURL:
                description: An http, https or socks5 proxy in front of a Push member.
                maxLength: 2048
                type: string
              region:
                description: The member's region, for field selectors and spread constraints.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: >-
                    is not a valid label value; write up to 63 letters, digits, '-', '_' and '.',
                    with a letter or digit at each end
                  rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$')
              resourceModels:
                description: "Size classes by which Karmada guesses at room. Kept but not read: Pennant measures the real nodes."
                items:
                  description: A size class of nodes.
                  properties:
                    grade:
                      description: The class's rank.
                      format: int32
                      type: integer
                    ranges:
                      description: Its bounds.
                      items:
                        description: The bounds of a size class in one resource.
                        properties:
                          max:
                            description: The upper bound, excluded.
                            x-kubernetes-int-or-string: true
                          min:
                            description: The lower bound, included.
                            x-kubernetes-int-or-string: true
                          name:
                            description: The resource.
                            type: string
                        required:
                        - max
                        - min
                        - name
                        type: object
                      type: array
                  required:
                  - grade
                  - ranges
                  type: object
                type: array
              secretRef:
                description: The Secret in `karmada-cluster` with a Push member's `token` and `caBundle`.
                properties:
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace.
                    type: string
                required:
                - name
                - namespace
                type: object
              syncMode:
                description: "`Push`: the control plane dials the member. `Pull`: an agent in the member dials the hub."
                enum:
                - Push
                - Pull
                type: string
              taints:
                description: Taints keep away the policies that do not tolerate them.
                items:
                  description: >-
                    The node this Taint is attached to has the "effect" on any pod that does not
                    tolerate the Taint.
                  properties:
                    effect:
                      description: >-
                        Required. The effect of the taint on pods that do not tolerate the taint. Valid
                        effects are NoSchedule, PreferNoSchedule and NoExecute.
                      enum:
                      - NoSchedule
                      - NoExecute
                      type: string
                    key:
                      description: Required. The taint key to be applied to a node.
                      maxLength: 317
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          is not a valid key; write up to 63 letters, digits, '-', '_' and '.', with a
                          letter or digit at each end, after an optional prefix such as example.com/
                        rule: >-
                          self.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
                    timeAdded:
                      description: TimeAdded represents the time at which the taint was added.
                      format: date-time
                      type: string
                    value:
                      description: The taint value corresponding to the taint key.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          is not a valid label value; write up to 63 letters, digits, '-', '_' and '.',
                          with a letter or digit at each end
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$')
                  required:
                  - effect
                  - key
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-validations:
                - message: two taints have the same key and effect; keep one
                  rule: self.all(a, self.exists_one(b, a.key == b.key && a.effect == b.effect))
              zone:
                description: A single zone. Admission moves it into `zones`.
                type: string
              zones:
                description: Every zone that the member has nodes in.
                items:
                  maxLength: 63
                  type: string
                  x-kubernetes-validations:
                  - message: >-
                      is not a valid label value; write up to 63 letters, digits, '-', '_' and '.',
                      with a letter or digit at each end
                    rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$')
                maxItems: 64
                type: array
            required:
            - syncMode
            type: object
            x-kubernetes-validations:
            - fieldPath: .zone
              message: cannot be combined with zones; list every zone in zones
              rule: self.?zone.orValue('') == '' || size(self.?zones.orValue([])) == 0
            - fieldPath: .apiEndpoint
              message: >-
                must be a URL without user, query or fragment; write it like
                https://api.example.com:6443
              rule: "!has(self.apiEndpoint) || self.apiEndpoint == '' || (self.apiEndpoint.matches('^https?://[^/?#@:][^/?#@]*(/[^?#]*)?$') && isURL(self.apiEndpoint))"
            - fieldPath: .proxyURL
              message: >-
                must be an http, https or socks5 URL; write it like
                http://proxy.example.com:3128
              rule: "!has(self.proxyURL) || self.proxyURL == '' || (self.proxyURL.matches('^(https?|socks5)://[^/?#:][^/?#]*/?$') && isURL(self.proxyURL))"
            - fieldPath: .secretRef
              message: Pennant reads Secrets only in karmada-cluster; put the Secret there, and name it
              rule: "!has(self.secretRef) || (self.secretRef.__namespace__ == 'karmada-cluster' && self.secretRef.name != '')"
            - fieldPath: .impersonatorSecretRef
              message: Pennant reads Secrets only in karmada-cluster; put the Secret there, and name it
              rule: "!has(self.impersonatorSecretRef) || (self.impersonatorSecretRef.__namespace__ == 'karmada-cluster' && self.impersonatorSecretRef.name != '')"
            - fieldPath: .proxyHeader
              message: only an http or https proxy takes headers; set proxyURL to one, or remove them
              rule: "!has(self.proxyHeader) || size(self.proxyHeader) == 0 || self.?proxyURL.orValue('').startsWith('http')"
          status:
            description: What the agent sees in the member.
            properties:
              apiEnablements:
                description: The kinds that the member serves, sorted.
                items:
                  description: One API version that a member serves.
                  properties:
                    groupVersion:
                      description: For example `apps/v1`.
                      type: string
                    resources:
                      description: Its kinds, without subresources.
                      items:
                        description: One kind that a member serves.
                        properties:
                          kind:
                            description: Its name in manifests.
                            type: string
                          name:
                            description: Its name in URLs.
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      type: array
                  required:
                  - groupVersion
                  type: object
                type: array
              conditions:
                description: "`Ready` and `CompleteAPIEnablements`, and any that your own controllers add."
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
              kubernetesVersion:
                description: The version of the member's API server.
                type: string
              nodeSummary:
                description: How many nodes it has.
                properties:
                  readyNum:
                    default: 0
                    description: Nodes whose Ready condition is true.
                    format: int32
                    type: integer
                  totalNum:
                    default: 0
                    description: All nodes.
                    format: int32
                    type: integer
                type: object
              remedyActions:
                description: The actions of every Remedy that matches the cluster, sorted.
                items:
                  type: string
                type: array
              resourceSummary:
                description: What those nodes offer and what is taken.
                properties:
                  allocatable:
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
                    description: The sum over all nodes, ready or not.
                    type: object
                  allocatableModelings:
                    description: Karmada's count of nodes in each size class. Pennant never writes it.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  allocated:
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
                    description: Requested by unfinished pods that have a node.
                    type: object
                  allocating:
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
                    description: Requested by pods that wait for a node.
                    type: object
                  commonNodeLabels:
                    additionalProperties:
                      type: string
                    description: Labels that all of those nodes have, which the classes do not repeat.
                    type: object
                  nodeClasses:
                    description: >-
                      The nodes that are ready and not cordoned, grouped by labels and taints.
                      Placement counts only these.
                    items:
                      description: Nodes that a pod's selectors and tolerations cannot tell apart.
                      properties:
                        labels:
                          additionalProperties:
                            type: string
                          description: Their labels, beyond the common ones.
                          type: object
                        room:
                          description: What is free on them.
                          items:
                            description: Nodes with about the same amounts free.
                            properties:
                              free:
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
                                description: What each of them has free, on average.
                                type: object
                              nodes:
                                description: How many nodes.
                                format: int32
                                type: integer
                            required:
                            - nodes
                            type: object
                          type: array
                        taints:
                          description: Their NoSchedule and NoExecute taints.
                          items:
                            description: >-
                              The node this Taint is attached to has the "effect" on any pod that does not
                              tolerate the Taint.
                            properties:
                              effect:
                                description: >-
                                  Required. The effect of the taint on pods that do not tolerate the taint. Valid
                                  effects are NoSchedule, PreferNoSchedule and NoExecute.
                                type: string
                              key:
                                description: Required. The taint key to be applied to a node.
                                type: string
                              timeAdded:
                                description: TimeAdded represents the time at which the taint was added.
                                format: date-time
                                type: string
                              value:
                                description: The taint value corresponding to the taint key.
                                type: string
                            required:
                            - effect
                            - key
                            type: object
                          type: array
                      type: object
                    type: array
                  omittedNodeLabels:
                    description: >-
                      Node label keys left out to keep this summary small. A node selector on one is
                      taken to match. `*` stands for every key that the summary does not show.
                    items:
                      type: string
                    type: array
                  unschedulable:
                    description: Deployments whose pods have found no node for some time, now or lately.
                    items:
                      description: A Deployment that the cluster has no nodes for.
                      properties:
                        name:
                          description: The Deployment's name.
                          type: string
                        namespace:
                          description: The Deployment's namespace.
                          type: string
                        otherPods:
                          description: "Its other pods: the share that the cluster keeps."
                          format: int32
                          type: integer
                        pods:
                          description: >-
                            Its pods that stay unschedulable. The entry remains for a while with 0, so that
                            replicas do not come straight back.
                          format: int32
                          type: integer
                      required:
                      - name
                      - namespace
                      - otherPods
                      - pods
                      type: object
                    type: array
                type: object
            type: object
        required:
        - spec
        title: Cluster
        type: object
        x-kubernetes-validations:
        - message: "metadata.name: write up to 48 lower-case letters, digits and '-', with a letter or digit at each end"
          rule: >-
            size(self.metadata.name) <= 48 &&
            self.metadata.name.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
    served: true
    storage: true
    subresources:
      status: {}
