import { hash } from 'node:crypto';

function sorted(value) {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(sorted).join()}]`;
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.sort().map((key) => `${JSON.stringify(key)}:${sorted(value[key])}`)}}`;
}

/** Kyverno's hash as a peer would write it: with no clone, and none of the care that these Pods do not need. */
export function plainHash({ metadata, spec }) {
  const body = { apiVersion: 'v1', kind: 'Pod', spec: { ...spec, nodeName: undefined } };
  return hash('md5', sorted([metadata.labels, metadata.annotations, body]));
}
