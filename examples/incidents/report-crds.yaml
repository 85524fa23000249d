# Stand-ins for the report CRDs: the same names, scopes and versions, without a schema.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policyreports.wgpolicyk8s.io
spec:
  group: wgpolicyk8s.io
  scope: Namespaced
  names: { kind: PolicyReport, plural: policyreports, shortNames: [polr] }
  versions:
    - name: v1alpha2
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterpolicyreports.wgpolicyk8s.io
spec:
  group: wgpolicyk8s.io
  scope: Cluster
  names: { kind: ClusterPolicyReport, plural: clusterpolicyreports, shortNames: [cpolr] }
  versions:
    - name: v1alpha2
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: reports.openreports.io
spec:
  group: openreports.io
  scope: Namespaced
  names: { kind: Report, plural: reports, shortNames: [reps] }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterreports.openreports.io
spec:
  group: openreports.io
  scope: Cluster
  names: { kind: ClusterReport, plural: clusterreports, shortNames: [creps] }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ephemeralreports.reports.kyverno.io
spec:
  group: reports.kyverno.io
  scope: Namespaced
  names: { kind: EphemeralReport, plural: ephemeralreports, shortNames: [ephr] }
  versions:
    - name: v1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterephemeralreports.reports.kyverno.io
spec:
  group: reports.kyverno.io
  scope: Cluster
  names: { kind: ClusterEphemeralReport, plural: clusterephemeralreports, shortNames: [cephr] }
  versions:
    - name: v1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
