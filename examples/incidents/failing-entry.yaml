# The path should end in `services`.
apiVersion: kyverno.io/v2
kind: GlobalContextEntry
metadata:
  name: shop-services
spec:
  apiCall: { urlPath: /api/v1/namespaces/shop/service, refreshInterval: 30s }
