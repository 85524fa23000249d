apiVersion: v2
name: kygraph
description: Kyverno's five in-memory caches, rebuilt from the cluster and served over GraphQL
type: application
version: 0.1.0
appVersion: 0.1.0
