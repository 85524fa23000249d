{{- if .Values.serviceMonitor.enabled }}
{{- $scraper := printf "%s-metrics" (include "kygraph.name" .) }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "kygraph.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels: {{- include "kygraph.selector" . | nindent 6 }}
  endpoints:
    - port: api
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      {{- if .Values.rbac.create }}
      authorization:
        credentials: { name: {{ $scraper }}, key: token }
      {{- end }}
      {{- if .Values.tls.secretName }}
      scheme: https
      tlsConfig: {{ toJson .Values.serviceMonitor.tlsConfig }}
      {{- end }}
{{- if .Values.rbac.create }}
---
# An account that may only read metrics. Without its token, Prometheus would get no names of namespaces.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $scraper }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "kygraph.labels" . | nindent 4 }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: {{ $scraper }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "kygraph.labels" . | nindent 4 }}
  annotations:
    kubernetes.io/service-account.name: {{ $scraper }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "kygraph.name" . }}:metrics
  labels: {{- include "kygraph.labels" . | nindent 4 }}
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "kygraph.name" . }}:metrics
  labels: {{- include "kygraph.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "kygraph.name" . }}:metrics
subjects:
  - kind: ServiceAccount
    name: {{ $scraper }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
{{- end }}
