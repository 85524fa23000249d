import { expect, test } from 'vitest';
import { useKygraph } from '../../support/fixture.js';
import { configMap, namespace } from '../../support/objects.js';
import { status } from '../../support/proxy.js';
import { outcomesIn, validating } from '../../support/results.js';

const world = useKygraph({
  proxied: true,
  objects: [
    namespace('shop'),
    configMap('one', { namespace: 'shop' }),
    validating('quota', ['configmaps'], "resource.list('v1', 'resourcequotas', 'shop').items.size() == 0"),
  ],
});

test('a result is unknown while what it read can no longer be followed', { timeout: 150_000 }, async () => {
  const outcomes = () => expect.poll(() => outcomesIn(world.kygraph, { namespaces: ['shop'] }), { timeout: 70_000 });
  await outcomes().toEqual(['one PASS']);
  const refusal = world.proxy.inject(
    ({ path }) => path.endsWith('/resourcequotas'),
    (response) => response.writeHead(403).end(JSON.stringify(status(403))),
  );
  for (const { response } of world.proxy.watches('/resourcequotas')) response.destroy();
  await outcomes().toEqual(['one UNKNOWN']);
  refusal.lift();
  await outcomes().toEqual(['one PASS']);
});
