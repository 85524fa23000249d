import fc from 'fast-check';
import { expect, test } from 'vitest';
import { IndexedStore } from '../../../src/kube/cache/indexed-store.js';
import { manualClock } from '../../support/clock.js';

const object = fc
  .tuple(fc.constantFrom('', 'a', 'b'), fc.constantFrom('x', 'y', 'z'), fc.nat(1), fc.nat(2))
  .map(([namespace, name, life, value]) => ({ namespace, name, uid: `${namespace}/${name}/${life}`, value }));
const step = fc.tuple(fc.constantFrom('put', 'remove', 'list', 'failed list', 'swap', 'drop'), fc.array(object));

test('the index equals the store after any lists, failed lists and changes', () => {
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      const store = new IndexedStore(manualClock());
      for (const [action, objects] of steps) {
        const load = store.beginLoad();
        for (const value of objects) {
          load.add(value.uid, value);
          if (action === 'put') store.put(value.uid, value);
          if (action === 'remove') store.remove(value.uid, 'DELETED');
        }
        if (action === 'list') load.commit();
        if (action === 'swap') store.replace(new Map(objects.map((value) => [value.uid, value])));
        if (action === 'drop') store.drop('STOPPED');

        const { index } = store;
        const all = [...store.values()].sort((a, b) => (a.uid < b.uid ? -1 : 1));
        expect(index.namespaces().flatMap((namespace) => [...index.in(namespace).after()])).toEqual(all);
        for (const name of 'xyz') {
          const homes = all.filter((value) => value.name === name).map(({ namespace }) => namespace);
          expect(new Set(index.namespacesWith(name))).toEqual(new Set(homes));
        }
      }
    }),
    { numRuns: 300 },
  );
});
