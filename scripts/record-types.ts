// `npm run record:types` asks the sandbox's API server for its built-in types and their schemas, for use without a cluster.
import { writeFileSync } from 'node:fs';
import { isBuiltIn } from '../src/engine/convergence/built-in-defaults.js';
import { startCluster } from '../test/support/cluster.js';

const FILE = 'src/engine/convergence/built-in-types.generated.ts';
const KEPT = /^(type|enum|required|oneOf|x-kubernetes-(list-|map-type|patch-|group-version-kind).*)$/;

const shortName = (name) => name.replace(/.*\//, '').split('.').slice(-3).join('.');
const reached = new Set<string>();

function trimmed(node) {
  const reference = node.$ref ?? node.allOf?.[0].$ref;
  if (reference) reached.add(shortName(reference));
  return {
    $ref: reference && shortName(reference),
    ...Object.fromEntries(Object.entries(node).filter(([key]) => KEPT.test(key))),
    format: node.format === 'int-or-string' ? node.format : undefined,
    items: node.items && trimmed(node.items),
    additionalProperties: node.additionalProperties && trimmed(node.additionalProperties),
    properties:
      node.properties &&
      Object.fromEntries(Object.entries(node.properties).map(([key, field]) => [key, trimmed(field)])),
  };
}

const cluster = await startCluster();
const [types, schemas] = [[], new Map()];
const { groups } = await cluster.admin.get('/apis');
for (const { group, version } of [
  { group: '', version: 'v1' },
  ...groups.flatMap(({ name, versions }) => versions.map(({ version }) => ({ group: name, version }))),
].filter(isBuiltIn)) {
  const path = group ? `/apis/${group}/${version}` : `/api/${version}`;
  const { resources } = await cluster.admin.get(path);
  const { components } = await cluster.admin.get(`/openapi/v3${path}`);
  for (const [name, node] of Object.entries(components.schemas)) schemas.set(shortName(name), node);
  for (const { name: resource, kind, namespaced, verbs } of resources.filter(({ name }) => !name.includes('/'))) {
    const subresources = resources.flatMap(({ name }) => (name.startsWith(`${resource}/`) ? name.split('/')[1] : []));
    types.push({ group, version, kind, resource, namespaced, verbs, subresources });
    const isIt = (each) => each.group === group && each.version === version && each.kind === kind;
    reached.add([...schemas].find(([, node]) => node['x-kubernetes-group-version-kind']?.some(isIt))[0]);
  }
}
const { gitVersion } = await cluster.admin.get('/version');
await cluster.stop();

const lines = [];
for (const name of reached) lines.push(`'${name}': ${JSON.stringify(trimmed(schemas.get(name)))},`);
writeFileSync(
  FILE,
  `// What the API server of Kubernetes ${gitVersion} says of its types. \`npm run record:types\` writes it.
import type { ResourceType } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';

export const BUILT_IN_TYPES: readonly ResourceType[] = [
${types.map((type) => `${JSON.stringify(type)},`).join('\n')}
];

export const BUILT_IN_SCHEMAS: JsonRecord = {
${lines.sort().join('\n')}
};
`,
);
