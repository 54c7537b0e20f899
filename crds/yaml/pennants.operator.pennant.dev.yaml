# Generated from crds/src by `cargo run -p pennant-crds --example generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pennants.operator.pennant.dev
spec:
  group: operator.pennant.dev
  names:
    kind: Pennant
    plural: pennants
    singular: pennant
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.endpoint
      name: Endpoint
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "An install of Pennant: a control plane, or the Pull agent of one member cluster."
        properties:
          spec:
            default: {}
            description: What to run. An empty spec is a complete control plane with its own hub.
            properties:
              agent:
                description: The agent, which writes to member clusters.
                nullable: true
                properties:
                  affinity:
                    description: Affinity, as in a pod. By default a component's pods prefer different nodes.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  disruptionBudget:
                    description: >-
                      The PodDisruptionBudget. By default a component with several replicas may lose
                      one at a time.
                    nullable: true
                    properties:
                      enabled:
                        description: "Whether there is a budget. Default: when a bound is given or there are several replicas."
                        type: boolean
                      maxUnavailable:
                        description: How many pods, or what percentage, may be down.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        description: How many pods, or what percentage, must stay.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                    type: object
                    x-kubernetes-validations:
                    - message: set minAvailable or maxUnavailable, not both
                      rule: "!has(self.minAvailable) || !has(self.maxUnavailable)"
                  env:
                    description: >-
                      Environment variables of the component's container. They merge with those of
                      common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: >-
                      Flags, by name without the dashes. They replace the operator's flag of that
                      name, and an empty value gives a bare flag. Those of common reach only the agent,
                      scheduler and webhook.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not the name of a flag: leave out -- and ="
                      messageExpression: "'%s is not the name of a flag: leave out -- and ='.format([self.filter(k, !(k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')))[0]])"
                      rule: self.all(k, k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$'))
                  image:
                    description: >-
                      The image. From common, etcd and the Kubernetes components take only registry
                      and pullPolicy.
                    nullable: true
                    properties:
                      digest:
                        description: The digest, such as sha256:...
                        pattern: ^[a-z0-9]+:[a-f0-9]{32,}$
                        type: string
                      pullPolicy:
                        description: "When to pull. Default: IfNotPresent."
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        type: string
                      registry:
                        description: Replaces the registry of the image, such as registry.example.com/mirror.
                        pattern: ^[^\s@]*[^\s@/]$
                        type: string
                      repository:
                        description: The name of the image, without a tag.
                        pattern: ^([^\s@/]+/)*[^\s@/:]+$
                        type: string
                      tag:
                        description: The tag.
                        pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$
                        type: string
                    type: object
                  imagePullSecrets:
                    description: Secrets to pull images with, as in a pod. They add to those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  logLevel:
                    description: "How much the component logs. Default: info."
                    enum:
                    - error
                    - warn
                    - info
                    - debug
                    type: string
                  nodeSelector:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels that a node must have.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podSecurityContext:
                    description: >-
                      The security context of the pods, merged over defaults that pass the restricted
                      level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  podTemplate:
                    description: >-
                      A strategic merge patch for the pod template, applied last. The component's
                      container is named as in its app.kubernetes.io/component label.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The priority class of the pods.
                    type: string
                  replicas:
                    description: "How many pods. Default: 1, or what an autoscaler has set. etcd takes 1 or 3, and not from common."
                    format: int32
                    maximum: 100.0
                    minimum: 0.0
                    type: integer
                  resources:
                    description: >-
                      Requests and limits of the component's container. They replace the default
                      requests.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  securityContext:
                    description: >-
                      The security context of the component's container, merged over defaults that
                      pass the restricted level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  service:
                    description: >-
                      The Service of the API server, the webhook or etcd. That of etcd takes only
                      annotations.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations of the Service.
                        maxProperties: 64
                        nullable: true
                        type: object
                        x-kubernetes-validations:
                        - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                          messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                          rule: >-
                            self.all(k,
                            k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                            254)
                        - message: "a key belongs to the operator: use another prefix"
                          messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                          rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                      loadBalancerClass:
                        description: The load balancer implementation, for the type LoadBalancer.
                        type: string
                      loadBalancerSourceRanges:
                        description: The client networks that the load balancer admits, for the type LoadBalancer.
                        items:
                          type: string
                        type: array
                      nodePort:
                        description: A fixed node port, for the types NodePort and LoadBalancer.
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      type:
                        description: "How the Service is exposed. Default: ClusterIP."
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                    type: object
                  serviceAccountAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the component's ServiceAccount.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  sidecars:
                    description: More containers, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  strategy:
                    description: >-
                      The strategy of the Deployment. By default a new pod is ready before an old one
                      stops. Not for etcd.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  tolerations:
                    description: Tolerations, as in a pod. They replace those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: >-
                      Spread constraints, as in a pod. One without a labelSelector selects the
                      component's own pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumeMounts:
                    description: >-
                      More mounts in the component's container. They merge with those of common by
                      path.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumes:
                    description: More volumes, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
              apiServer:
                description: The kube-apiserver of a managed hub.
                nullable: true
                properties:
                  affinity:
                    description: Affinity, as in a pod. By default a component's pods prefer different nodes.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  disruptionBudget:
                    description: >-
                      The PodDisruptionBudget. By default a component with several replicas may lose
                      one at a time.
                    nullable: true
                    properties:
                      enabled:
                        description: "Whether there is a budget. Default: when a bound is given or there are several replicas."
                        type: boolean
                      maxUnavailable:
                        description: How many pods, or what percentage, may be down.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        description: How many pods, or what percentage, must stay.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                    type: object
                    x-kubernetes-validations:
                    - message: set minAvailable or maxUnavailable, not both
                      rule: "!has(self.minAvailable) || !has(self.maxUnavailable)"
                  env:
                    description: >-
                      Environment variables of the component's container. They merge with those of
                      common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: >-
                      Flags, by name without the dashes. They replace the operator's flag of that
                      name, and an empty value gives a bare flag. Those of common reach only the agent,
                      scheduler and webhook.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not the name of a flag: leave out -- and ="
                      messageExpression: "'%s is not the name of a flag: leave out -- and ='.format([self.filter(k, !(k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')))[0]])"
                      rule: self.all(k, k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$'))
                  image:
                    description: >-
                      The image. From common, etcd and the Kubernetes components take only registry
                      and pullPolicy.
                    nullable: true
                    properties:
                      digest:
                        description: The digest, such as sha256:...
                        pattern: ^[a-z0-9]+:[a-f0-9]{32,}$
                        type: string
                      pullPolicy:
                        description: "When to pull. Default: IfNotPresent."
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        type: string
                      registry:
                        description: Replaces the registry of the image, such as registry.example.com/mirror.
                        pattern: ^[^\s@]*[^\s@/]$
                        type: string
                      repository:
                        description: The name of the image, without a tag.
                        pattern: ^([^\s@/]+/)*[^\s@/:]+$
                        type: string
                      tag:
                        description: The tag.
                        pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$
                        type: string
                    type: object
                  imagePullSecrets:
                    description: Secrets to pull images with, as in a pod. They add to those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  logLevel:
                    description: "How much the component logs. Default: info."
                    enum:
                    - error
                    - warn
                    - info
                    - debug
                    type: string
                  nodeSelector:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels that a node must have.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podSecurityContext:
                    description: >-
                      The security context of the pods, merged over defaults that pass the restricted
                      level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  podTemplate:
                    description: >-
                      A strategic merge patch for the pod template, applied last. The component's
                      container is named as in its app.kubernetes.io/component label.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The priority class of the pods.
                    type: string
                  replicas:
                    description: "How many pods. Default: 1, or what an autoscaler has set. etcd takes 1 or 3, and not from common."
                    format: int32
                    maximum: 100.0
                    minimum: 0.0
                    type: integer
                  resources:
                    description: >-
                      Requests and limits of the component's container. They replace the default
                      requests.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  securityContext:
                    description: >-
                      The security context of the component's container, merged over defaults that
                      pass the restricted level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  service:
                    description: >-
                      The Service of the API server, the webhook or etcd. That of etcd takes only
                      annotations.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations of the Service.
                        maxProperties: 64
                        nullable: true
                        type: object
                        x-kubernetes-validations:
                        - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                          messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                          rule: >-
                            self.all(k,
                            k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                            254)
                        - message: "a key belongs to the operator: use another prefix"
                          messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                          rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                      loadBalancerClass:
                        description: The load balancer implementation, for the type LoadBalancer.
                        type: string
                      loadBalancerSourceRanges:
                        description: The client networks that the load balancer admits, for the type LoadBalancer.
                        items:
                          type: string
                        type: array
                      nodePort:
                        description: A fixed node port, for the types NodePort and LoadBalancer.
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      type:
                        description: "How the Service is exposed. Default: ClusterIP."
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                    type: object
                  serviceAccountAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the component's ServiceAccount.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  sidecars:
                    description: More containers, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  strategy:
                    description: >-
                      The strategy of the Deployment. By default a new pod is ready before an old one
                      stops. Not for etcd.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  tolerations:
                    description: Tolerations, as in a pod. They replace those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: >-
                      Spread constraints, as in a pod. One without a labelSelector selects the
                      component's own pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  url:
                    description: "Where people and Pull members reach the hub, such as https://hub.example.com. It goes into the serving certificate, the administrator's kubeconfig and status.endpoint. Default: the Service's name in this cluster."
                    maxLength: 300
                    pattern: ^https://([A-Za-z0-9][-A-Za-z0-9.]*|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?$
                    type: string
                  volumeMounts:
                    description: >-
                      More mounts in the component's container. They merge with those of common by
                      path.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumes:
                    description: More volumes, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
              certificates:
                description: How the operator issues certificates.
                nullable: true
                properties:
                  authorities:
                    description: >-
                      Your own certificate authorities, in place of generated ones. They cannot be
                      changed later.
                    nullable: true
                    properties:
                      etcd:
                        description: Signs etcd's members and its client. A Secret with tls.crt and tls.key.
                        nullable: true
                        properties:
                          name:
                            description: The name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      frontProxy:
                        description: >-
                          Signs the API server as a client of aggregated APIs. A Secret with tls.crt and
                          tls.key.
                        nullable: true
                        properties:
                          name:
                            description: The name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      hub:
                        description: >-
                          Signs the hub's clients, its API server and the webhook. A Secret with tls.crt
                          and tls.key.
                        nullable: true
                        properties:
                          name:
                            description: The name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                    type: object
                  extraNames:
                    description: >-
                      More DNS names and IP addresses for the serving certificates of the API server
                      and the webhook.
                    items:
                      maxLength: 253
                      pattern: ^(\*\.)?[A-Za-z0-9:][-A-Za-z0-9.:]*$
                      type: string
                    maxItems: 64
                    type: array
                  lifetime:
                    description: "How long a certificate is valid, in hours, minutes and seconds. It is renewed after two thirds. Default: 8760h."
                    maxLength: 20
                    type: string
                    x-kubernetes-validations:
                    - message: use a duration from 2m to 87600h, such as 2160h
                      rule: >-
                        self.matches('^([0-9]{1,5}h)?([0-9]{1,5}m)?([0-9]{1,8}s)?$') && self != '' &&
                        duration(self) >= duration('2m') && duration(self) <= duration('87600h')
                type: object
              common:
                description: >-
                  Options for every component. A component's own value wins, and maps merge by
                  key.
                nullable: true
                properties:
                  affinity:
                    description: Affinity, as in a pod. By default a component's pods prefer different nodes.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  disruptionBudget:
                    description: >-
                      The PodDisruptionBudget. By default a component with several replicas may lose
                      one at a time.
                    nullable: true
                    properties:
                      enabled:
                        description: "Whether there is a budget. Default: when a bound is given or there are several replicas."
                        type: boolean
                      maxUnavailable:
                        description: How many pods, or what percentage, may be down.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        description: How many pods, or what percentage, must stay.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                    type: object
                    x-kubernetes-validations:
                    - message: set minAvailable or maxUnavailable, not both
                      rule: "!has(self.minAvailable) || !has(self.maxUnavailable)"
                  env:
                    description: >-
                      Environment variables of the component's container. They merge with those of
                      common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: >-
                      Flags, by name without the dashes. They replace the operator's flag of that
                      name, and an empty value gives a bare flag. Those of common reach only the agent,
                      scheduler and webhook.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not the name of a flag: leave out -- and ="
                      messageExpression: "'%s is not the name of a flag: leave out -- and ='.format([self.filter(k, !(k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')))[0]])"
                      rule: self.all(k, k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$'))
                  image:
                    description: >-
                      The image. From common, etcd and the Kubernetes components take only registry
                      and pullPolicy.
                    nullable: true
                    properties:
                      digest:
                        description: The digest, such as sha256:...
                        pattern: ^[a-z0-9]+:[a-f0-9]{32,}$
                        type: string
                      pullPolicy:
                        description: "When to pull. Default: IfNotPresent."
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        type: string
                      registry:
                        description: Replaces the registry of the image, such as registry.example.com/mirror.
                        pattern: ^[^\s@]*[^\s@/]$
                        type: string
                      repository:
                        description: The name of the image, without a tag.
                        pattern: ^([^\s@/]+/)*[^\s@/:]+$
                        type: string
                      tag:
                        description: The tag.
                        pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$
                        type: string
                    type: object
                  imagePullSecrets:
                    description: Secrets to pull images with, as in a pod. They add to those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  logLevel:
                    description: "How much the component logs. Default: info."
                    enum:
                    - error
                    - warn
                    - info
                    - debug
                    type: string
                  nodeSelector:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels that a node must have.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podSecurityContext:
                    description: >-
                      The security context of the pods, merged over defaults that pass the restricted
                      level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  podTemplate:
                    description: >-
                      A strategic merge patch for the pod template, applied last. The component's
                      container is named as in its app.kubernetes.io/component label.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The priority class of the pods.
                    type: string
                  replicas:
                    description: "How many pods. Default: 1, or what an autoscaler has set. etcd takes 1 or 3, and not from common."
                    format: int32
                    maximum: 100.0
                    minimum: 0.0
                    type: integer
                  resources:
                    description: >-
                      Requests and limits of the component's container. They replace the default
                      requests.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  securityContext:
                    description: >-
                      The security context of the component's container, merged over defaults that
                      pass the restricted level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  service:
                    description: >-
                      The Service of the API server, the webhook or etcd. That of etcd takes only
                      annotations.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations of the Service.
                        maxProperties: 64
                        nullable: true
                        type: object
                        x-kubernetes-validations:
                        - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                          messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                          rule: >-
                            self.all(k,
                            k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                            254)
                        - message: "a key belongs to the operator: use another prefix"
                          messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                          rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                      loadBalancerClass:
                        description: The load balancer implementation, for the type LoadBalancer.
                        type: string
                      loadBalancerSourceRanges:
                        description: The client networks that the load balancer admits, for the type LoadBalancer.
                        items:
                          type: string
                        type: array
                      nodePort:
                        description: A fixed node port, for the types NodePort and LoadBalancer.
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      type:
                        description: "How the Service is exposed. Default: ClusterIP."
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                    type: object
                  serviceAccountAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the component's ServiceAccount.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  sidecars:
                    description: More containers, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  strategy:
                    description: >-
                      The strategy of the Deployment. By default a new pod is ready before an old one
                      stops. Not for etcd.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  tolerations:
                    description: Tolerations, as in a pod. They replace those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: >-
                      Spread constraints, as in a pod. One without a labelSelector selects the
                      component's own pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumeMounts:
                    description: >-
                      More mounts in the component's container. They merge with those of common by
                      path.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumes:
                    description: More volumes, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
              controllerManager:
                description: The kube-controller-manager of a managed hub.
                nullable: true
                properties:
                  affinity:
                    description: Affinity, as in a pod. By default a component's pods prefer different nodes.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  disruptionBudget:
                    description: >-
                      The PodDisruptionBudget. By default a component with several replicas may lose
                      one at a time.
                    nullable: true
                    properties:
                      enabled:
                        description: "Whether there is a budget. Default: when a bound is given or there are several replicas."
                        type: boolean
                      maxUnavailable:
                        description: How many pods, or what percentage, may be down.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        description: How many pods, or what percentage, must stay.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                    type: object
                    x-kubernetes-validations:
                    - message: set minAvailable or maxUnavailable, not both
                      rule: "!has(self.minAvailable) || !has(self.maxUnavailable)"
                  env:
                    description: >-
                      Environment variables of the component's container. They merge with those of
                      common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: >-
                      Flags, by name without the dashes. They replace the operator's flag of that
                      name, and an empty value gives a bare flag. Those of common reach only the agent,
                      scheduler and webhook.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not the name of a flag: leave out -- and ="
                      messageExpression: "'%s is not the name of a flag: leave out -- and ='.format([self.filter(k, !(k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')))[0]])"
                      rule: self.all(k, k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$'))
                  image:
                    description: >-
                      The image. From common, etcd and the Kubernetes components take only registry
                      and pullPolicy.
                    nullable: true
                    properties:
                      digest:
                        description: The digest, such as sha256:...
                        pattern: ^[a-z0-9]+:[a-f0-9]{32,}$
                        type: string
                      pullPolicy:
                        description: "When to pull. Default: IfNotPresent."
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        type: string
                      registry:
                        description: Replaces the registry of the image, such as registry.example.com/mirror.
                        pattern: ^[^\s@]*[^\s@/]$
                        type: string
                      repository:
                        description: The name of the image, without a tag.
                        pattern: ^([^\s@/]+/)*[^\s@/:]+$
                        type: string
                      tag:
                        description: The tag.
                        pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$
                        type: string
                    type: object
                  imagePullSecrets:
                    description: Secrets to pull images with, as in a pod. They add to those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  logLevel:
                    description: "How much the component logs. Default: info."
                    enum:
                    - error
                    - warn
                    - info
                    - debug
                    type: string
                  nodeSelector:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels that a node must have.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podSecurityContext:
                    description: >-
                      The security context of the pods, merged over defaults that pass the restricted
                      level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  podTemplate:
                    description: >-
                      A strategic merge patch for the pod template, applied last. The component's
                      container is named as in its app.kubernetes.io/component label.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The priority class of the pods.
                    type: string
                  replicas:
                    description: "How many pods. Default: 1, or what an autoscaler has set. etcd takes 1 or 3, and not from common."
                    format: int32
                    maximum: 100.0
                    minimum: 0.0
                    type: integer
                  resources:
                    description: >-
                      Requests and limits of the component's container. They replace the default
                      requests.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  securityContext:
                    description: >-
                      The security context of the component's container, merged over defaults that
                      pass the restricted level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  service:
                    description: >-
                      The Service of the API server, the webhook or etcd. That of etcd takes only
                      annotations.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations of the Service.
                        maxProperties: 64
                        nullable: true
                        type: object
                        x-kubernetes-validations:
                        - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                          messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                          rule: >-
                            self.all(k,
                            k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                            254)
                        - message: "a key belongs to the operator: use another prefix"
                          messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                          rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                      loadBalancerClass:
                        description: The load balancer implementation, for the type LoadBalancer.
                        type: string
                      loadBalancerSourceRanges:
                        description: The client networks that the load balancer admits, for the type LoadBalancer.
                        items:
                          type: string
                        type: array
                      nodePort:
                        description: A fixed node port, for the types NodePort and LoadBalancer.
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      type:
                        description: "How the Service is exposed. Default: ClusterIP."
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                    type: object
                  serviceAccountAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the component's ServiceAccount.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  sidecars:
                    description: More containers, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  strategy:
                    description: >-
                      The strategy of the Deployment. By default a new pod is ready before an old one
                      stops. Not for etcd.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  tolerations:
                    description: Tolerations, as in a pod. They replace those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: >-
                      Spread constraints, as in a pod. One without a labelSelector selects the
                      component's own pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumeMounts:
                    description: >-
                      More mounts in the component's container. They merge with those of common by
                      path.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumes:
                    description: More volumes, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
              etcd:
                description: The etcd of a managed hub.
                nullable: true
                properties:
                  affinity:
                    description: Affinity, as in a pod. By default a component's pods prefer different nodes.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  disruptionBudget:
                    description: >-
                      The PodDisruptionBudget. By default a component with several replicas may lose
                      one at a time.
                    nullable: true
                    properties:
                      enabled:
                        description: "Whether there is a budget. Default: when a bound is given or there are several replicas."
                        type: boolean
                      maxUnavailable:
                        description: How many pods, or what percentage, may be down.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        description: How many pods, or what percentage, must stay.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                    type: object
                    x-kubernetes-validations:
                    - message: set minAvailable or maxUnavailable, not both
                      rule: "!has(self.minAvailable) || !has(self.maxUnavailable)"
                  env:
                    description: >-
                      Environment variables of the component's container. They merge with those of
                      common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  external:
                    description: Use an etcd that already runs. None is deployed.
                    nullable: true
                    properties:
                      endpoints:
                        description: Client URLs, such as https://etcd-0.example.com:2379.
                        items:
                          pattern: ^https://([A-Za-z0-9][-A-Za-z0-9.]*|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?$
                          type: string
                        maxItems: 9
                        minItems: 1
                        type: array
                      secretRef:
                        description: >-
                          A Secret with the keys ca.crt, tls.crt and tls.key, which the API server uses
                          as a client of etcd.
                        properties:
                          name:
                            description: The name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - endpoints
                    - secretRef
                    type: object
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: >-
                      Flags, by name without the dashes. They replace the operator's flag of that
                      name, and an empty value gives a bare flag. Those of common reach only the agent,
                      scheduler and webhook.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not the name of a flag: leave out -- and ="
                      messageExpression: "'%s is not the name of a flag: leave out -- and ='.format([self.filter(k, !(k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')))[0]])"
                      rule: self.all(k, k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$'))
                  image:
                    description: >-
                      The image. From common, etcd and the Kubernetes components take only registry
                      and pullPolicy.
                    nullable: true
                    properties:
                      digest:
                        description: The digest, such as sha256:...
                        pattern: ^[a-z0-9]+:[a-f0-9]{32,}$
                        type: string
                      pullPolicy:
                        description: "When to pull. Default: IfNotPresent."
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        type: string
                      registry:
                        description: Replaces the registry of the image, such as registry.example.com/mirror.
                        pattern: ^[^\s@]*[^\s@/]$
                        type: string
                      repository:
                        description: The name of the image, without a tag.
                        pattern: ^([^\s@/]+/)*[^\s@/:]+$
                        type: string
                      tag:
                        description: The tag.
                        pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$
                        type: string
                    type: object
                  imagePullSecrets:
                    description: Secrets to pull images with, as in a pod. They add to those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  logLevel:
                    description: "How much the component logs. Default: info."
                    enum:
                    - error
                    - warn
                    - info
                    - debug
                    type: string
                  nodeSelector:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels that a node must have.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podSecurityContext:
                    description: >-
                      The security context of the pods, merged over defaults that pass the restricted
                      level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  podTemplate:
                    description: >-
                      A strategic merge patch for the pod template, applied last. The component's
                      container is named as in its app.kubernetes.io/component label.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The priority class of the pods.
                    type: string
                  replicas:
                    description: "How many pods. Default: 1, or what an autoscaler has set. etcd takes 1 or 3, and not from common."
                    format: int32
                    maximum: 100.0
                    minimum: 0.0
                    type: integer
                  resources:
                    description: >-
                      Requests and limits of the component's container. They replace the default
                      requests.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  securityContext:
                    description: >-
                      The security context of the component's container, merged over defaults that
                      pass the restricted level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  service:
                    description: >-
                      The Service of the API server, the webhook or etcd. That of etcd takes only
                      annotations.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations of the Service.
                        maxProperties: 64
                        nullable: true
                        type: object
                        x-kubernetes-validations:
                        - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                          messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                          rule: >-
                            self.all(k,
                            k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                            254)
                        - message: "a key belongs to the operator: use another prefix"
                          messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                          rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                      loadBalancerClass:
                        description: The load balancer implementation, for the type LoadBalancer.
                        type: string
                      loadBalancerSourceRanges:
                        description: The client networks that the load balancer admits, for the type LoadBalancer.
                        items:
                          type: string
                        type: array
                      nodePort:
                        description: A fixed node port, for the types NodePort and LoadBalancer.
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      type:
                        description: "How the Service is exposed. Default: ClusterIP."
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                    type: object
                  serviceAccountAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the component's ServiceAccount.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  sidecars:
                    description: More containers, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  storage:
                    description: The volume claim of each member. It cannot be changed later.
                    nullable: true
                    properties:
                      size:
                        description: "The size of each claim. Default: 10Gi."
                        maxLength: 16
                        pattern: ^[1-9][0-9]*(Mi|Gi|Ti|M|G|T)$
                        type: string
                      storageClassName:
                        description: "The class of each claim. Default: the cluster's default class."
                        maxLength: 253
                        type: string
                    type: object
                  strategy:
                    description: >-
                      The strategy of the Deployment. By default a new pod is ready before an old one
                      stops. Not for etcd.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  tolerations:
                    description: Tolerations, as in a pod. They replace those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: >-
                      Spread constraints, as in a pod. One without a labelSelector selects the
                      component's own pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumeMounts:
                    description: >-
                      More mounts in the component's container. They merge with those of common by
                      path.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumes:
                    description: More volumes, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
              externalHub:
                description: >-
                  Use an API server that already runs as the hub. No etcd, API server or
                  controller manager is deployed.
                nullable: true
                properties:
                  kubeconfigSecretRef:
                    description: "An administrator's kubeconfig for the hub, with its credentials inline: no exec, auth provider or file path."
                    properties:
                      key:
                        description: "The key that holds the kubeconfig. Default: kubeconfig."
                        type: string
                      name:
                        description: The name of the Secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  webhookURL:
                    description: "Where the hub's API server reaches the webhook's Service, such as https://10.0.0.7:30443. TLS must pass through. Default: the Service's name in this cluster, which suits a hub that runs as pods here."
                    maxLength: 300
                    pattern: ^https://([A-Za-z0-9][-A-Za-z0-9.]*|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?$
                    type: string
                required:
                - kubeconfigSecretRef
                type: object
              member:
                description: Make this cluster a Pull member of a hub elsewhere. Only the agent is deployed.
                nullable: true
                properties:
                  cluster:
                    description: What the agent declares on its Cluster object.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations.
                        maxProperties: 64
                        nullable: true
                        type: object
                        x-kubernetes-validations:
                        - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                          messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                          rule: >-
                            self.all(k,
                            k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                            254)
                        - message: "a key belongs to the operator: use another prefix"
                          messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                          rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                      labels:
                        additionalProperties:
                          maxLength: 63
                          type: string
                          x-kubernetes-validations:
                          - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                            rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                        description: Labels, which policies select clusters by.
                        maxProperties: 64
                        nullable: true
                        type: object
                        x-kubernetes-validations:
                        - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                          messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                          rule: >-
                            self.all(k,
                            k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                            254)
                      name:
                        description: The name of this cluster on the hub. It cannot be changed.
                        maxLength: 48
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                        x-kubernetes-validations:
                        - message: a cluster keeps its name; to rename it, create another Pennant resource
                          rule: self == oldSelf
                      provider:
                        description: The cloud provider.
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                        type: string
                      region:
                        description: The region.
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                        type: string
                      zones:
                        description: The zones that the cluster's nodes are in.
                        items:
                          maxLength: 63
                          minLength: 1
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                          type: string
                        maxItems: 64
                        type: array
                    required:
                    - name
                    type: object
                  hub:
                    description: How the agent reaches the hub.
                    properties:
                      bootstrap:
                        description: >-
                          Register with a bootstrap token. The agent gets a certificate of its own, and
                          renews it.
                        nullable: true
                        properties:
                          caCertHash:
                            description: >-
                              The hash of the hub's certificate authority, as `pennantctl token hash` prints
                              it.
                            maxLength: 71
                            pattern: ^sha256:[0-9a-f]{64}$
                            type: string
                          tokenSecretRef:
                            description: >-
                              A Secret with the token under the key `token`. It may be deleted once the
                              cluster is registered.
                            properties:
                              name:
                                description: The name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                          url:
                            description: Where the agent reaches the hub, such as https://hub.example.com.
                            maxLength: 300
                            pattern: ^https://([A-Za-z0-9][-A-Za-z0-9.]*|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?$
                            type: string
                        required:
                        - caCertHash
                        - tokenSecretRef
                        - url
                        type: object
                      kubeconfigSecretRef:
                        description: "A kubeconfig for the hub that you provide and renew, with its credentials inline: no exec, auth provider or file path."
                        nullable: true
                        properties:
                          key:
                            description: "The key that holds the kubeconfig. Default: kubeconfig."
                            type: string
                          name:
                            description: The name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                    type: object
                    x-kubernetes-validations:
                    - message: set either bootstrap or kubeconfigSecretRef
                      rule: has(self.bootstrap) != has(self.kubeconfigSecretRef)
                required:
                - cluster
                - hub
                type: object
              monitoring:
                description: >-
                  The PodMonitor and alert rules, which are added when the cluster serves those
                  kinds.
                nullable: true
                properties:
                  enabled:
                    description: "Set to false to add neither. Default: true."
                    type: boolean
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels for both objects, for a Prometheus that selects them by label.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                type: object
              scheduler:
                description: The scheduler, which turns templates and policies into Works.
                nullable: true
                properties:
                  affinity:
                    description: Affinity, as in a pod. By default a component's pods prefer different nodes.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  disruptionBudget:
                    description: >-
                      The PodDisruptionBudget. By default a component with several replicas may lose
                      one at a time.
                    nullable: true
                    properties:
                      enabled:
                        description: "Whether there is a budget. Default: when a bound is given or there are several replicas."
                        type: boolean
                      maxUnavailable:
                        description: How many pods, or what percentage, may be down.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        description: How many pods, or what percentage, must stay.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                    type: object
                    x-kubernetes-validations:
                    - message: set minAvailable or maxUnavailable, not both
                      rule: "!has(self.minAvailable) || !has(self.maxUnavailable)"
                  env:
                    description: >-
                      Environment variables of the component's container. They merge with those of
                      common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: >-
                      Flags, by name without the dashes. They replace the operator's flag of that
                      name, and an empty value gives a bare flag. Those of common reach only the agent,
                      scheduler and webhook.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not the name of a flag: leave out -- and ="
                      messageExpression: "'%s is not the name of a flag: leave out -- and ='.format([self.filter(k, !(k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')))[0]])"
                      rule: self.all(k, k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$'))
                  image:
                    description: >-
                      The image. From common, etcd and the Kubernetes components take only registry
                      and pullPolicy.
                    nullable: true
                    properties:
                      digest:
                        description: The digest, such as sha256:...
                        pattern: ^[a-z0-9]+:[a-f0-9]{32,}$
                        type: string
                      pullPolicy:
                        description: "When to pull. Default: IfNotPresent."
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        type: string
                      registry:
                        description: Replaces the registry of the image, such as registry.example.com/mirror.
                        pattern: ^[^\s@]*[^\s@/]$
                        type: string
                      repository:
                        description: The name of the image, without a tag.
                        pattern: ^([^\s@/]+/)*[^\s@/:]+$
                        type: string
                      tag:
                        description: The tag.
                        pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$
                        type: string
                    type: object
                  imagePullSecrets:
                    description: Secrets to pull images with, as in a pod. They add to those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  logLevel:
                    description: "How much the component logs. Default: info."
                    enum:
                    - error
                    - warn
                    - info
                    - debug
                    type: string
                  nodeSelector:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels that a node must have.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podSecurityContext:
                    description: >-
                      The security context of the pods, merged over defaults that pass the restricted
                      level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  podTemplate:
                    description: >-
                      A strategic merge patch for the pod template, applied last. The component's
                      container is named as in its app.kubernetes.io/component label.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The priority class of the pods.
                    type: string
                  replicas:
                    description: "How many pods. Default: 1, or what an autoscaler has set. etcd takes 1 or 3, and not from common."
                    format: int32
                    maximum: 100.0
                    minimum: 0.0
                    type: integer
                  resources:
                    description: >-
                      Requests and limits of the component's container. They replace the default
                      requests.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  securityContext:
                    description: >-
                      The security context of the component's container, merged over defaults that
                      pass the restricted level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  service:
                    description: >-
                      The Service of the API server, the webhook or etcd. That of etcd takes only
                      annotations.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations of the Service.
                        maxProperties: 64
                        nullable: true
                        type: object
                        x-kubernetes-validations:
                        - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                          messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                          rule: >-
                            self.all(k,
                            k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                            254)
                        - message: "a key belongs to the operator: use another prefix"
                          messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                          rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                      loadBalancerClass:
                        description: The load balancer implementation, for the type LoadBalancer.
                        type: string
                      loadBalancerSourceRanges:
                        description: The client networks that the load balancer admits, for the type LoadBalancer.
                        items:
                          type: string
                        type: array
                      nodePort:
                        description: A fixed node port, for the types NodePort and LoadBalancer.
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      type:
                        description: "How the Service is exposed. Default: ClusterIP."
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                    type: object
                  serviceAccountAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the component's ServiceAccount.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  sidecars:
                    description: More containers, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  strategy:
                    description: >-
                      The strategy of the Deployment. By default a new pod is ready before an old one
                      stops. Not for etcd.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  tolerations:
                    description: Tolerations, as in a pod. They replace those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: >-
                      Spread constraints, as in a pod. One without a labelSelector selects the
                      component's own pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumeMounts:
                    description: >-
                      More mounts in the component's container. They merge with those of common by
                      path.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumes:
                    description: More volumes, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
              suspend:
                description: >-
                  Stop changing anything, repairs and certificate renewals included. What runs
                  keeps running.
                type: boolean
              webhook:
                description: The admission webhook of the hub.
                nullable: true
                properties:
                  affinity:
                    description: Affinity, as in a pod. By default a component's pods prefer different nodes.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  disruptionBudget:
                    description: >-
                      The PodDisruptionBudget. By default a component with several replicas may lose
                      one at a time.
                    nullable: true
                    properties:
                      enabled:
                        description: "Whether there is a budget. Default: when a bound is given or there are several replicas."
                        type: boolean
                      maxUnavailable:
                        description: How many pods, or what percentage, may be down.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                      minAvailable:
                        description: How many pods, or what percentage, must stay.
                        maximum: 100.0
                        minimum: 0.0
                        pattern: ^(100|[0-9]{1,2})%$
                        x-kubernetes-int-or-string: true
                    type: object
                    x-kubernetes-validations:
                    - message: set minAvailable or maxUnavailable, not both
                      rule: "!has(self.minAvailable) || !has(self.maxUnavailable)"
                  env:
                    description: >-
                      Environment variables of the component's container. They merge with those of
                      common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  extraArgs:
                    additionalProperties:
                      type: string
                    description: >-
                      Flags, by name without the dashes. They replace the operator's flag of that
                      name, and an empty value gives a bare flag. Those of common reach only the agent,
                      scheduler and webhook.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not the name of a flag: leave out -- and ="
                      messageExpression: "'%s is not the name of a flag: leave out -- and ='.format([self.filter(k, !(k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')))[0]])"
                      rule: self.all(k, k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$'))
                  image:
                    description: >-
                      The image. From common, etcd and the Kubernetes components take only registry
                      and pullPolicy.
                    nullable: true
                    properties:
                      digest:
                        description: The digest, such as sha256:...
                        pattern: ^[a-z0-9]+:[a-f0-9]{32,}$
                        type: string
                      pullPolicy:
                        description: "When to pull. Default: IfNotPresent."
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        type: string
                      registry:
                        description: Replaces the registry of the image, such as registry.example.com/mirror.
                        pattern: ^[^\s@]*[^\s@/]$
                        type: string
                      repository:
                        description: The name of the image, without a tag.
                        pattern: ^([^\s@/]+/)*[^\s@/:]+$
                        type: string
                      tag:
                        description: The tag.
                        pattern: ^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$
                        type: string
                    type: object
                  imagePullSecrets:
                    description: Secrets to pull images with, as in a pod. They add to those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  labels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the Deployment or StatefulSet.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  logLevel:
                    description: "How much the component logs. Default: info."
                    enum:
                    - error
                    - warn
                    - info
                    - debug
                    type: string
                  nodeSelector:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels that a node must have.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                  podAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podLabels:
                    additionalProperties:
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end"
                        rule: self.matches('^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$')
                    description: Labels of the pods.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key is part of the selector, which never changes: use another key"
                      messageExpression: "'%s is part of the selector, which never changes: use another key'.format([self.filter(k, !(!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])))[0]])"
                      rule: >-
                        self.all(k, !(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance',
                        'app.kubernetes.io/component']))
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  podSecurityContext:
                    description: >-
                      The security context of the pods, merged over defaults that pass the restricted
                      level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  podTemplate:
                    description: >-
                      A strategic merge patch for the pod template, applied last. The component's
                      container is named as in its app.kubernetes.io/component label.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  priorityClassName:
                    description: The priority class of the pods.
                    type: string
                  replicas:
                    description: "How many pods. Default: 1, or what an autoscaler has set. etcd takes 1 or 3, and not from common."
                    format: int32
                    maximum: 100.0
                    minimum: 0.0
                    type: integer
                  resources:
                    description: >-
                      Requests and limits of the component's container. They replace the default
                      requests.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  securityContext:
                    description: >-
                      The security context of the component's container, merged over defaults that
                      pass the restricted level.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  service:
                    description: >-
                      The Service of the API server, the webhook or etcd. That of etcd takes only
                      annotations.
                    nullable: true
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations of the Service.
                        maxProperties: 64
                        nullable: true
                        type: object
                        x-kubernetes-validations:
                        - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                          messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                          rule: >-
                            self.all(k,
                            k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                            254)
                        - message: "a key belongs to the operator: use another prefix"
                          messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                          rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                      loadBalancerClass:
                        description: The load balancer implementation, for the type LoadBalancer.
                        type: string
                      loadBalancerSourceRanges:
                        description: The client networks that the load balancer admits, for the type LoadBalancer.
                        items:
                          type: string
                        type: array
                      nodePort:
                        description: A fixed node port, for the types NodePort and LoadBalancer.
                        format: int32
                        maximum: 65535.0
                        minimum: 1.0
                        type: integer
                      type:
                        description: "How the Service is exposed. Default: ClusterIP."
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                    type: object
                  serviceAccountAnnotations:
                    additionalProperties:
                      type: string
                    description: Annotations of the component's ServiceAccount.
                    maxProperties: 64
                    nullable: true
                    type: object
                    x-kubernetes-validations:
                    - message: "a key is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash"
                      messageExpression: "'%s is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash'.format([self.filter(k, !(k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') < 254))[0]])"
                      rule: >-
                        self.all(k,
                        k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && k.indexOf('/') <
                        254)
                    - message: "a key belongs to the operator: use another prefix"
                      messageExpression: "'%s belongs to the operator: use another prefix'.format([self.filter(k, !(!k.startsWith('operator.pennant.dev/')))[0]])"
                      rule: self.all(k, !k.startsWith('operator.pennant.dev/'))
                  sidecars:
                    description: More containers, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  strategy:
                    description: >-
                      The strategy of the Deployment. By default a new pod is ready before an old one
                      stops. Not for etcd.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  tolerations:
                    description: Tolerations, as in a pod. They replace those of common.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  topologySpreadConstraints:
                    description: >-
                      Spread constraints, as in a pod. One without a labelSelector selects the
                      component's own pods.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumeMounts:
                    description: >-
                      More mounts in the component's container. They merge with those of common by
                      path.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumes:
                    description: More volumes, as in a pod. They merge with those of common by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
            type: object
            x-kubernetes-validations:
            - fieldPath: .member
              message: set member or externalHub, not both
              rule: "!has(self.member) || !has(self.externalHub)"
            - fieldPath: .etcd.replicas
              message: etcd has 1 or 3 members
              rule: self.?etcd.?replicas.orValue(1) in [1, 3]
            - fieldPath: .etcd.strategy
              message: etcd rolls one member at a time; remove this
              rule: "!self.?etcd.?strategy.hasValue()"
            - fieldPath: .etcd.service
              message: the Service of etcd is headless and takes only annotations
              rule: "!self.?etcd.?service.?type.hasValue() && !self.?etcd.?service.?nodePort.hasValue() && !self.?etcd.?service.?loadBalancerClass.hasValue() && !self.?etcd.?service.?loadBalancerSourceRanges.hasValue()"
            - fieldPath: .etcd.replicas
              message: >-
                the number of members is fixed when etcd first starts; to change it, restore a
                snapshot into a new install
              rule: "(has(self.etcd) && has(self.etcd.replicas) ? self.etcd.replicas : 1) == (has(oldSelf.etcd) && has(oldSelf.etcd.replicas) ? oldSelf.etcd.replicas : 1)"
            - fieldPath: .etcd.storage
              message: >-
                a StatefulSet's claims cannot be changed; to grow a volume, edit its
                PersistentVolumeClaim
              rule: "(has(self.etcd) && has(self.etcd.storage) && has(self.etcd.storage.size) ? self.etcd.storage.size : '10Gi') == (has(oldSelf.etcd) && has(oldSelf.etcd.storage) && has(oldSelf.etcd.storage.size) ? oldSelf.etcd.storage.size : '10Gi') && (has(self.etcd) && has(self.etcd.storage) && has(self.etcd.storage.storageClassName) ? self.etcd.storage.storageClassName : '') == (has(oldSelf.etcd) && has(oldSelf.etcd.storage) && has(oldSelf.etcd.storage.storageClassName) ? oldSelf.etcd.storage.storageClassName : '')"
            - fieldPath: .certificates.authorities
              message: >-
                another authority would lock out every client; delete this resource and create
                it again to change one
              rule: "(has(self.certificates) && has(self.certificates.authorities) && has(self.certificates.authorities.hub) && has(self.certificates.authorities.hub.name) ? self.certificates.authorities.hub.name : '') == (has(oldSelf.certificates) && has(oldSelf.certificates.authorities) && has(oldSelf.certificates.authorities.hub) && has(oldSelf.certificates.authorities.hub.name) ? oldSelf.certificates.authorities.hub.name : '') && (has(self.certificates) && has(self.certificates.authorities) && has(self.certificates.authorities.etcd) && has(self.certificates.authorities.etcd.name) ? self.certificates.authorities.etcd.name : '') == (has(oldSelf.certificates) && has(oldSelf.certificates.authorities) && has(oldSelf.certificates.authorities.etcd) && has(oldSelf.certificates.authorities.etcd.name) ? oldSelf.certificates.authorities.etcd.name : '') && (has(self.certificates) && has(self.certificates.authorities) && has(self.certificates.authorities.frontProxy) && has(self.certificates.authorities.frontProxy.name) ? self.certificates.authorities.frontProxy.name : '') == (has(oldSelf.certificates) && has(oldSelf.certificates.authorities) && has(oldSelf.certificates.authorities.frontProxy) && has(oldSelf.certificates.authorities.frontProxy.name) ? oldSelf.certificates.authorities.frontProxy.name : '')"
            - fieldPath: .externalHub
              message: >-
                adding or removing this would replace the hub; delete this resource and create
                it again
              rule: has(self.externalHub) == has(oldSelf.externalHub)
            - fieldPath: .member
              message: >-
                adding or removing this would replace the hub; delete this resource and create
                it again
              rule: has(self.member) == has(oldSelf.member)
            - fieldPath: .etcd.external
              message: >-
                adding or removing this would replace the hub; delete this resource and create
                it again
              rule: >-
                (has(self.etcd) && has(self.etcd.external)) == (has(oldSelf.etcd) &&
                has(oldSelf.etcd.external))
            - fieldPath: .agent.service
              message: this component has no Service; remove this
              rule: "!self.?agent.?service.hasValue()"
            - fieldPath: .scheduler.service
              message: this component has no Service; remove this
              rule: "!self.?scheduler.?service.hasValue()"
            - fieldPath: .controllerManager.service
              message: this component has no Service; remove this
              rule: "!self.?controllerManager.?service.hasValue()"
            - fieldPath: .apiServer
              message: is not deployed with an externalHub; remove one of the two
              rule: "!has(self.externalHub) || !has(self.apiServer)"
            - fieldPath: .controllerManager
              message: is not deployed with an externalHub; remove one of the two
              rule: "!has(self.externalHub) || !has(self.controllerManager)"
            - fieldPath: .etcd
              message: is not deployed with an externalHub; remove one of the two
              rule: "!has(self.externalHub) || !has(self.etcd)"
            - fieldPath: .scheduler
              message: a member runs only the agent; remove this or member
              rule: "!has(self.member) || !has(self.scheduler)"
            - fieldPath: .webhook
              message: a member runs only the agent; remove this or member
              rule: "!has(self.member) || !has(self.webhook)"
            - fieldPath: .apiServer
              message: a member runs only the agent; remove this or member
              rule: "!has(self.member) || !has(self.apiServer)"
            - fieldPath: .controllerManager
              message: a member runs only the agent; remove this or member
              rule: "!has(self.member) || !has(self.controllerManager)"
            - fieldPath: .etcd
              message: a member runs only the agent; remove this or member
              rule: "!has(self.member) || !has(self.etcd)"
            - fieldPath: .certificates
              message: a member runs only the agent; remove this or member
              rule: "!has(self.member) || !has(self.certificates)"
          status:
            default:
              observedGeneration: -1
            description: What the operator last saw.
            properties:
              adminKubeconfigSecretRef:
                description: The administrator's kubeconfig for a managed hub.
                nullable: true
                properties:
                  key:
                    description: "The key that holds the kubeconfig. Default: kubeconfig."
                    type: string
                  name:
                    description: The name of the Secret.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              certificates:
                description: The certificates in use, with their authorities.
                items:
                  properties:
                    name:
                      description: What the certificate is for.
                      type: string
                    notAfter:
                      description: When it expires.
                      format: date-time
                      type: string
                    renewAt:
                      description: When the operator replaces it. Absent for one that the operator does not renew.
                      format: date-time
                      type: string
                  required:
                  - name
                  - notAfter
                  type: object
                type: array
              components:
                description: The state of each deployed component.
                items:
                  properties:
                    message:
                      description: Why the component is not ready.
                      type: string
                    name:
                      description: The component, as in its app.kubernetes.io/component label.
                      type: string
                    ready:
                      description: Whether every wanted pod is up to date and ready.
                      type: boolean
                    readyReplicas:
                      description: How many pods are ready.
                      format: int64
                      type: integer
                    replicas:
                      description: How many pods are wanted.
                      format: int64
                      type: integer
                  required:
                  - name
                  - ready
                  - readyReplicas
                  - replicas
                  type: object
                type: array
              conditions:
                description: >-
                  Ready is true when the spec is applied, every component has rolled out and the
                  hub admits policies.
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
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              endpoint:
                description: The URL of the hub.
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        title: Pennant
        type: object
        x-kubernetes-validations:
        - message: "metadata.name starts the names of Services: use up to 40 lower-case letters, digits and dashes, a letter first"
          rule: self.metadata.name.matches('^[a-z][-a-z0-9]{0,39}$')
    served: true
    storage: true
    subresources:
      status: {}
