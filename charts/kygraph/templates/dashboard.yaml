{{- if .Values.grafanaDashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "kygraph.name" . }}-dashboard
  namespace: {{ .Values.grafanaDashboard.namespace | default .Release.Namespace | quote }}
  labels: {{- include "kygraph.labels" . | nindent 4 }}
    {{- with .Values.grafanaDashboard.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  kygraph.json: {{ .Files.Get "dashboard.json" | quote }}
{{- end }}
