import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { readMembers } from '../../src/cli/fleet/members-file.js';
import { chosen } from '../../src/cli/fleet/selection.js';
import { clusterPath, isClusterName, rootOf } from '../../src/formats/cluster-path.js';
import { Fleet } from '../../src/server/fleet/fleet.js';
import { useShell } from '../support/shell.js';

const shell = useShell();
const folder = mkdtempSync(join(tmpdir(), 'kygraph-members-'));
afterAll(() => rmSync(folder, { recursive: true }));

function membersIn(text) {
  writeFileSync(join(folder, 'members.yaml'), text);
  return readMembers(join(folder, 'members.yaml')).map(({ name, url, takesSignIn }) => [name, url.href, takesSignIn]);
}

test("any name comes back from its cluster's path, under any prefix", () => {
  const names = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('a/graphql', 'x/clusters/y', '%2F', '100%'));
  fc.assert(
    fc.property(names.filter(isClusterName), fc.constantFrom('', '/k8s/clusters/c-1/proxy'), (name, prefix) => {
      const { pathname } = new URL(`http://host${prefix}${clusterPath(name)}`);
      const place = new Fleet([], undefined, true).locate(`${pathname.slice(prefix.length)}/graphql`);
      expect([place.named, place.route, rootOf(`${pathname}/`, name)]).toEqual([name, '/graphql', prefix]);
    }),
  );
});

test('a pattern has only * and ?, and one that names nothing is an error', () => {
  const all = ['prod.eu', 'prod-eu', 'arn:aws:eks:x:cluster/prod', 'a+b'].map((name) => ({ name }));
  const names = (...patterns) => chosen(all, patterns, 'it').map(({ name }) => name);
  expect(names('prod.eu')).toEqual(['prod.eu']);
  expect(names('prod?eu', '*-eu')).toEqual(['prod.eu', 'prod-eu']);
  expect(names('a+b', 'arn:*/prod')).toEqual(['arn:aws:eks:x:cluster/prod', 'a+b']);
  expect(() => names('prod*', 'stage')).toThrow('nothing in it is named "stage"');
});

test('a members file is read as people save it', () => {
  const text = '---\r\nmembers:\r\n- {name: 007, url: "https://a.example/k/", signIn: no}\r\n---\r\n';
  for (const saved of [text, `\ufeff${text}`, Buffer.from(`\ufeff${text}`, 'utf16le')])
    expect(membersIn(saved)).toEqual([['007', 'https://a.example/k/graphql', false]]);
});

test.each([
  ['', 'lists no member'],
  ['- {name: a, url: "https://a.example"}', 'it must have a list, "members"'],
  ['members: [{name: a}]', "members[0].url: give the URL of the cluster's kygraph"],
  ['members: [{name: a, url: "https://a.example", tokenfile: t}]', 'Unrecognized key: "tokenfile"'],
  ['members: [{name: a, url: "http://a.example"}]', 'would be sent tokens unencrypted'],
  ['members: [{name: a, url: "https://me:secret@a.example"}]', 'with no user or query'],
  ['members: [{name: .., url: "https://a.example"}]', 'cannot be the name of a cluster'],
  ['members:\n- name: a\n  name: b', 'members.yaml:3: Map keys must be unique'],
  ['```yaml\nmembers: []\n```', 'members.yaml:1: a Markdown fence'],
  ['members:\n- name:\u00a0a\n  url: https://a.example', 'members.yaml:2: a no-break space'],
  ['members:\n\t- name: a', 'members.yaml:2: YAML is indented with spaces'],
])('the members file %j is refused', (text, message) => {
  expect(() => membersIn(text)).toThrow(message);
});

test.each([
  ['cancel requests --all --all-contexts', 2, 'a change is made on exactly one cluster'],
  ['postpone cm/a --by 1h --contexts a', 2, 'a change is made on exactly one cluster'],
  ["query 'mutation { __typename }' --all-contexts", 2, 'a change is made on exactly one cluster'],
  ['status --context a --all-contexts', 2, 'give only one of --context and --all-contexts'],
  ['status --token-for a --server http://127.0.0.1:1', 2, '--token-for needs'],
  ['diff policies', 2, 'name the clusters to compare'],
  ['check -f config --policy config --all-contexts', 2, 'this reads no cluster'],
  ['status --contexts c', 1, 'nothing in the kubeconfig is named "c" (it has: a, b)'],
  ['get policies --all-contexts', 1, '2 of 2 clusters gave no answer: a, b.'],
  ['serve --all-contexts --reconcile ttl', 1, '--reconcile is for one cluster'],
  ['serve --all-contexts --history mysql://db', 1, '--history takes a file'],
  ['serve --oidc-issuer https://127.0.0.1:1', 1, 'sign-in needs all of'],
  ['serve --public-url http://kygraph.example', 1, 'Only loopback may have http'],
])('kygraph %s exits with %i', async (line, code, message) => {
  // Neither context names a cluster, so nothing is dialled.
  shell.save('config', JSON.stringify({ contexts: ['a', 'b'].map((name) => ({ name, context: {} })) }));
  const { stderr, ...rest } = await shell.run(`kygraph ${line}`, { KUBECONFIG: 'config' });
  expect(stderr).toContain(message);
  expect(rest).toEqual({ code, stdout: '' });
});
