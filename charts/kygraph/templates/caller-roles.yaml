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
    resources: [clusterpolicies, policies, policyexceptions, clustercleanuppolicies, cleanuppolicies]
    verbs: [list, watch]
  - apiGroups: [policies.kyverno.io]
    resources: ["*"]
    verbs: [list, watch]
  # Only kygraph's views of these. A request can embed a Secret, and an entry can hold a service's credentials.
  - apiGroups: [kygraph.dev]
    resources: [globalcontextentries, updaterequests]
    verbs: [list, watch]
  {{- if eq $role "operator" }}
  # The API server answers a patch or a delete with the whole request, even in a dry run, so kygraph sends them.
  - apiGroups: [kygraph.dev]
    resources: [updaterequests]
    verbs: [requeue, cancel, regenerate]
  - apiGroups: [kygraph.dev]
    resources: [controlloops]
    verbs: [stop, requeue]
  - apiGroups: [kygraph.dev]
    resources: [contextdata]
    verbs: [get]
  # To have the conditions of a policy that is not stored evaluated, with the caller's own rights.
  - apiGroups: [kygraph.dev]
    resources: [drafts]
    verbs: [evaluate]
  {{- end }}
{{- end }}
---
# What kygraph does for a caller who may requeue, cancel or regenerate.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "kygraph.name" . }}:for-operators
  labels: {{- include "kygraph.labels" . | nindent 4 }}
rules:
  - apiGroups: [kyverno.io]
    resources: [updaterequests]
    verbs: [create, patch, delete]
  - apiGroups: [kyverno.io]
    resources: [updaterequests/status]
    verbs: [patch]
{{- include "kygraph.binding" (dict "root" . "suffix" "for-operators") }}
{{- end }}
