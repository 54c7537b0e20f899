# Generated from crds/src by `cargo run -p pennant-crds --example generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourceinterpreterwebhookconfigurations.config.karmada.io
spec:
  group: config.karmada.io
  names:
    categories:
    - karmada-io
    kind: ResourceInterpreterWebhookConfiguration
    plural: resourceinterpreterwebhookconfigurations
    singular: resourceinterpreterwebhookconfiguration
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: HTTPS servers that say what kinds mean, wherever no script does.
        properties:
          webhooks:
            description: >-
              Of all webhooks that match, only the first by `<configuration>/<name>` is
              called.
            items:
              description: One server, and the questions that it answers.
              properties:
                clientConfig:
                  description: How the scheduler and every agent reach it.
                  properties:
                    caBundle:
                      description: >-
                        The PEM certificates that its own is checked against. The default is the public
                        authorities.
                      format: byte
                      type: string
                    service:
                      description: >-
                        A Service, which each caller reaches as `<name>.<namespace>.svc` in the cluster
                        where it runs.
                      properties:
                        name:
                          description: Its name.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        namespace:
                          description: Its namespace.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        path:
                          description: The path of requests.
                          maxLength: 2000
                          pattern: ^(/[^?#\s]*)?$
                          type: string
                        port:
                          description: Its port. The default is 443.
                          format: int32
                          maximum: 65535.0
                          minimum: 1.0
                          type: integer
                      required:
                      - name
                      - namespace
                      type: object
                    url:
                      description: An https URL with no user, query or fragment.
                      maxLength: 2000
                      pattern: ^https://[^/?#@\s]+(/[^?#\s]*)?$
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: needs exactly one of url and service
                    rule: has(self.url) != has(self.service)
                interpreterContextVersions:
                  description: The versions of ResourceInterpreterContext that it reads.
                  items:
                    maxLength: 63
                    type: string
                  maxItems: 20
                  type: array
                  x-kubernetes-validations:
                  - message: must include v1alpha1, the only version that is sent
                    rule: "'v1alpha1' in self"
                name:
                  description: A domain of at least three parts, such as workloads.example.com.
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?){2,}$
                  type: string
                rules:
                  description: It is called if any of these matches.
                  items:
                    description: Operations on kinds. In each list, `*` matches everything.
                    properties:
                      apiGroups:
                        description: The API groups. The core group is "".
                        items:
                          type: string
                        minItems: 1
                        type: array
                      apiVersions:
                        description: The versions, without their group.
                        items:
                          type: string
                        minItems: 1
                        type: array
                      kinds:
                        description: The kinds.
                        items:
                          type: string
                        minItems: 1
                        type: array
                      operations:
                        description: The operations.
                        items:
                          enum:
                          - Retain
                          - InterpretReplica
                          - InterpretComponent
                          - ReviseReplica
                          - InterpretStatus
                          - AggregateStatus
                          - InterpretHealth
                          - InterpretDependency
                          - "*"
                          type: string
                        minItems: 1
                        type: array
                    required:
                    - apiGroups
                    - apiVersions
                    - kinds
                    - operations
                    type: object
                  maxItems: 1000
                  type: array
                timeoutSeconds:
                  description: How long a call may take. The default is 10.
                  format: int32
                  maximum: 30.0
                  minimum: 1.0
                  type: integer
              required:
              - clientConfig
              - interpreterContextVersions
              - name
              type: object
            maxItems: 100
            type: array
            x-kubernetes-list-map-keys:
            - name
            x-kubernetes-list-type: map
        required:
        - webhooks
        title: WebhookConfigurationKind
        type: object
    served: true
    storage: true
