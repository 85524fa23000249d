import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseYaml } from '../../src/engine/values/text.js';
import { readManifests } from '../../src/sandbox/manifests.js';
import { shared } from './shared.js';

export interface LibraryCase {
  name: string;
  policies: object[];
  resources: object[];
}

/** The policy library's validating cases in the conformance data, of one area: `classic`, `classic-cel` or `vpol`. `rules` has those that generate or mutate. */
export function libraryCases(area): LibraryCase[] {
  const root = shared(area === 'rules' ? 'conformance/rules' : `conformance/validate/${area}`);
  return readdirSync(root)
    .filter((name) => name.startsWith('lib-'))
    .map((name) => {
      const test = parseYaml(readFileSync(join(root, name, 'kyverno-test.yaml'), 'utf8'))[0];
      const read = (files) => readManifests(files.map((file) => join(root, name, file))).map(({ object }) => object);
      return { name, policies: read(test.policies), resources: read(test.resources) };
    });
}

/** The library's Pod Security Standards policies, each once, less those that use `podSecurity`. */
export function podSecurityPolicies(kind) {
  const isStandard = (name) => /pod-security-(vpol-)?(baseline|restricted)/.test(name);
  const folder = shared(`conformance/policies/${kind}`);
  const listed = readManifests(
    readdirSync(folder)
      .filter(isStandard)
      .map((name) => join(folder, name)),
  ).map(({ object }) => object);
  const tested = libraryCases(kind === 'ClusterPolicy' ? 'classic' : 'vpol')
    .filter(({ name }) => isStandard(name))
    .flatMap(({ policies }) => policies);
  return [...new Map([...listed, ...tested].map((each) => [each.metadata.name, each])).values()];
}

/** Each of the library's classic policies once, with the resources of its cases. */
export function classicLibrary() {
  const cases = ['classic', 'classic-cel', 'rules'].flatMap((area) => libraryCases(area));
  const listed = readManifests([shared('conformance/policies/ClusterPolicy')]).map(({ object }) => object);
  const all = [...listed, ...cases.flatMap(({ policies }) => policies)];
  return Array.from(new Map(all.map((each) => [JSON.stringify(each.spec), each])).values(), (policy) => ({
    policy,
    resources: cases
      .filter(({ policies }) => policies.some(({ metadata }) => metadata.name === policy.metadata.name))
      .flatMap(({ resources }) => resources),
  }));
}
