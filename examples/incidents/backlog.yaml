# The demo files the requests themselves. A low threshold keeps their number small.
apiVersion: v1
kind: ConfigMap
metadata:
  name: kyverno
  namespace: kyverno
data:
  updateRequestThreshold: '150'
---
# Its source does not exist.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: copy-ca-bundle
spec:
  rules:
    - name: ca-bundle
      match:
        any:
          - resources: { kinds: [Namespace] }
      generate:
        apiVersion: v1
        kind: ConfigMap
        name: ca-bundle
        namespace: '{{ request.object.metadata.name }}'
        clone: { namespace: default, name: ca-bundle }
