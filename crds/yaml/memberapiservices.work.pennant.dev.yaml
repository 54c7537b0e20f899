# Generated from crds/src by `cargo run -p pennant-crds --example generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: memberapiservices.work.pennant.dev
spec:
  group: work.pennant.dev
  names:
    kind: MemberAPIService
    plural: memberapiservices
    singular: memberapiservice
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.service.name
      name: Service
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Does nothing on the hub. Members get it as the APIService of the same name.
        properties:
          spec:
            description: The spec that the members' APIService gets.
            properties:
              caBundle:
                description: The authorities that the member trusts for the Service, as PEM in base64.
                type: string
              group:
                description: The API group to serve.
                type: string
              groupPriorityMinimum:
                description: "The group's rank in discovery: higher comes first."
                format: int32
                type: integer
              insecureSkipTLSVerify:
                description: The member takes any certificate from the Service.
                type: boolean
              service:
                description: Where the member forwards requests to.
                properties:
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace.
                    type: string
                  port:
                    description: Its port; 443 if left out.
                    format: int32
                    type: integer
                required:
                - name
                - namespace
                type: object
              version:
                description: The version to serve.
                type: string
              versionPriority:
                description: "The version's rank within its group: higher comes first."
                format: int32
                type: integer
            required:
            - groupPriorityMinimum
            - versionPriority
            type: object
        required:
        - spec
        title: MemberAPIService
        type: object
    served: true
    storage: true
