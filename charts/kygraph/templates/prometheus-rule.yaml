{{- if .Values.prometheusRule.enabled }}
{{- $rule := .Values.prometheusRule }}
{{- /* The labels that the ServiceMonitor gives to this release's series. */}}
{{- $release := $rule.selector | default (printf "job=%q, namespace=%q" (include "kygraph.name" .) .Release.Namespace) }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "kygraph.metadata" . | nindent 2 }}
    {{- with $rule.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: kygraph
      # Every replica has the same findings, so the rules drop the labels that tell replicas apart.
      rules:
        - alert: KyvernoCriticalFinding
          expr: {{ printf "max without (instance, pod) (kygraph_findings{%s, severity=\"critical\"}) > 0" $release | quote }}
          for: {{ $rule.criticalFor }}
          labels: {{- toYaml (merge (dict "severity" "critical") $rule.alertLabels) | nindent 12 }}
          annotations:
            summary: {{ "Kyverno has a critical fault: {{ $labels.code }}." | quote }}
            description: Run `kygraph status` for its effect and what to do.
        - alert: KyvernoWarningFinding
          expr: {{ printf "max without (instance, pod) (kygraph_findings{%s, severity=\"warning\"}) > 0" $release | quote }}
          for: {{ $rule.warningFor }}
          labels: {{- toYaml (merge (dict "severity" "warning") $rule.alertLabels) | nindent 12 }}
          annotations:
            summary: {{ "Kyverno needs attention: {{ $labels.code }}." | quote }}
            description: Run `kygraph status` for its effect and what to do.
        - alert: KygraphCannotCheck
          expr: {{ printf "min without (instance, pod) (kygraph_findings_unchecked{%s}) > 0" $release | quote }}
          for: {{ $rule.warningFor }}
          labels: {{- toYaml (merge (dict "severity" "warning") $rule.alertLabels) | nindent 12 }}
          annotations:
            summary: kygraph cannot make some checks, so a fault of Kyverno's could go unseen.
            description: Run `kygraph status`, which lists each such check and the reason.
        {{- if (.Values.hub | default dict).members }}
        - alert: KygraphClusterUnreachable
          expr: {{ printf "max without (instance, pod) (kygraph_cluster_reachable{%s}) == 0" $release | quote }}
          for: 5m
          labels: {{- toYaml (merge (dict "severity" "warning") $rule.alertLabels) | nindent 12 }}
          annotations:
            summary: {{ "The hub cannot reach {{ $labels.cluster }}, so nothing is known of its Kyverno." | quote }}
            description: Run `kygraph status --all-contexts` against the hub, which says why.
        {{- end }}
        - alert: KygraphAbsent
          expr: {{ printf "absent(kygraph_findings{%s})" $release | quote }}
          for: 5m
          labels: {{- toYaml (merge (dict "severity" "warning") $rule.alertLabels) | nindent 12 }}
          annotations:
            summary: No kygraph reports findings, so the alerts about Kyverno cannot fire.
            description: Check kygraph's Pods, and that Prometheus scrapes them.
{{- end }}
