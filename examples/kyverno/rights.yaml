# Kyverno accepts a policy only if it may do what the policy asks. `mark-storefront` changes a Deployment.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: demo:change-deployments
  labels: { rbac.kyverno.io/aggregate-to-background-controller: 'true' }
rules:
  - { apiGroups: [apps], resources: [deployments], verbs: [get, update, patch] }
---
# For TTL labels and deleting policies. Without a right to ConfigMaps, the expired `last-release` stays.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: demo:delete-pods
  labels: { rbac.kyverno.io/aggregate-to-cleanup-controller: 'true' }
rules:
  - { apiGroups: [''], resources: [pods], verbs: [get, list, watch, delete] }
