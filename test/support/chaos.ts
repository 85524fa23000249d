import { hasStatus } from '../../src/kube/errors.js';
import { answerJson } from './loopback.js';
import { configMap, policy, request, TTL, validateRule } from './objects.js';
import * as ops from './operations.generated.js';
import { errorEvent, status } from './proxy.js';

/** Mulberry32: the same seed gives the same choices. */
export function seeded(seed) {
  const next = () => {
    let mixed = (seed = (seed + 0x6d2b79f5) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 15), mixed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  return { below, pick: (items) => items[below(items.length)] };
}

const FOLLOWED = /\/(configmaps|clusterpolicies|updaterequests)$/;
const LOOPS = [
  'hash/configmaps.v1',
  'controller/resource-hash',
  'ttl/configmaps',
  'controller/update-request',
  'controller/policy-cache',
];
const BAD_ANSWERS = [
  (response) => answerJson(response, 410, status(410)),
  (response) => answerJson(response, 503, status(503)),
  (response) => answerJson(response, 429, status(429), { 'retry-after': '1' }),
  (response) => response.end(errorEvent(410)),
  (response) => response.end(errorEvent(500)),
  (response) => response.destroy(),
];

/** Random writes, faults and orders, against a kygraph behind the proxy. */
export function chaos({ cluster, proxy, kygraph }, random, { names = 12 } = {}) {
  const { below, pick } = random;
  const muted = new Set();
  const objects = [
    () =>
      configMap(`m${below(names)}`, {
        namespace: `n${below(3)}`,
        data: { a: `${below(3)}` },
        labels: below(2) ? { [TTL]: `${1 + below(3)}h` } : {},
      }),
    () => configMap(`m${below(names)}`, { namespace: `n${below(3)}` }),
    () => policy(`p${below(4)}`, [validateRule(`r${below(3)}`, [pick(['Service', 'ConfigMap', 'Unknown'])])]),
    () => request(`ur-${below(names)}`, {}, { state: 'Pending', retryCount: below(4) }),
  ];
  const hangUp = () => {
    for (const watch of muted) watch.response.destroy();
    muted.clear();
  };
  const faults = [
    () => proxy.inject(({ path }) => FOLLOWED.test(path), pick(BAD_ANSWERS), 1),
    () => pick(proxy.watches().filter(({ path }) => FOLLOWED.test(path)))?.response.destroy(),
    () => {
      const watch = pick(proxy.watches().filter(({ path }) => FOLLOWED.test(path)));
      watch?.mute();
      if (watch) muted.add(watch);
    },
    hangUp,
  ];
  const order = (document, ids) =>
    kygraph.field(document, {
      input: { ids, reason: 'chaos', ...(document === ops.StopLoopsDocument && { acceptKyvernoContinues: true }) },
    });
  return {
    write: () =>
      (below(4) ? cluster.apply(pick(objects)()) : cluster.delete(pick(objects)())).catch((error) => {
        if (!hasStatus(error, 404)) throw error;
      }),
    fault: () => pick(faults)(),
    order: () =>
      order(pick([ops.StopLoopsDocument, ops.ResumeLoopsDocument, ops.ResumeLoopsDocument, ops.RequeueLoopsDocument]), [
        pick(LOOPS),
      ]),
    /** Ends the faults and lifts the stops. It requeues nothing: healing is kygraph's job. */
    async calm() {
      proxy.restore();
      hangUp();
      await order(ops.ResumeLoopsDocument, ['controller/resource-hash']);
      await order(ops.ResumeLoopsDocument, LOOPS);
    },
  };
}
