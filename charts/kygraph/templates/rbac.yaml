{{- if and (has "triggers" .Values.reconcile) (not (has "update-requests" .Values.reconcile)) }}
{{- fail "reconcile has triggers without update-requests, so nothing would process what they file" }}
{{- end }}
{{- if .Values.rbac.create }}
{{- $name := include "kygraph.name" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}:core
  labels: {{- include "kygraph.labels" . | nindent 4 }}
rules:
  - apiGroups: [kyverno.io]
    resources: [clusterpolicies, policies, globalcontextentries, updaterequests, policyexceptions]
    verbs: [list, watch]
  - apiGroups: [kyverno.io]
    resources: [clustercleanuppolicies, cleanuppolicies]
    verbs: [list, watch]
  # Kyverno's installation: its Deployments and its ConfigMap. rbac.observe covers a renamed ConfigMap.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [kyverno]
    verbs: [list, watch]
  - apiGroups: [policies.kyverno.io]
    resources: ["*"]
    verbs: [list, watch]
  # Reports, to find the stale ones.
  - apiGroups: [wgpolicyk8s.io, openreports.io, reports.kyverno.io]
    resources: [policyreports, clusterpolicyreports, reports, clusterreports, ephemeralreports, clusterephemeralreports]
    verbs: [list, watch]
  # Findings: what Kyverno reports only as Events, and whether its webhooks can be called.
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    verbs: [list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings, mutatingadmissionpolicies]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  # Kyverno's Leases. A Role would need its namespace to exist at install time.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch]
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings, clusterroles, clusterrolebindings]
    verbs: [list, watch]
  {{- include "kygraph.rules" (dict "types" .Values.rbac.observe "verbs" (list "list" "watch")) | nindent 2 }}
  {{- if .Values.hashSecrets }}
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list, watch]
  {{- end }}
  {{- if has "ttl" .Values.reconcile }}
  {{- include "kygraph.rules" (dict "types" .Values.rbac.ttl "verbs" (list "list" "watch" "delete")) | nindent 2 }}
  {{- end }}
  {{- if has "update-requests" .Values.reconcile }}
  - apiGroups: [kyverno.io]
    resources: [updaterequests]
    verbs: [delete]
  - apiGroups: [kyverno.io]
    resources: [updaterequests/status]
    verbs: [patch]
  # Output is kept while a cluster policy and a namespaced one of the same name could each have made it.
  - apiGroups: [policies.kyverno.io]
    resources: [generatingpolicies, namespacedgeneratingpolicies]
    verbs: [get]
  {{- with .Values.rbac.backgroundServiceAccount }}
  # Kyverno's webhook passes over the writes of this account alone.
  - apiGroups: [""]
    resources: [serviceaccounts]
    resourceNames: [{{ quote . }}]
    verbs: [impersonate]
  {{- end }}
  # Triggers are read one by one.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  {{- include "kygraph.rules" (dict "types" .Values.rbac.observe "verbs" (list "get")) | nindent 2 }}
  {{- include "kygraph.rules" (dict "types" .Values.rbac.updateRequests "verbs" (list "get" "list" "watch" "create" "update" "patch" "delete")) | nindent 2 }}
  {{- end }}
  {{- if has "triggers" .Values.reconcile }}
  - apiGroups: [kyverno.io]
    resources: [updaterequests]
    verbs: [create]
  {{- end }}
  {{- if has "global-context" .Values.reconcile }}
  - apiGroups: [kyverno.io]
    resources: [globalcontextentries/status]
    verbs: [patch]
  {{- end }}
  {{- if or (has "ttl" .Values.reconcile) (has "global-context" .Values.reconcile) }}
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  {{- end }}
{{- include "kygraph.binding" (dict "root" . "suffix" "core") }}
{{- include "kygraph.aggregated" (dict "root" . "suffix" "observe" "labels" (list "rbac.kygraph.dev/aggregate-to-observe")) }}
{{- if has "ttl" .Values.reconcile }}
{{- include "kygraph.aggregated" (dict "root" . "suffix" "ttl" "labels" (list "rbac.kygraph.dev/aggregate-to-ttl" "rbac.kyverno.io/aggregate-to-cleanup-controller") "component" "cleanup-controller") }}
{{- end }}
{{- if has "update-requests" .Values.reconcile }}
{{- include "kygraph.aggregated" (dict "root" . "suffix" "update-requests" "labels" (list "rbac.kygraph.dev/aggregate-to-update-requests" "rbac.kyverno.io/aggregate-to-background-controller") "component" "background-controller") }}
{{- with .Values.rbac.viewRoleName }}
{{- include "kygraph.binding" (dict "root" $ "suffix" "view" "role" .) }}
{{- end }}
{{- end }}
---
# The ConfigMap of stops, and the Lease. Kubernetes cannot limit create to a name.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "kygraph.metadata" . | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [kygraph-state]
    verbs: [list, watch, update]
  {{- if has "triggers" .Values.reconcile }}
  # The progress of triggers, whose names depend on the policies.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, update, delete]
  {{- end }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [kygraph]
    verbs: [get{{ if .Values.reconcile }}, update{{ end }}]
  {{- if .Values.reconcile }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "kygraph.metadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}
subjects: {{- include "kygraph.subjects" . | nindent 2 }}
{{- end }}
