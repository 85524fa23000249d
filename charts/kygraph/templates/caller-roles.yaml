{{- if .Values.rbac.create }}
{{- range $role := list "viewer" "operator" }}
---
# For you to bind. Hashes and expiries follow a caller's rights to the objects themselves.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "kygraph.name" $ }}:{{ $role }}
  labels: {{- include "kygraph.labels" $ | nindent 4 }}
rules:
  - apiGroups: [kyverno.io]
    resources: [clusterpolicies, policies, globalcontextentries, updaterequests]
    verbs: [list, watch]
  - apiGroups: [policies.kyverno.io]
    resources: ["*"]
    verbs: [list, watch]
  {{- if eq $role "operator" }}
  - apiGroups: [kyverno.io]
    resources: [updaterequests]
    verbs: [patch, delete]
  - apiGroups: [kyverno.io]
    resources: [updaterequests/status]
    verbs: [patch]
  - apiGroups: [kygraph.dev]
    resources: [controlloops]
    verbs: [stop, requeue]
  - apiGroups: [kygraph.dev]
    resources: [contextdata]
    verbs: [get]
  {{- end }}
{{- end }}
{{- end }}
