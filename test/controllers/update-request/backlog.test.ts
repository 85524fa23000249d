import { describe, expect, test, vi } from 'vitest';
import { BacklogHistory } from '../../../src/controllers/update-request/backlog-history.js';
import { Backlog, countIn, requestsIn } from '../../../src/controllers/update-request/backlog.js';
import { causeOfFailure } from '../../../src/controllers/update-request/cause.js';
import { LoopDetector } from '../../../src/controllers/update-request/loop-detector.js';
import { oldestFirst, readUpdateRequest } from '../../../src/controllers/update-request/update-request.js';
import { SortedSet } from '../../../src/kube/cache/sorted-set.js';
import { BulkRuns, MAX_TARGETS, PREVIEW_MS } from '../../../src/resolvers/bulk-run/bulk-runs.js';
import { Viewer } from '../../../src/resolvers/common/viewer.js';
import { listRequests } from '../../../src/resolvers/update-request/requests.js';
import { childController } from '../../../src/runtime/abort.js';
import { systemClock } from '../../../src/runtime/clock.js';
import { filed } from '../../support/background.js';
import { namespace } from '../../support/objects.js';

const MINUTE = 60_000;

function requestOf(name, { policy = 'p', trigger = 'shop', metadata = {}, ...options } = {}) {
  const object = filed(name, 'generate', policy, [namespace(trigger)], options);
  return readUpdateRequest({ ...object, metadata: { ...object.metadata, uid: name, ...metadata } });
}

describe('a cause', () => {
  const forbidden = 'User "sa" cannot get resource "deployments/scale" in API group "apps" in the namespace "a"';

  test.each([
    [
      'rule r failed: failed to fetch trigger resource: resource v1/Namespace//a: namespaces "a" not found',
      'MISSING_TRIGGER',
    ],
    ['gpol p failed: failed to fetch trigger resource: <nil>', 'MISSING_TRIGGER'],
    ['resource v1/ConfigMap/a/b: configmaps "b" not found', 'MISSING_TRIGGER'],
    ['rule r failed: failed to fetch trigger resource: context deadline exceeded', 'OTHER_FAILURE'],
    ['the clone source Secret a/b was not found', 'MISSING_SOURCE'],
    [`source resource apps/v1/Deployment/a/b not found: ${forbidden}`, 'MISSING_PERMISSION'],
    ['the policy a/p was not found', 'MISSING_POLICY'],
    [
      "configmaps \"a\" is forbidden: ValidatingAdmissionPolicy 'v' with binding 'b' denied request",
      'ADMISSION_DENIED',
    ],
    ['Cannot create configmaps in namespace a: admission was denied by hook.example.', 'ADMISSION_DENIED'],
    [
      'Service "a" is invalid: spec.ports[0].nodePort: Forbidden: may not be used when `type` is ClusterIP',
      'OTHER_FAILURE',
    ],
    ['Pod "a" is invalid: spec: Forbidden: may not update fields other than image', 'OTHER_FAILURE'],
    ['pods "a" is forbidden: exceeded quota: default', 'OTHER_FAILURE'],
  ])('of %s is %s', (message, type) => expect(causeOfFailure(message).type).toBe(type));

  test("is the same in the API server's words and in ours", () => {
    const ours = causeOfFailure('Forbidden: sa may not get deployments.apps/scale in namespace b.');
    expect(ours.permission).toEqual({ account: 'sa', verb: 'get', resource: 'deployments.apps/scale' });
    expect(causeOfFailure(forbidden).key).toBe(ours.key);
  });

  test('groups other failures by their words, whatever they name', () => {
    const keyOf = (name, why) => causeOfFailure(`Cannot create configmaps "${name}" in namespace ${name}: ${why}.`).key;
    expect(keyOf('shop', 'it took 31s')).toBe(keyOf('team-b', 'it took 2s'));
    expect(keyOf('shop', 'it took 31s')).not.toBe(keyOf('shop', 'the object is invalid'));
  });

  test('is no longer the old message once the request is requeued', () => {
    const metadata = { annotations: { 'kygraph.dev/requeue': '1' } };
    const causeAt = (retryCount) =>
      requestOf('a', { metadata, status: { message: forbidden, retryCount } }).ownCause.type;
    expect([causeAt(0), causeAt(1)]).toEqual(['WAITING', 'MISSING_PERMISSION']);
  });
});

test('groups give the counts and pages that a scan would, through any changes', () => {
  let seed = 7;
  const pick = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const [backlog, truth] = [new Backlog(), new Map()];
  for (let step = 0; step < 3000; step++) {
    const name = `ur-${pick(400)}`;
    const previous = truth.get(name);
    const fresh = requestOf(name, { policy: `p${pick(5)}`, status: { retryCount: pick(3) } });
    const value = { ...fresh, createdAt: previous?.createdAt ?? pick(20) };
    if (previous && pick(3) === 0) {
      truth.delete(name);
      backlog.apply({ type: 'DELETED', value: previous });
    } else {
      truth.set(name, value);
      backlog.apply(previous ? { type: 'MODIFIED', value, previous } : { type: 'ADDED', value });
    }
    if (step % 20 > 0) continue;
    const fits = ({ policyKey, retryCount }) => policyKey !== 'p0' && retryCount >= step % 3;
    const period = { after: [-Infinity, pick(20)][pick(2)], before: [Infinity, pick(20)][pick(2)] };
    const expected = [...truth.values()]
      .filter((request) => fits(request) && request.createdAt > period.after && request.createdAt < period.before)
      .sort(oldestFirst);
    const groups = backlog.groups(fits);
    expect(countIn(groups, period)).toBe(expected.length);
    expect([...requestsIn(groups, period)]).toEqual(expected);
    expect([...requestsIn(groups, period, value)]).toEqual(expected.filter((other) => oldestFirst(other, value) > 0));
  }
});

