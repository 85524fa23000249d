import type { Action } from './subject-review.js';

/** What the API server authorises a GET of this path as. Undefined for a path that names no resource. */
export function actionOfPath(urlPath: string): (Action & { readonly version: string }) | undefined {
  const [root, ...rest] = (urlPath.split('?')[0] ?? '').split('/').filter(Boolean);
  if (root !== 'api' && root !== 'apis') return undefined;
  const [group = '', version = '', ...parts] = root === 'api' ? ['', ...rest] : rest;
  const isWithin = parts[0] === 'namespaces' && parts.length > 2 && !['status', 'finalize'].includes(parts[2] ?? '');
  const [resource, name, subresource] = isWithin ? parts.slice(2) : parts;
  if (!resource) return undefined;
  const namespace = isWithin ? parts[1] : undefined;
  return { verb: name ? 'get' : 'list', group, version, resource, namespace, name, subresource };
}
