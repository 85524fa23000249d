import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { chaos, seeded } from '../../support/chaos.js';
import { useKygraph } from '../../support/fixture.js';
import { hashing } from '../../support/objects.js';
import { clusterState, queriedState, subscribeToState } from '../../support/truth.js';

const world = useKygraph({ proxied: true, objects: [hashing('maps', 'ConfigMap')] });
const seeds = process.env.SEEDS?.split(',').map(Number) ?? [1, 2, 3];

test.each(seeds)(
  'after random writes, faults, stops and requeues, caches and subscribers equal a fresh list (seed %i)',
  async (seed) => {
    const random = seeded(seed);
    const { write, fault, order, calm } = chaos(world, random);
    const subscribers = [subscribeToState(world.kygraph, 'ws')];
    for (let step = 0; step < 300; step++) {
      await random.pick([write, write, write, write, write, fault, order, () => delay(60)])();
      if (step === 150) subscribers.push(subscribeToState(world.kygraph, 'sse'));
    }
    await calm();

    const expected = await clusterState(world.cluster);
    expect(Object.values(expected).every((list) => list.length > 0)).toBe(true);
    await expect.poll(() => queriedState(world.kygraph)).toEqual(expected);
    for (const subscriber of subscribers) {
      await expect.poll(subscriber.synced).toBe(true);
      await expect.poll(subscriber.state).toEqual(expected);
      expect(subscriber.faults()).toEqual([]);
      subscriber.close();
    }
  },
);
