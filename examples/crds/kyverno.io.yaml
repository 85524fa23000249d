# Stand-ins for Kyverno's CRDs: the same names, scopes and versions, without a schema, so nothing is validated
# or defaulted. `kygraph demo --crds DIR` loads the real ones instead.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterpolicies.kyverno.io
spec:
  group: kyverno.io
  scope: Cluster
  names: { kind: ClusterPolicy, plural: clusterpolicies, shortNames: [cpol] }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v2beta1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policies.kyverno.io
spec:
  group: kyverno.io
  scope: Namespaced
  names: { kind: Policy, plural: policies, shortNames: [pol] }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v2beta1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: globalcontextentries.kyverno.io
spec:
  group: kyverno.io
  scope: Cluster
  names: { kind: GlobalContextEntry, plural: globalcontextentries, shortNames: [gctxentry] }
  versions:
    - name: v2
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v2beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v2alpha1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: updaterequests.kyverno.io
spec:
  group: kyverno.io
  scope: Namespaced
  names: { kind: UpdateRequest, plural: updaterequests, shortNames: [ur] }
  versions:
    - name: v2
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policyexceptions.kyverno.io
spec:
  group: kyverno.io
  scope: Namespaced
  names: { kind: PolicyException, plural: policyexceptions, shortNames: [polex] }
  versions:
    - name: v2
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v2beta1
      served: true
      storage: false
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustercleanuppolicies.kyverno.io
spec:
  group: kyverno.io
  scope: Cluster
  names: { kind: ClusterCleanupPolicy, plural: clustercleanuppolicies, shortNames: [ccleanpol] }
  versions:
    - name: v2
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v2beta1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cleanuppolicies.kyverno.io
spec:
  group: kyverno.io
  scope: Namespaced
  names: { kind: CleanupPolicy, plural: cleanuppolicies, shortNames: [cleanpol] }
  versions:
    - name: v2
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v2beta1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
