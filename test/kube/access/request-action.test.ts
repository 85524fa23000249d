import { expect, test } from 'vitest';
import { apiPathOf } from '../../../src/controllers/global-context/definition.js';
import { actionOfGet } from '../../../src/kube/access/request-action.js';

const core = (verb, resource, more = {}) => ({ verb, group: '', resource, ...more });
const plain = (path) => ({ verb: 'get', group: '', resource: '', path });

test.each([
  ['/version?timeout=1s', plain('/version')],
  ['/api', plain('/api')],
  ['/api/v1/', plain('/api/v1/')],
  ['/apis/apps/v1', plain('/apis/apps/v1')],
  ['/openapi/v3/apis/apps/v1', plain('/openapi/v3/apis/apps/v1')],
  ['api/v1/secrets/', core('list', 'secrets')],
  ['/version/../api/v1/secrets', core('list', 'secrets')],
  ['/api/v1%2Fnamespaces%2Fa%2F%73ecrets', core('list', 'secrets', { namespace: 'a' })],
  ['/api/v1/namespaces', core('list', 'namespaces')],
  ['/api/v1/namespaces/a', core('get', 'namespaces', { namespace: 'a', name: 'a' })],
  ['/api/v1/namespaces/a/status', core('get', 'namespaces', { namespace: 'a', name: 'a', subresource: 'status' })],
  ['/api/v1/namespaces/a/pods/b/proxy/x', core('get', 'pods', { namespace: 'a', name: 'b', subresource: 'proxy' })],
  ['/api/v1/watch/namespaces/a/pods', core('watch', 'pods', { namespace: 'a' })],
  ['/api/v1/pods?watch', core('watch', 'pods')],
  ['/api/v1/pods?watch=False', core('list', 'pods')],
  ['/api/v1/pods?fieldSelector=metadata.name%3Db', core('list', 'pods', { name: 'b' })],
  ['/api/v1/pods?fieldSelector=metadata.name!%3Db', core('list', 'pods')],
  ['/api/v1/pods?fieldSelector=&fieldSelector=metadata.name%3Db', core('list', 'pods')],
  ['/apis/apps/v1/namespaces/a/deployments', { verb: 'list', group: 'apps', resource: 'deployments', namespace: 'a' }],
])('a GET of %s', (path, action) => expect(actionOfGet(apiPathOf(path))).toEqual(action));
