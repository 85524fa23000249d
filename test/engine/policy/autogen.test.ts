import { expect, test } from 'vitest';
import { expandRules } from '../../../src/engine/policy/classic-autogen.js';
import { kindsOf } from '../../../src/engine/policy/classic-rule.js';
import { validateRule } from '../../support/objects.js';

const pods = validateRule('r', ['Pod']);
const matching = (resources) => ({ ...pods, name: 'other', match: { resources } });
const generated = (rules, annotation?) =>
  expandRules(rules, annotation)
    .filter((rule) => rule.generatedFor)
    .map(({ rule }) => [rule.name, ...kindsOf(rule.match)]);

test.each([
  ['a generate rule', { ...matching({ kinds: ['Namespace'] }), generate: { kind: 'Secret' } }],
  [
    'a JSON patch within foreach',
    { ...matching({ kinds: ['Pod'] }), mutate: { foreach: [{ patchesJson6902: '[]' }] } },
  ],
  ['names', matching({ kinds: ['Service'], names: ['a'] })],
  ['a selector', matching({ kinds: ['Pod'], selector: {} })],
  ['Pod among several kinds', matching({ kinds: ['Pod', 'Service'] })],
  ['an excluded annotation', { ...pods, exclude: { any: [{ resources: { annotations: { a: 'b' } } }] } }],
])('%s turns autogen off for the whole policy', (_, rule) => {
  expect(generated([pods])).toHaveLength(2);
  expect(generated([pods, rule])).toEqual([]);
});

test('v1/Pod alone does not set autogen off, but is carried along once something does', () => {
  const qualified = validateRule('q', ['v1/Pod']);
  expect(generated([qualified])).toEqual([]);
  expect(generated([qualified, matching({ kinds: ['Job'] })], 'Job')).toEqual([['autogen-q', 'batch/v1/Job']]);
});

test.each([
  ['none', []],
  ['CronJob', [['autogen-cronjob-r', 'batch/v1/CronJob']]],
  ['Rollout', [['autogen-r', 'Rollout']]],
  ['Rollout,Deployment', [['autogen-r', 'apps/v1/Deployment']]],
  ['Deployment, Job', [['autogen-r', 'apps/v1/Deployment']]],
])('the annotation "%s" gives %j', (annotation, expected) => expect(generated([pods], annotation)).toEqual(expected));

test('a rule that excludes only other kinds is not copied, and names are cut to 63 characters', () => {
  expect(generated([{ ...pods, exclude: { resources: { kinds: ['Service'] } } }])).toEqual([]);
  expect(generated([{ ...pods, name: 'n'.repeat(63) }]).map(([name]) => name.length)).toEqual([63, 63]);
});
