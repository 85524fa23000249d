import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { useKygraph } from '../../support/fixture.js';
import { startKygraph } from '../../support/kygraph.js';
import { configMap, namespace, policy, validateRule } from '../../support/objects.js';
import * as ops from '../../support/operations.generated.js';
import { celException, classicException, needsLabel, outcomesIn, validating } from '../../support/results.js';

const NAMESPACES = ['a', 'b', 'c'];
const world = useKygraph({
  objects: [...NAMESPACES, 'context'].map((name) => namespace(name)),
  proxied: true,
  flags: () => ['--exception-namespace', '*'],
});

const [place, colour] = [fc.constantFrom(...NAMESPACES), fc.constantFrom('red', 'green', 'blue')];
const byContext = (operator) =>
  policy('by-context', [
    {
      ...validateRule('colour', ['ConfigMap'], {
        pattern: undefined,
        message: 'It is {{ request.object.metadata.labels.colour }}',
        deny: {
          conditions: {
            any: [
              { key: "{{ request.object.metadata.labels.colour || '' }}", operator, value: '{{ wanted.data.colour }}' },
            ],
          },
        },
      }),
      context: [{ name: 'wanted', configMap: { name: 'wanted', namespace: 'context' } }],
    },
  ]);
const bySelector = (wanted) => {
  const selecting = needsLabel('by-selector', ['ConfigMap'], 'size', { action: 'Enforce' });
  selecting.spec.rules[0].match.any[0].resources.namespaceSelector = { matchLabels: { colour: wanted } };
  return selecting;
};
const objects = fc.oneof(
  {
    weight: 8,
    arbitrary: fc
      .tuple(fc.nat(7), place, colour)
      .map(([index, home, each]) => configMap(`map-${index}`, { namespace: home, labels: { colour: each } })),
  },
  colour.map((each) => configMap('wanted', { namespace: 'context', data: { colour: each } })),
  fc.tuple(place, colour).map(([name, each]) => namespace(name, { colour: each })),
  fc.constantFrom('Equals', 'NotEquals').map(byContext),
  colour.map(bySelector),
  colour.map((each) =>
    validating(
      'like-namespace',
      ['configmaps'],
      `namespaceObject.metadata.labels[?'colour'].orValue('${each}') == object.metadata.?labels.colour.orValue('')`,
    ),
  ),
  fc
    .tuple(place, fc.constantFrom('colour', 'size'))
    .map(([home, label]) => needsLabel('local', ['ConfigMap'], label, { namespace: home })),
  fc
    .tuple(fc.constantFrom('by-context', 'by-selector', 'a/local'), place)
    .map(([name, home]) => classicException('classic', name, { namespaces: [home] })),
  fc.nat(7).map((index) => celException('cel', 'like-namespace', `object.metadata.name == 'map-${index}'`)),
);

test('after random changes to resources, policies, exceptions and context, the live results equal a fresh scan', async () => {
  const { cluster, kygraph } = world;
  const feed = kygraph.subscribe(ops.ResultEventsDocument);
  const steps = fc.sample(fc.tuple(objects, fc.nat(4)), 360);
  const sorted = (nodes) => [...nodes].map((node) => JSON.stringify(node)).sort();
  const seen = new Set();
  while (steps.length > 0) {
    for (const [object, choice] of steps.splice(0, 120)) {
      if (choice > 0 || object.kind === 'Namespace') await cluster.apply(object);
      else if (await cluster.exists(object)) await cluster.delete(object);
    }
    const fresh = await startKygraph(cluster.kubeconfig, ['--exception-namespace', '*']);
    onTestFinished(() => fresh.stop());
    await expect.poll(() => outcomesIn(fresh, {})).toBeTruthy();
    const expected = await fresh.all(ops.ResultsDocument);
    await expect.poll(() => kygraph.all(ops.ResultsDocument)).toEqual(expected);
    await expect.poll(() => feed.synced && sorted(feed.nodes.values())).toEqual(sorted(expected));
    expect((await kygraph.field(ops.ResultSummaryDocument)).counts.total).toBe(expected.length);
    for (const { outcome } of expected) seen.add(outcome);
    await fresh.stop();
  }
  expect(feed.violations).toEqual([]);
  expect([...seen]).toEqual(expect.arrayContaining(['PASS', 'FAIL', 'SKIP']));
});
