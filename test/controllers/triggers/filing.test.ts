import { describe, expect, test } from 'vitest';
import { intoBatches, requestFor } from '../../../src/controllers/triggers/filing/request.js';
import { decodePage, encodePage, pageName } from '../../../src/controllers/triggers/progress/format.js';
import { mergeTasks, taskOf } from '../../../src/controllers/triggers/task.js';
import { OwnWrites } from '../../../src/controllers/update-request/own-writes.js';
import { NO_REQUEST_ANNOTATIONS } from '../../../src/engine/plan/request-annotations.js';
import { readBackgroundRules } from '../../../src/engine/policy/background-rule.js';
import { POLICY_KINDS } from '../../../src/engine/policy/policy.js';
import { readPolicy } from '../../../src/engine/policy/read-policy.js';
import { isLaterVersion } from '../../../src/kube/object.js';
import { systemClock } from '../../../src/runtime/clock.js';
import { KeyedQueue } from '../../../src/runtime/queues/keyed-queue.js';
import progressV1 from '../../fixtures/trigger-progress-v1.json' with { type: 'json' };
import { celCopying, copying, logging } from '../../support/trigger-policies.js';

const dutyOf = (policy) =>
  readBackgroundRules(
    readPolicy(
      POLICY_KINDS.find(({ kind }) => kind === policy.kind),
      policy,
    ),
  )[0];

describe('stored progress', () => {
  test('of format version 1 opens whole, and is written back the same', () => {
    const page = decodePage(progressV1.data);
    expect([pageName(page.header, page.index), encodePage(page)]).toEqual([progressV1.metadata.name, progressV1.data]);
  });

  test.for([
    [{ version: '2' }, 'format version 2'],
    [{ version: undefined }, 'no valid version'],
    [{ page: '-1' }, 'key page'],
    [{ rule: '{"removal":"all"}' }, 'key rule'],
    [{ triggers: '{"a":1}' }, 'key triggers'],
    [{ triggers: '{' }, 'key triggers'],
  ])('with %j is refused', ([damage, why]) => {
    expect(() => decodePage({ ...progressV1.data, ...damage })).toThrow(why);
  });
});

test.for([
  ['{{ request.userInfo.username }}', true],
  ['{{ serviceAccountName }}', true],
  ['{{ request.object.spec.serviceAccountName }}', false],
  ['see request.userInfo', false],
])('whether the data %s needs the requester', ([value, needs]) => {
  expect(dutyOf(copying('p', 'n', { data: { data: { serviceAccountName: value } } })).needsRequester).toBe(needs);
});

test('what goes with a policy depends on how its output is made', () => {
  const removal = (generate) => dutyOf(copying('p', 'n', { synchronize: true, ...generate })).removal;
  expect([
    removal({}),
    removal({ cloneList: { kinds: ['v1/Secret'] } }),
    removal({ clone: { name: 'a' } }),
    removal({ orphanDownstreamOnPolicyDelete: true }),
    removal({ synchronize: false }),
    dutyOf(celCopying('p', 'n')).removal,
  ]).toEqual(['all', 'all', 'data', 'nothing', 'nothing', 'data']);
});

test('versions are compared as numbers, and others not at all', () => {
  expect([isLaterVersion('10', '9'), isLaterVersion('9', '10'), isLaterVersion('b', 'a')]).toEqual([
    true,
    false,
    false,
  ]);
});

test('a mutation has a request to itself, named after its event', () => {
  const backgroundRule = dutyOf(logging('p', 'n', ['CREATE']));
  const trigger = { apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'n', name: 'web', uid: 'u' };
  const works = ['u 1', 'u 1', 'u 2'].map((dedupeKey) => ({
    trigger,
    requestAnnotations: NO_REQUEST_ANNOTATIONS,
    operation: 'CREATE',
    dedupeKey,
  }));
  const [first, again, next] = intoBatches(backgroundRule, works).map((batch) => requestFor(backgroundRule, batch));
  expect(again).toEqual(first);
  expect(next.metadata.name).not.toBe(first.metadata.name);
  expect(first).toMatchObject({
    metadata: { labels: { 'mutate.updaterequest.kyverno.io/trigger-apiversion': 'apps-v1' } },
    spec: { requestType: 'mutate', policy: 'p', rule: 'r', resource: trigger },
  });
});

test('a flood of updates is merged, and keeps the first and last state and the deletion', () => {
  const queue = new KeyedQueue(systemClock, mergeTasks, () => {});
  for (let version = 1; version <= 1000; version++)
    queue.add('u', taskOf({ events: [{ operation: 'UPDATE', old: version - 1, object: version }] }));
  queue.add('u', taskOf({ events: [{ operation: 'DELETE', object: 1000 }] }));
  expect(queue.take(10, () => true)).toEqual([]);
  queue.unblock('u');
  const [[, { events }]] = queue.take(10, () => false);
  expect(events).toHaveLength(17);
  expect(events.slice(-2)).toMatchObject([{ old: 15, object: 1000 }, { operation: 'DELETE' }]);
});

test('an event that overtakes the answer to its write is still known as our own', async () => {
  const ownWrites = new OwnWrites();
  const type = { group: '', resource: 'configmaps' };
  const metadata = { namespace: 'n', name: 'a', uid: 'u', resourceVersion: '7' };
  const origin = { backgroundRules: ['d'], depth: 0 };
  const told = [];
  await ownWrites.track({ action: 'create', type, object: { metadata } }, origin, async () => {
    for (const version of ['7', '8']) ownWrites.attribute(type, metadata, version, (found) => told.push(found));
    return { metadata };
  });
  expect(told).toEqual([origin, undefined]);
});
