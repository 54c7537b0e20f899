# Generated from crds/src by `cargo run -p pennant-crds --example generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: works.work.karmada.io
spec:
  group: work.karmada.io
  names:
    categories:
    - karmada-io
    kind: Work
    plural: works
    shortNames:
    - wk
    singular: work
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.workload.manifests[*].kind
      name: Workload-Kind
      type: string
    - jsonPath: .status.conditions[?(@.type=="Applied")].status
      name: Applied
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.withdrawal
      name: Withdrawal
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Drifted")].message
      name: Drift
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.status=="False")].message
      name: Why
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A finished manifest for one member. It can hold a Secret, so guard it like one.
        properties:
          spec:
            description: What one member is to hold.
            properties:
              dependsOn:
                description: >-
                  Objects in the same namespace that reach the member before these, and leave
                  after them.
                items:
                  description: An object that a workload refers to.
                  properties:
                    apiVersion:
                      description: Its API group and version.
                      type: string
                    kind:
                      description: Its kind.
                      type: string
                    name:
                      description: Its name.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                type: array
              driftPolicy:
                description: Whether an edit made in a member is undone, or only reported.
                enum:
                - Repair
                - Report
                type: string
              preserveResourcesOnDeletion:
                description: A withdrawal leaves the objects in the member, no longer managed.
                type: boolean
              retainFields:
                description: The fields that a member owns once it has its copy.
                items:
                  type: string
                type: array
              suspendDispatching:
                description: >-
                  Nothing is written to the member, unless the template is deleted. Status still
                  flows.
                type: boolean
              withdrawal:
                description: >-
                  The order to take the objects out of the member, after which the agent deletes
                  this Work. Deleting a Work without it touches nothing in the member.
                enum:
                - Rescheduled
                - TemplateDeleted
                - Released
                type: string
              workload:
                default:
                  manifests: []
                description: The objects to apply.
                properties:
                  manifests:
                    default: []
                    description: Whole Kubernetes objects. The scheduler writes one to a Work.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
            type: object
          status:
            description: The agent's report.
            properties:
              conditions:
                description: "`Applied` and `Dispatching`; `Drifted` while the member differs, and `Withdrawn` while a withdrawal waits."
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
              dependsOn:
                description: The dependencies of the manifests that were last applied.
                items:
                  description: An object that a workload refers to.
                  properties:
                    apiVersion:
                      description: Its API group and version.
                      type: string
                    kind:
                      description: Its kind.
                      type: string
                    name:
                      description: Its name.
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                type: array
              manifestStatuses:
                description: >-
                  One entry for each manifest that the member holds, or whose deletion there is
                  reported.
                items:
                  description: The state of one object in the member.
                  properties:
                    drift:
                      description: "Up to 20 fields that were changed in the member: those that still differ, then the latest that no longer do."
                      items:
                        description: A field that was changed in a member. Its values are never recorded.
                        properties:
                          change:
                            description: What was done to it.
                            enum:
                            - Added
                            - Changed
                            - Removed
                            type: string
                          endedAt:
                            description: When it was repaired or resolved.
                            format: date-time
                            type: string
                          manager:
                            description: The field manager that did it. Kubernetes records none for a removal.
                            type: string
                          path:
                            description: The field, written as in `retainFields`. A deletion of the whole object is `.`.
                            type: string
                          repairs:
                            description: How many times in a row Pennant has written over this manager's change.
                            format: int32
                            type: integer
                          state:
                            description: "`Reported`: it stays, under `driftPolicy: Report`. `Contested`: it stays, since every repair was undone. `Repaired`: Pennant wrote over it. `Resolved`: it was put back in the member, or is now retained."
                            enum:
                            - Reported
                            - Contested
                            - Repaired
                            - Resolved
                            type: string
                          time:
                            description: When, by the member's record, or else when the agent saw it.
                            format: date-time
                            type: string
                        required:
                        - change
                        - path
                        - state
                        - time
                        type: object
                      type: array
                    health:
                      default: Unknown
                      description: Whether it does its job.
                      enum:
                      - Healthy
                      - Unhealthy
                      - Unknown
                      type: string
                    identifier:
                      description: The object.
                      properties:
                        group:
                          description: Its API group. Absent for the core group.
                          type: string
                        kind:
                          description: Its kind.
                          type: string
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace. Absent for a cluster-scoped object.
                          type: string
                        ordinal:
                          description: Its position in `spec.workload.manifests`.
                          format: int32
                          type: integer
                        resource:
                          description: The kind's name in URLs.
                          type: string
                        version:
                          description: Its API version.
                          type: string
                      required:
                      - kind
                      - name
                      - ordinal
                      - resource
                      - version
                      type: object
                    receipt:
                      description: The agent's last write, by which it tells drift after a restart.
                      properties:
                        retention:
                          description: >-
                            A hash of the rules that said which fields are the member's. Absent when only
                            built-in ones did.
                          type: string
                        sent:
                          description: A hash of the manifest.
                          type: string
                        stored:
                          description: A hash of the managed part of the member's reply.
                          type: string
                        uid:
                          description: The object's UID in the member.
                          type: string
                      required:
                      - sent
                      - stored
                      - uid
                      type: object
                    status:
                      description: The part of its status that matters on the hub.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - identifier
                  type: object
                type: array
            type: object
        required:
        - spec
        title: Work
        type: object
    served: true
    storage: true
    subresources:
      status: {}
