# Broader than its name: it selects every ConfigMap in a preview namespace. The sandbox never runs it.
apiVersion: policies.kyverno.io/v1
kind: DeletingPolicy
metadata:
  name: clear-load-tests
spec:
  schedule: 0 3 * * *
  matchConstraints:
    namespaceSelector: { matchLabels: { stage: preview } }
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], resources: [configmaps] }
