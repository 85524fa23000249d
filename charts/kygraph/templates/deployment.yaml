{{- $scheme := ternary "HTTP" "HTTPS" (empty .Values.tls.secretName) -}}
{{- /* `helm upgrade --reuse-values` from a release without history brings no defaults for it. */}}
{{- $history := .Values.history | default dict }}
{{- $isKept := dig "enabled" true $history }}
{{- $url := ternary (dig "postgres" "url" "" $history) "" $isKept }}
{{- $hasClaim := and $isKept (dig "volume" "enabled" false $history) }}
{{- $hasFile := and $isKept (not $url) }}
{{- if and $hasClaim (or $url (gt (int .Values.replicas) 1)) }}
{{- fail "history.volume is for one replica without PostgreSQL. Set replicas to 1, or use history.postgres alone" }}
{{- end }}
{{- $isHub := not (empty (.Values.hub | default dict).members) }}
{{- if and $isHub (or .Values.reconcile (not .Values.clusterName)) }}
{{- fail "a hub needs a clusterName for its own cluster, and cannot reconcile" }}
{{- end }}
{{- $oidc := .Values.oidc | default dict }}
{{- if and $oidc.clientId (not $oidc.issuer) }}
{{- fail "oidc needs an issuer" }}
{{- end }}
{{- $files := include "kygraph.files" . -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "kygraph.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if $hasClaim }}
  strategy: { type: Recreate }
  {{- end }}
  selector:
    matchLabels: {{- include "kygraph.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "kygraph.labels" . | nindent 8 }}
      {{- /* kygraph reads its ConfigMap at the start. */}}
      annotations: {{ toJson (merge (ternary dict (dict "kygraph.dev/files" (sha256sum $files)) (empty $files)) .Values.podAnnotations) }}
    spec:
      serviceAccountName: {{ include "kygraph.serviceAccount" . }}
      # A Service's variables would be taken for kygraph's own KYGRAPH_* settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
      securityContext: {{ toJson (merge (deepCopy .Values.podSecurityContext) (ternary (dict "fsGroup" (.Values.podSecurityContext.runAsGroup | default 65532)) dict $hasClaim)) }}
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
            - {{ printf "--history=%s" ($url | default (ternary "/var/lib/kygraph/history.sqlite" "off" $isKept)) | quote }}
            - --history-max-age={{ $history.maxAge | default "30d" }}
            - --history-max-mib={{ int ($history.maxMiB | default 512) }}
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
            {{- with .Values.clusterName }}
            - {{ printf "--cluster-name=%s" . | quote }}
            {{- end }}
            {{- if $isHub }}
            - --members=/etc/kygraph/files/members.json
            {{- end }}
            {{- if $oidc.issuer }}
            - {{ printf "--oidc-issuer=%s" $oidc.issuer | quote }}
            - {{ printf "--oidc-client-id=%s" (required "oidc needs a clientId" $oidc.clientId) | quote }}
            - {{ printf "--public-url=%s" (required "oidc needs a publicUrl, an Ingress or an HTTPRoute" (include "kygraph.publicUrl" .)) | quote }}
            - --session-key-file=/etc/kygraph/oidc/session-key
            {{- if dig "hasClientSecret" true $oidc }}
            - --oidc-client-secret-file=/etc/kygraph/oidc/client-secret
            {{- end }}
            {{- if $oidc.caPem }}
            - --oidc-ca-file=/etc/kygraph/files/oidc-ca.pem
            {{- end }}
            {{- range $oidc.scopes }}
            - {{ printf "--oidc-scope=%s" . | quote }}
            {{- end }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with and $url (dig "postgres" "passwordSecret" "name" "" $history) }}
          env:
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: { name: {{ quote . }}, key: {{ dig "postgres" "passwordSecret" "key" "password" $history | quote }} }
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
      {{- if or $hasFile .Values.tls.secretName $files $oidc.issuer }}
          volumeMounts:
            {{- if $files }}
            - { name: files, mountPath: /etc/kygraph/files, readOnly: true }
            {{- end }}
            {{- if $oidc.issuer }}
            - { name: oidc, mountPath: /etc/kygraph/oidc, readOnly: true }
            {{- end }}
            {{- if .Values.tls.secretName }}
            - { name: tls, mountPath: /etc/kygraph/tls, readOnly: true }
            {{- end }}
            {{- if $hasFile }}
            - { name: history, mountPath: /var/lib/kygraph }
            {{- end }}
      volumes:
        {{- if $files }}
        - name: files
          configMap: { name: {{ include "kygraph.name" . }} }
        {{- end }}
        {{- if $oidc.issuer }}
        - name: oidc
          secret: { secretName: {{ required "oidc needs a secretName, for the key that its replicas share" $oidc.secretName | quote }} }
        {{- end }}
        {{- with .Values.tls.secretName }}
        - name: tls
          secret: { secretName: {{ quote . }} }
        {{- end }}
        {{- if $hasClaim }}
        - name: history
          persistentVolumeClaim: { claimName: {{ include "kygraph.name" . }}-history }
        {{- else if $hasFile }}
        - { name: history, emptyDir: {} }
        {{- end }}
      {{- end }}
{{- if $hasClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "kygraph.name" . }}-history
  namespace: {{ .Release.Namespace }}
  labels: {{- include "kygraph.labels" . | nindent 4 }}
  # An uninstall must not take the history with it.
  annotations: { helm.sh/resource-policy: keep }
spec:
  accessModes: [ReadWriteOnce]
  {{- with $history.volume.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ $history.volume.size | default "2Gi" | quote }} }
{{- end }}
