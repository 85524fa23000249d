apiVersion: v1
kind: Pod
metadata:
  name: debug-shell
  namespace: previews
  labels: { cleanup.kyverno.io/ttl: 2h }
spec:
  containers:
    - { name: shell, image: 'registry.example/toolbox:1' }
---
# Overdue: the sandbox runs nothing that would delete it.
apiVersion: v1
kind: ConfigMap
metadata:
  name: last-release
  namespace: previews
  labels: { cleanup.kyverno.io/ttl: '2024-01-31' }
---
# Ambiguous: Kyverno reads this as five days.
apiVersion: v1
kind: ConfigMap
metadata:
  name: load-test
  namespace: previews
  labels: { cleanup.kyverno.io/ttl: 1.5d }
---
# Invalid: there is no unit for months.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: contractor
  namespace: previews
  labels: { cleanup.kyverno.io/ttl: 1mo }
