apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: { stage: production }
---
apiVersion: v1
kind: Namespace
metadata:
  name: previews
  labels: { stage: preview }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: storefront
  namespace: shop
  labels: { team: web }
spec:
  selector: { matchLabels: { app: storefront } }
  template:
    metadata:
      labels: { app: storefront, team: web }
    spec:
      containers:
        - { name: web, image: 'registry.example/storefront:4.2' }
---
apiVersion: v1
kind: Pod
metadata:
  name: checkout
  namespace: shop
  labels: { team: payments }
spec:
  containers:
    - { name: api, image: 'registry.example/checkout:1.9' }
---
# The demo changes this every two seconds.
apiVersion: v1
kind: ConfigMap
metadata:
  name: heartbeat
  namespace: shop
data:
  beat: '0'
