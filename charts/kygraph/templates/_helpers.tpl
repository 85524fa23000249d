{{- define "kygraph.name" -}}
{{- if contains .Chart.Name .Release.Name -}}
{{ .Release.Name }}
{{- else -}}
{{ printf "%s-%s" .Release.Name .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end -}}
{{- end -}}

{{- define "kygraph.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (include "kygraph.name" .) }}
{{- end -}}

{{- define "kygraph.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "kygraph.labels" -}}
{{ include "kygraph.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "kygraph.metadata" -}}
name: {{ include "kygraph.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "kygraph.labels" . | nindent 2 }}
{{- end -}}

{{- define "kygraph.subjects" -}}
- kind: ServiceAccount
  name: {{ include "kygraph.serviceAccount" . }}
  namespace: {{ .Release.Namespace | quote }}
{{- end -}}

{{/* A rule with these verbs for each of these types. */}}
{{- define "kygraph.rules" -}}
{{- range .types }}
- apiGroups: {{ toJson .apiGroups }}
  resources: {{ toJson .resources }}
  verbs: {{ toJson $.verbs }}
{{- end }}
{{- end -}}

{{/* Binds a ClusterRole, by default NAME:suffix, to kygraph's account. */}}
{{- define "kygraph.binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "kygraph.name" .root }}:{{ .suffix }}
  labels: {{- include "kygraph.labels" .root | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ .role | default (printf "%s:%s" (include "kygraph.name" .root) .suffix) | quote }}
subjects: {{- include "kygraph.subjects" .root | nindent 2 }}
{{- end -}}

{{/* A bound ClusterRole that gathers those with any of these labels, and those of a component of Kyverno's chart. */}}
{{- define "kygraph.aggregated" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "kygraph.name" .root }}:{{ .suffix }}
  labels: {{- include "kygraph.labels" .root | nindent 4 }}
aggregationRule:
  clusterRoleSelectors:
    {{- range .labels }}
    - matchLabels: { {{ . }}: "true" }
    {{- end }}
    {{- with .component }}
    - matchLabels: { app.kubernetes.io/component: {{ . }} }
      matchExpressions:
        - { key: app.kubernetes.io/part-of, operator: Exists }
    {{- end }}
{{- include "kygraph.binding" . }}
{{- end -}}

{{/* The files of kygraph's ConfigMap. Empty if it needs none. */}}
{{- define "kygraph.files" -}}
{{- with (.Values.hub | default dict).members }}
members.json: {{ toJson (dict "members" .) | quote }}
{{- end }}
{{- with (.Values.oidc | default dict).caPem }}
oidc-ca.pem: {{ quote . }}
{{- end }}
{{- end -}}

{{/* Where browsers reach kygraph. Empty if the values do not say. */}}
{{- define "kygraph.publicUrl" -}}
{{- $host := "" }}
{{- range list .Values.httpRoute .Values.ingress }}
{{- if and . .enabled }}{{ $host = .host }}{{ end }}
{{- end }}
{{- (.Values.oidc | default dict).publicUrl | default (and $host (printf "https://%s" $host)) }}
{{- end -}}
