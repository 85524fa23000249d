{{- $route := .Values.httpRoute | default dict }}
{{- if $route.enabled }}
{{- if not $route.parentRefs }}
{{- fail "httpRoute needs parentRefs: a Gateway, with the sectionName of its HTTPS listener" }}
{{- end }}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {{- include "kygraph.metadata" . | nindent 2 }}
  annotations: {{ toJson ($route.annotations | default dict) }}
spec:
  parentRefs: {{ toJson $route.parentRefs }}
  hostnames: [{{ required "httpRoute needs a host" $route.host | quote }}]
  rules:
    - backendRefs:
        - { name: {{ include "kygraph.name" . }}, port: {{ .Values.service.port }} }
      # A subscription has no end.
      timeouts: { request: 0s }
{{- end }}
