image:
  # No image is published: build the Dockerfile, push it, and name it here.
  repository: kygraph
  # By default the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

replicas: 2

# The controllers that also write: ttl, update-requests, triggers, global-context. Each adds only the rights that it
# needs. triggers needs update-requests.
reconcile: []
# Most expired objects to delete in a second.
deleteRate: 50
# Update requests to process at once.
workers: 10
# The ClusterRole that bounds what a namespaced policy may read and write in its namespace.
namespacedPolicyRole: edit

# These two override what Kyverno's Deployments say.
kyvernoNamespace: ''
# The one namespace whose PolicyExceptions count, or * for all.
exceptionNamespace: ''

# Keep what each background policy decides about each resource, in memory.
results: true
hashSecrets: false
allowService: []
allowOrigin: []
logLevel: info
# More flags, such as --max-sockets=10000.
extraArgs: []

# By default each Pod keeps a history of its own, which goes with it. To keep one that lasts, give it a volume or PostgreSQL.
history:
  enabled: true
  maxAge: 30d
  maxMiB: 512
  # For one replica.
  volume:
    enabled: false
    size: 2Gi
    # By default the cluster's.
    storageClassName: ''
  # For any number of replicas.
  postgres:
    # Such as postgres://kygraph@db.example/kygraph?sslmode=verify-full, without a password.
    url: ''
    passwordSecret:
      name: ''
      key: password

# What the console and a hub's lists call this cluster. A hub needs one.
clusterName: ''

# Other kygraphs, shown beside this cluster. It does not go with reconcile.
hub:
  # Each has a name and a url, and may have certificateAuthorityPem, signIn: false and allowPlainHttp: true.
  members: []

# Sign-in for the console. The API server must accept this issuer's ID tokens for this client.
oidc:
  issuer: ''
  clientId: ''
  # By default those of email, profile, groups and offline_access that the provider has.
  scopes: []
  # The provider's authority, if it is not a public one.
  caPem: ''
  # By default that of the Ingress or the HTTPRoute. The provider must allow a redirect to /auth/callback under it.
  publicUrl: ''
  # A Secret with session-key, of 32 random bytes or more, and client-secret.
  secretName: ''
  # False for a public client, which has no client-secret.
  hasClientSecret: true

ingress:
  enabled: false
  className: ''
  host: ''
  # A kubernetes.io/tls Secret for the host.
  tlsSecretName: ''
  annotations: {}

httpRoute:
  enabled: false
  host: ''
  # Each names a Gateway and, as sectionName, its HTTPS listener.
  parentRefs: []
  annotations: {}

tls:
  # A kubernetes.io/tls Secret. Without one, end TLS in front of kygraph: callers send their Kubernetes tokens.
  secretName: ''

serviceAccount:
  create: true
  # By default the release's full name.
  name: ''
  annotations: {}

rbac:
  create: true
  # With update-requests in reconcile, kygraph may write as the ServiceAccount of this name, so that Kyverno's webhook
  # takes its writes for the background controller's. Empty for none.
  backgroundServiceAccount: kyverno-background-controller
  # With update-requests in reconcile, kygraph is bound to this ClusterRole, as Kyverno's background controller is.
  # Empty for none.
  viewRoleName: view
  # Types that kygraph may list and watch, for hashes, context entries, TTL labels, triggers and drift.
  # ClusterRoles labelled rbac.kygraph.dev/aggregate-to-observe: "true" add to these.
  observe:
    - apiGroups: ['']
      resources: [configmaps, persistentvolumeclaims, pods, replicationcontrollers, serviceaccounts, services]
    - apiGroups: ['']
      resources: [limitranges, resourcequotas]
    - apiGroups: [apps]
      resources: [daemonsets, deployments, replicasets, statefulsets]
    - apiGroups: [batch]
      resources: [cronjobs, jobs]
    - apiGroups: [networking.k8s.io]
      resources: [ingresses, networkpolicies]
  # Types that it may delete, with ttl in reconcile. ClusterRoles labelled rbac.kygraph.dev/aggregate-to-ttl: "true"
  # add to these, and so do all that Kyverno's cleanup controller gathers.
  ttl:
    - apiGroups: ['']
      resources: [configmaps, pods]
    - apiGroups: [batch]
      resources: [jobs]
  # Types that policies may generate and mutate, with update-requests in reconcile. ClusterRoles labelled
  # rbac.kygraph.dev/aggregate-to-update-requests: "true" add to these, and so do all that Kyverno's
  # background controller gathers.
  updateRequests:
    - apiGroups: ['']
      resources: [configmaps, limitranges, resourcequotas]
    - apiGroups: [networking.k8s.io]
      resources: [networkpolicies]

service:
  type: ClusterIP
  port: 4000
  # A bulk action's preview and progress are kept by the replica that was asked.
  sessionAffinity: ClientIP
  annotations: {}

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
  # How Prometheus verifies tls.secretName's certificate.
  tlsConfig: {}

# Alerts on findings, for the Prometheus Operator.
prometheusRule:
  enabled: false
  labels: {}
  # Added to each alert, for routing.
  alertLabels: {}
  # How long a finding lasts before its alert fires.
  criticalFor: 1m
  warningFor: 15m
  # PromQL label matchers that select this release's series, if the ServiceMonitor is not what scrapes them.
  selector: ''

# A ConfigMap that holds dashboard.json, for Grafana's sidecar.
grafanaDashboard:
  enabled: false
  # By default the release's.
  namespace: ''
  labels:
    grafana_dashboard: '1'

resources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 1Gi }

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ''
