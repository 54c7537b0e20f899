# Generated from crds/src by `cargo run -p pennant-crds --example generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloadrebalancers.apps.karmada.io
spec:
  group: apps.karmada.io
  names:
    kind: WorkloadRebalancer
    plural: workloadrebalancers
    singular: workloadrebalancer
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.finishTime
      name: Finished
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Has workloads placed afresh, once, from their first affinity term.
        properties:
          spec:
            description: The workloads to place afresh.
            properties:
              ttlSecondsAfterFinished:
                description: Delete this object so many seconds after it has finished. Without it, it stays.
                format: int32
                minimum: 0.0
                type: integer
              workloads:
                description: The templates. One that is added later is placed afresh then.
                items:
                  description: A template on the hub.
                  properties:
                    apiVersion:
                      description: Its group and version.
                      type: string
                    kind:
                      description: Its kind.
                      type: string
                    name:
                      description: Its name.
                      type: string
                    namespace:
                      description: Absent for a cluster-scoped one.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                maxItems: 5000
                minItems: 1
                type: array
            required:
            - workloads
            type: object
          status:
            description: What has been asked of the scheduler.
            properties:
              finishTime:
                description: When the last workload got its result.
                format: date-time
                type: string
              observedGeneration:
                description: The generation that this status is about.
                format: int64
                type: integer
              observedWorkloads:
                description: One entry for each workload, sorted.
                items:
                  description: One workload's result.
                  properties:
                    reason:
                      description: "Why it failed: ReferencedBindingNotFound."
                      type: string
                    result:
                      description: Successful once a new placement is asked for. The binding says what came of it.
                      enum:
                      - Successful
                      - Failed
                      type: string
                    workload:
                      description: The workload.
                      properties:
                        apiVersion:
                          description: Its group and version.
                          type: string
                        kind:
                          description: Its kind.
                          type: string
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Absent for a cluster-scoped one.
                          type: string
                      required:
                      - apiVersion
                      - kind
                      - name
                      type: object
                  required:
                  - workload
                  type: object
                type: array
            type: object
        required:
        - spec
        title: WorkloadRebalancer
        type: object
    served: true
    storage: true
    subresources:
      status: {}
