import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readManifests } from '../../src/sandbox/manifests.js';

const folder = mkdtempSync(join(tmpdir(), 'kygraph-test-'));
afterAll(() => rmSync(folder, { recursive: true }));
function read(content, name = 'in.yaml') {
  writeFileSync(join(folder, name), content);
  return readManifests([join(folder, name)]);
}

const object = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { text: 'é\nb\n' } });
const yaml = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n  text: |\n    é\n    b\n`;
const both = `${yaml('a')}---\n${yaml('b')}`;
const objects = [object('a'), object('b')];

test.each([
  ['many documents', both],
  ['CRLF', both.replaceAll('\n', '\r\n')],
  ['a byte order mark', `\ufeff${both}`],
  ['joined files, each with a mark', `\ufeff${yaml('a')}---\n\ufeff${yaml('b')}`],
  ['UTF-16', Buffer.from(`\ufeff${both}`, 'utf16le')],
  ['empty documents', `---\n# nothing\n---\n${both}---\n\n---\nnull\n...\n`],
  ['a List', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }, null, '\t')],
  [
    'a typed list',
    JSON.stringify({
      apiVersion: 'v1',
      kind: 'ConfigMapList',
      items: objects.map(({ metadata, data }) => ({ metadata, data })),
    }),
  ],
  ['a JSON array', JSON.stringify(objects)],
  ['JSON lines', objects.map((item) => JSON.stringify(item)).join('\n')],
  ['the output of jq', objects.map((item) => JSON.stringify(item, null, 2)).join('\n')],
])('%s is read', (_, content) => expect(read(content).map((manifest) => manifest.object)).toEqual(objects));

test('scalars are read as kubectl reads them', () => {
  const [{ object }] = read(
    `${yaml('a')}spec: [2026-12-25, 0644, yes, 1:30, ., e3, 1.5, 9007199254740993, {<<: {a: 1}}]`,
  );
  expect(object.spec).toEqual(['2026-12-25', 420, true, '1:30', '.', 'e3', 1.5, 9007199254740993n, { a: 1 }]);
});

test('of a label that Helm has printed twice, the last counts', () => {
  const [{ object }] = read('apiVersion: v1\nkind: Pod\nmetadata: {name: a, labels: {app: one, app: two}}');
  expect(object.metadata.labels).toEqual({ app: 'two' });
});

test.each([
  ['broken YAML', `${yaml('a')}---\nkind: ConfigMap\n\tapiVersion: v1\n`, /in.yaml:11: /],
  ['a repeated key', `${yaml('a')}kind: Secret\n`, /in.yaml:9: /],
  ['no kind', `${yaml('a')}---\n\napiVersion: v1\n`, /in.yaml:11: the object needs a kind/],
  [
    'a nameless item',
    'apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Pod}\n',
    /in.yaml:4: the Pod needs a metadata.name/,
  ],
  ['prose', 'Hello', /in.yaml:1: this is not a Kubernetes object/],
  ['Latin-1', Buffer.from(yaml('a'), 'latin1'), /in.yaml:7: the text is not UTF-8/],
])('%s is named by file and line', (_, content, message) => expect(() => read(content)).toThrow(message));

test('an empty file, as a failed export leaves, is an error', () => {
  expect(() => read('')).toThrow(/holds no Kubernetes object/);
});

test('a folder is read in depth and in order, passing over other files', () => {
  mkdirSync(join(folder, 'tree/deep'), { recursive: true });
  for (const [name, content] of Object.entries({
    'z.YML': yaml('z'),
    'deep/a.json': JSON.stringify(object('a')),
    'notes.md': '# ?',
    '.hidden.yaml': '?',
  })) {
    writeFileSync(join(folder, 'tree', name), content);
  }
  expect(readManifests([join(folder, 'tree')]).map((manifest) => manifest.object)).toEqual([object('a'), object('z')]);
  expect(() => readManifests([join(folder, 'nothing')])).toThrow(/nothing: no such file/);
});