test.each([3, 1500])('pages hold each match once, in order, with %i policies', async (policies) => {
  const [backlog, ordered] = [new Backlog(), new SortedSet(oldestFirst)];
  for (let index = 0; index < 3000; index++) {
    const value = { ...requestOf(`ur-${index}`, { policy: `p${index % policies}` }), createdAt: index * 1000 };
    for (const cache of [backlog, ordered]) cache.apply({ type: 'ADDED', value });
  }
  const controllers = {
    cluster: { clock: { now: () => 3_000_000 } },
    supervisor: { states: new Map() },
    updateRequest: { backlog, ordered },
  };
  const context = { viewer: new Viewer({}), service: { controllers } };
  const filter = { minAgeSeconds: 1000, createdAfter: 999_000 };
  const pages = [await listRequests(context, filter, { first: 500 })];
  for (const page of pages)
    if (page.hasNextPage)
      pages.push(await listRequests(context, filter, { first: 500, after: page.cursorOf(page.nodes.at(-1)) }));
  expect(pages.map((page) => page.totalCount())).toEqual([1001, 1001, 1001]);
  expect(pages.flatMap(({ nodes }) => nodes.map(({ name }) => name))).toEqual(
    Array.from({ length: 1001 }, (_, index) => `ur-${1000 + index}`),
  );
});

test('the history estimates the past, measures growth, leaves out outages and is bounded', () => {
  let now = 1000 * MINUTE + 1;
  const history = new BacklogHistory({ now: () => now });
  history.begin([{ createdAt: 0 }, { createdAt: now - 25_000 }]);
  history.record(2);
  expect(
    history
      .over(1)
      .map(({ total, estimated }) => `${total}${estimated ? '?' : ''}`)
      .join(),
  ).toBe('1?,1?,1?,2?,2?,2?,2');
  expect(history.growthPerMinute()).toBeUndefined();
  for (let total = 1000; total > 400; total--) {
    now += 1000;
    history.record(total);
  }
  expect(history.growthPerMinute()).toBeCloseTo(-60, -1);
  history.record(undefined);
  now += 2 * MINUTE;
  expect([history.over(1), history.growthPerMinute()]).toEqual([[], undefined]);
  history.record(5);
  now += 100_000 * MINUTE;
  expect([history.over(360).length, history.over(60).length, history.growthPerMinute()]).toEqual([361, 361, 0]);
});

test("a loop is one trigger's output being undone five times in ten minutes", () => {
  let now = 0;
  const loops = new LoopDetector({ now: () => now });
  const oldObject = { metadata: { labels: { 'generate.kyverno.io/policy-name': 'p' } } };
  const context = { admissionRequestInfo: { admissionRequest: { operation: 'DELETE', oldObject } } };
  for (let count = 0; count < 10; count++) {
    now += 3 * MINUTE;
    loops.noteCompleted(requestOf('slow', { context, trigger: 'slow' }));
  }
  for (let count = 0; count < 10; count++) {
    loops.noteCompleted(requestOf('harmless'));
    loops.noteCompleted(requestOf('spread', { context, trigger: `team-${count}` }));
  }
  expect(loops.active).toEqual([]);
  for (let count = 0; count < 5; count++) loops.noteCompleted(requestOf('again', { context }));
  expect(loops.causeOf(requestOf('next')).explanation).toMatch(/p generates .* deleted and made again/);
  expect(loops.causeOf(requestOf('other', { trigger: 'team-1' }))).toBeUndefined();
  now += 10 * MINUTE;
  expect([loops.active, loops.causeOf(requestOf('next'))]).toEqual([[], undefined]);
});

describe('bulk runs', () => {
  function setUp({ onTestFinished }) {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    return new BulkRuns(systemClock, childController().signal);
  }

  test('keep to their rate, outlast the expiry of a preview, and stop when cancelled', async (context) => {
    const runs = setUp(context);
    const [run, unused] = [runs.preview('a', {}, Array(10_000).fill('uid')), runs.preview('a', {}, ['uid'])];
    const act = vi.fn(async () => ({ result: 'changed' }));
    void runs.start(run.id, 5, act);
    await vi.advanceTimersByTimeAsync(PREVIEW_MS + 100);
    expect([runs.get(run.id).changed, runs.get(unused.id)]).toEqual([3001, undefined]);
    await runs.cancel(run.id);
    await vi.advanceTimersByTimeAsync(MINUTE);
    expect([runs.get(run.id).state, act.mock.calls.length]).toEqual(['CANCELLED', 3001]);
  });

  test("are bounded, and one caller's never push out another's", (context) => {
    const runs = setUp(context);
    const theirs = runs.preview('b', {}, ['uid']);
    for (let count = 0; count < 50; count++) runs.preview('a', {}, ['uid']);
    expect(runs.ownedBy('a')).toHaveLength(20);
    const large = Array(MAX_TARGETS).fill('uid');
    for (let count = 0; count < 3; count++) runs.preview('a', {}, large);
    expect(runs.ownedBy('a')).toHaveLength(2);
    expect([...'cdefgh'].map((owner) => Boolean(runs.preview(owner, {}, large)))).toEqual([
      true,
      true,
      true,
      true,
      true,
      false,
    ]);
    expect(runs.get(theirs.id).state).toBe('PREVIEWED');
  });
});
