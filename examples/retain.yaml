# Each member chooses its own maxSurge for every Deployment. All other fields follow the hub.
apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata:
  name: max-surge
spec:
  target: {apiVersion: apps/v1, kind: Deployment}
  customizations:
    retention:
      luaScript: |
        function Retain(desired, observed)
          local wanted, present = desired.spec.strategy.rollingUpdate, observed.spec.strategy.rollingUpdate
          if wanted and present then
            wanted.maxSurge = present.maxSurge
          end
          return desired
        end
