{{- with include "kygraph.files" . }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "kygraph.metadata" $ | nindent 2 }}
data: {{- . | nindent 2 }}
{{- end }}
