# Generated from crds/src by `cargo run -p pennant-crds --example generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: remedies.remedy.karmada.io
spec:
  group: remedy.karmada.io
  names:
    categories:
    - karmada-io
    kind: Remedy
    plural: remedies
    singular: remedy
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          Lists actions in a Cluster's status.remedyActions, for other controllers to
          carry out.
        properties:
          spec:
            description: Which clusters need which actions, and when.
            properties:
              actions:
                description: The names of the actions, such as TrafficControl.
                items:
                  maxLength: 63
                  minLength: 1
                  type: string
                maxItems: 32
                type: array
              clusterAffinity:
                description: The clusters that it applies to. Without it, all of them.
                properties:
                  clusterNames:
                    description: Their names. An empty list names none.
                    items:
                      type: string
                    maxItems: 5000
                    type: array
                type: object
              decisionMatches:
                description: The actions are listed while any of these holds. Without any, always.
                items:
                  description: One reason to act.
                  properties:
                    clusterConditionMatch:
                      description: >-
                        A test on one of the Cluster's conditions, which fails if it lacks that
                        condition. Without one, it holds.
                      properties:
                        conditionStatus:
                          description: "The status to compare with. Quote it in YAML: \"True\", \"False\" or \"Unknown\"."
                          type: string
                        conditionType:
                          description: The condition's type, such as ServiceDomainNameResolutionReady.
                          type: string
                        operator:
                          description: Whether its status must be conditionStatus, or must not.
                          enum:
                          - Equal
                          - NotEqual
                          type: string
                      required:
                      - conditionStatus
                      - conditionType
                      - operator
                      type: object
                  type: object
                maxItems: 64
                type: array
            type: object
        required:
        - spec
        title: Remedy
        type: object
    served: true
    storage: true
