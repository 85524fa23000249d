{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "kygraph.serviceAccount" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "kygraph.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
{{- end }}
