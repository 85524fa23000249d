apiVersion: kyverno.io/v2
kind: GlobalContextEntry
metadata:
  name: shop-deployments
spec:
  kubernetesResource: { group: apps, version: v1, resource: deployments, namespace: shop }
  projections:
    - { name: images, jmesPath: '[].spec.template.spec.containers[].image' }
---
apiVersion: kyverno.io/v2
kind: GlobalContextEntry
metadata:
  name: namespaces
spec:
  apiCall: { urlPath: /api/v1/namespaces, refreshInterval: 10s }
  projections:
    - { name: names, jmesPath: 'items[].metadata.name' }
