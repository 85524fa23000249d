# Audits everywhere, and enforces in production. Autogen carries it over to Pod controllers.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: require-team-label
spec:
  rules:
    - name: team-label
      match:
        any:
          - resources: { kinds: [Pod] }
      validate:
        failureAction: Audit
        failureActionOverrides:
          - action: Enforce
            namespaceSelector: { matchLabels: { stage: production } }
        message: Say which team runs this.
        pattern:
          metadata: { labels: { team: '?*' } }
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: add-default-quota
spec:
  rules:
    - name: quota
      match:
        any:
          - resources: { kinds: [Namespace] }
      generate:
        apiVersion: v1
        kind: ResourceQuota
        name: default
        namespace: '{{ request.object.metadata.name }}'
        data:
          spec: { hard: { pods: '50' } }
---
apiVersion: kyverno.io/v1
kind: Policy
metadata:
  name: mark-storefront
  namespace: shop
spec:
  rules:
    - name: note-config-change
      match:
        any:
          - resources: { kinds: [ConfigMap], names: [storefront-settings] }
      mutate:
        targets:
          - { apiVersion: apps/v1, kind: Deployment, name: storefront, namespace: shop }
        patchStrategicMerge:
          metadata: { annotations: { shop.example/settings: changed } }
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: keep-configmaps-small
spec:
  validationActions: [Audit]
  matchConstraints:
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps] }
  validations:
    - expression: '!has(object.data) || size(object.data) <= 50'
      message: Split a ConfigMap that has more than 50 keys.
---
apiVersion: policies.kyverno.io/v1
kind: GeneratingPolicy
metadata:
  name: add-welcome-note
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [namespaces] }
  generate:
    - expression: >-
        generator.apply(object.metadata.name,
        [dyn({"apiVersion": dyn("v1"), "kind": dyn("ConfigMap"), "metadata": dyn({"name": "welcome"})})])
