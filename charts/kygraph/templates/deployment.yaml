{{- $scheme := ternary "HTTP" "HTTPS" (empty .Values.tls.secretName) -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "kygraph.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "kygraph.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "kygraph.labels" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      serviceAccountName: {{ include "kygraph.serviceAccount" . }}
      # A Service's variables would be taken for kygraph's own KYGRAPH_* settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
      securityContext: {{ toJson .Values.podSecurityContext }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
      priorityClassName: {{ .Values.priorityClassName | quote }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "kygraph.selector" . | nindent 14 }}
      containers:
        - name: kygraph
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - "--host=::"
            - --port=4000
            - --auth=token
            {{- with .Values.kyvernoNamespace }}
            - --kyverno-namespace={{ . }}
            {{- end }}
            - --state-namespace={{ .Release.Namespace }}
            - --log-level={{ .Values.logLevel }}
            {{- with .Values.exceptionNamespace }}
            - {{ printf "--exception-namespace=%s" . | quote }}
            {{- end }}
            - {{ printf "--namespaced-policy-role=%s" .Values.namespacedPolicyRole | quote }}
            {{- with .Values.reconcile }}
            - --reconcile={{ join "," . }}
            - --delete-rate={{ int $.Values.deleteRate }}
            - --workers={{ int $.Values.workers }}
            {{- end }}
            {{- if eq (toString .Values.results) "false" }}
            - --no-results
            {{- end }}
            {{- if .Values.hashSecrets }}
            - --hash-secrets
            {{- end }}
            {{- range .Values.allowService }}
            - {{ printf "--allow-service=%s" . | quote }}
            {{- end }}
            {{- range .Values.allowOrigin }}
            - {{ printf "--allow-origin=%s" . | quote }}
            {{- end }}
            {{- if .Values.tls.secretName }}
            - --tls-cert=/etc/kygraph/tls/tls.crt
            - --tls-key=/etc/kygraph/tls/tls.key
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - { name: api, containerPort: 4000 }
          startupProbe:
            httpGet: { path: /healthz, port: api, scheme: {{ $scheme }} }
            periodSeconds: 2
            failureThreshold: 45
          livenessProbe:
            httpGet: { path: /healthz, port: api, scheme: {{ $scheme }} }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: api, scheme: {{ $scheme }} }
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext: {{ toJson .Values.securityContext }}
      {{- with .Values.tls.secretName }}
          volumeMounts:
            - { name: tls, mountPath: /etc/kygraph/tls, readOnly: true }
      volumes:
        - name: tls
          secret: { secretName: {{ quote . }} }
      {{- end }}
