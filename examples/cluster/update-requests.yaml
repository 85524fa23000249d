# It has failed three times.
apiVersion: kyverno.io/v2
kind: UpdateRequest
metadata:
  name: ur-quota
  namespace: kyverno
spec:
  requestType: generate
  policy: add-default-quota
  rule: ''
  resource: {}
  deleteDownstream: false
  context: {}
  ruleContext:
    - { rule: quota, deleteDownstream: false, trigger: { apiVersion: v1, kind: Namespace, name: shop } }
    - { rule: quota, deleteDownstream: false, trigger: { apiVersion: v1, kind: Namespace, name: previews } }
status:
  state: Pending
  retryCount: 3
  message: >-
    resourcequotas is forbidden: User "system:serviceaccount:kyverno:kyverno-background-controller"
    cannot create resource "resourcequotas" in API group "" in the namespace "shop"
---
# It never got a status, so nothing would process it.
apiVersion: kyverno.io/v2
kind: UpdateRequest
metadata:
  name: ur-storefront
  namespace: kyverno
spec:
  requestType: mutate
  policy: shop/mark-storefront
  rule: note-config-change
  resource: { apiVersion: v1, kind: ConfigMap, namespace: shop, name: storefront-settings }
  deleteDownstream: false
  context: {}
---
apiVersion: kyverno.io/v2
kind: UpdateRequest
metadata:
  name: ur-welcome
  namespace: kyverno
spec:
  requestType: cel-generate
  policy: add-welcome-note
  rule: ''
  resource: {}
  deleteDownstream: false
  context: {}
  ruleContext:
    - { rule: '', deleteDownstream: false, trigger: { apiVersion: v1, kind: Namespace, name: previews } }
status:
  state: Pending
