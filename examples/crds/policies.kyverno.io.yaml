# Stand-ins for Kyverno's CRDs: the same names, scopes and versions, without a schema, so nothing is validated
# or defaulted. `kygraph demo --crds DIR` loads the real ones instead.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: validatingpolicies.policies.kyverno.io
spec:
  group: policies.kyverno.io
  scope: Cluster
  names: { kind: ValidatingPolicy, plural: validatingpolicies, shortNames: [vpol] }
  versions:
    - name: v1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1alpha1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: namespacedvalidatingpolicies.policies.kyverno.io
spec:
  group: policies.kyverno.io
  scope: Namespaced
  names: { kind: NamespacedValidatingPolicy, plural: namespacedvalidatingpolicies, shortNames: [nvpol] }
  versions:
    - name: v1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mutatingpolicies.policies.kyverno.io
spec:
  group: policies.kyverno.io
  scope: Cluster
  names: { kind: MutatingPolicy, plural: mutatingpolicies, shortNames: [mpol] }
  versions:
    - name: v1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1alpha1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: namespacedmutatingpolicies.policies.kyverno.io
spec:
  group: policies.kyverno.io
  scope: Namespaced
  names: { kind: NamespacedMutatingPolicy, plural: namespacedmutatingpolicies, shortNames: [nmpol] }
  versions:
    - name: v1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: generatingpolicies.policies.kyverno.io
spec:
  group: policies.kyverno.io
  scope: Cluster
  names: { kind: GeneratingPolicy, plural: generatingpolicies, shortNames: [gpol] }
  versions:
    - name: v1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1alpha1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: namespacedgeneratingpolicies.policies.kyverno.io
spec:
  group: policies.kyverno.io
  scope: Namespaced
  names: { kind: NamespacedGeneratingPolicy, plural: namespacedgeneratingpolicies, shortNames: [ngpol] }
  versions:
    - name: v1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: deletingpolicies.policies.kyverno.io
spec:
  group: policies.kyverno.io
  scope: Cluster
  names: { kind: DeletingPolicy, plural: deletingpolicies, shortNames: [dpol] }
  versions:
    - name: v1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1alpha1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: namespaceddeletingpolicies.policies.kyverno.io
spec:
  group: policies.kyverno.io
  scope: Namespaced
  names: { kind: NamespacedDeletingPolicy, plural: namespaceddeletingpolicies, shortNames: [ndpol] }
  versions:
    - name: v1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: imagevalidatingpolicies.policies.kyverno.io
spec:
  group: policies.kyverno.io
  scope: Cluster
  names: { kind: ImageValidatingPolicy, plural: imagevalidatingpolicies, shortNames: [ivpol] }
  versions:
    - name: v1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1alpha1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: namespacedimagevalidatingpolicies.policies.kyverno.io
spec:
  group: policies.kyverno.io
  scope: Namespaced
  names: { kind: NamespacedImageValidatingPolicy, plural: namespacedimagevalidatingpolicies, shortNames: [nivpol] }
  versions:
    - name: v1
      served: true
      storage: false
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policyexceptions.policies.kyverno.io
spec:
  group: policies.kyverno.io
  scope: Namespaced
  names: { kind: PolicyException, plural: policyexceptions }
  versions:
    - name: v1
      served: true
      storage: false
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1beta1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
