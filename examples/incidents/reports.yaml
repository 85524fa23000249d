# The Pod has its team label now, and the report still says that it has none.
apiVersion: wgpolicyk8s.io/v1alpha2
kind: PolicyReport
metadata:
  name: checkout
  namespace: shop
scope: { apiVersion: v1, kind: Pod, namespace: shop, name: checkout }
results:
  - policy: require-team-label
    rule: team-label
    result: fail
    message: Say which team runs this.
    timestamp: { seconds: 1735689600, nanos: 0 }
---
# There is no such Deployment.
apiVersion: openreports.io/v1alpha1
kind: Report
metadata:
  name: old-storefront
  namespace: shop
scope: { apiVersion: apps/v1, kind: Deployment, namespace: shop, name: old-storefront }
results:
  - policy: require-team-label
    rule: autogen-team-label
    result: pass
    timestamp: { seconds: 1735689600, nanos: 0 }
---
# It was made for another version of the Deployment.
apiVersion: reports.kyverno.io/v1
kind: EphemeralReport
metadata:
  name: storefront-scan
  namespace: shop
  labels:
    audit.kyverno.io/resource.group: apps
    audit.kyverno.io/resource.version: v1
    audit.kyverno.io/resource.kind: Deployment
    audit.kyverno.io/resource.hash: 0123456789abcdef0123456789abcdef
  annotations: { audit.kyverno.io/resource.name: storefront }
spec:
  owner: { apiVersion: '', kind: '', name: '', uid: '' }
