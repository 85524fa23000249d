{{- $ingress := .Values.ingress | default dict }}
{{- if $ingress.enabled }}
{{- $host := required "ingress needs a host" $ingress.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- include "kygraph.metadata" . | nindent 2 }}
  annotations: {{ toJson ($ingress.annotations | default dict) }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ required "ingress needs a tlsSecretName, since callers send tokens" $ingress.tlsSecretName | quote }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "kygraph.name" . }}, port: { name: api } }
{{- end }}
