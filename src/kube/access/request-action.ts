import { unescape } from 'node:querystring';
import { type Action, nonResourceAction } from './subject-review.js';

const NAMESPACE_SUBRESOURCES = ['status', 'finalize'];
/** Verbs that an old form of path spells out, as in `/api/v1/watch/pods`. */
const PATH_VERBS = ['watch', 'proxy'];

/** What the API server would have to allow for a GET of this path and query, by its own reading of a path. */
export function actionOfGet({ pathname, searchParams }: URL): Action {
  const path = unescape(pathname);
  const [prefix, ...parts] = path.replace(/^\/+|\/+$/g, '').split('/');
  const [group] = prefix === 'apis' ? parts.splice(0, 2) : prefix === 'api' && parts.shift() !== undefined ? [''] : [];
  if (group === undefined || parts.length === 0) return nonResourceAction(path);

  const spelled = PATH_VERBS.includes(parts[0] ?? '') ? parts.shift() : undefined;
  const namespace = parts[0] === 'namespaces' ? parts[1] : undefined;
  if (namespace !== undefined && parts[2] !== undefined && !NAMESPACE_SUBRESOURCES.includes(parts[2]))
    parts.splice(0, 2);
  const [resource = '', name, subresource] = parts;
  if (spelled ?? name) {
    const verb = spelled ?? 'get';
    return { verb, group, resource, namespace, name, subresource: verb === 'proxy' ? undefined : subresource };
  }
  const isWatch = !/^(0|false)$/i.test(searchParams.get('watch') ?? 'false');
  // A role can name the one object that a list selects. Any longer query takes the right to the whole list.
  const selected = searchParams.size === 1 ? searchParams.get('fieldSelector') : undefined;
  const only = /^metadata\.name==?([\w.:-]+)$/.exec(selected ?? '')?.[1];
  return { verb: isWatch ? 'watch' : 'list', group, resource, namespace, name: only, subresource };
}
