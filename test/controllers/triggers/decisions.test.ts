import { afterAll, expect, test } from 'vitest';
import { memoryReader } from '../../../conformance/memory-reader.js';
import { EvaluationPool } from '../../../src/controllers/evaluation/pool.js';
import { snapshotOf } from '../../../src/controllers/object-cache/object-cache.js';
import { decide } from '../../../src/controllers/triggers/decision/decide.js';
import { mergeTasks, taskOf } from '../../../src/controllers/triggers/task.js';
import { NO_REQUEST_ANNOTATIONS } from '../../../src/engine/plan/request-annotations.js';
import { Revision } from '../../../src/engine/policy/authorship.js';
import { readBackgroundRules } from '../../../src/engine/policy/background-rule.js';
import { policyKindNamed } from '../../../src/engine/policy/policy.js';
import { readPolicy } from '../../../src/engine/policy/read-policy.js';
import { systemClock } from '../../../src/runtime/clock.js';
import { KeyedQueue } from '../../../src/runtime/queues/keyed-queue.js';
import { catalog, classicPolicy, object } from '../../engine/support.js';

const lifetime = new AbortController();
const evaluator = new EvaluationPool(systemClock, lifetime.signal);
afterAll(() => lifetime.abort());

const type = catalog.find({ group: '', resource: 'configmaps' });
const trigger = object('ConfigMap', 'n/a');
const versionOf = (version) => {
  const metadata = { ...trigger.metadata, resourceVersion: `${version}`, creationTimestamp: '2026-01-01T00:00:00Z' };
  return snapshotOf(type, { ...trigger, metadata }, 'whole');
};

/** Its second generation, made after the trigger. */
function editedPolicy(operations) {
  const policy = classicPolicy({
    match: { any: [{ resources: { kinds: ['ConfigMap'], operations } }] },
    mutate: { mutateExistingOnPolicyUpdate: true, targets: [{ apiVersion: 'v1', kind: 'Secret' }] },
  });
  Object.assign(policy.metadata, { generation: 2, resourceVersion: '900', creationTimestamp: '2026-01-02T00:00:00Z' });
  const [backgroundRule] = readBackgroundRules(readPolicy(policyKindNamed(policy.kind), policy));
  return { policy, backgroundRule, revision: new Revision(policy) };
}

/** Decides on each event in turn, as rounds do, and gives the work that is filed. */
async function worksFor(ruleRevision, entry, events) {
  const queue = new KeyedQueue(systemClock, mergeTasks, () => {});
  for (const event of events) queue.add('u', taskOf({ events: [event] }));
  const [[uid, task]] = queue.take(1, () => false);
  const watched = { trigger: () => ({ type, object: events.at(-1).object }), countsStatus: () => false };
  const input = {
    ...ruleRevision,
    evaluator,
    uid,
    watched,
    reader: memoryReader(catalog, []),
    requestAnnotations: NO_REQUEST_ANNOTATIONS,
    kyvernoUntil: 0,
    hadWebhook: () => false,
    handlingOf: () => 'missed',
  };
  const works = [];
  for (let first = 0; first < task.events.length; first++) {
    const decision = await decide({ ...input, entry, task: { ...task, events: task.events.slice(first) } });
    entry = decision.entry;
    works.push(...decision.works);
  }
  return works;
}

const { version, digest } = versionOf(1);
const onRecord = { type: 'v1/ConfigMap', namespace: 'n', name: 'a', version, digest, generation: 1 };

test.for([
  ["kygraph's own write", { isOwn: true, entry: onRecord }],
  ["kygraph's own write to a trigger that is not on record", { isOwn: true }],
  ["a flood of kygraph's own writes", { isOwn: true, entry: onRecord, updates: 40 }],
  ['an update that the rule does not match', { operations: ['CREATE'], entry: onRecord }],
  ['an update that is only recorded for its deletion', { operations: ['CREATE', 'DELETE'] }],
])('an edit of the policy reaches a trigger once, from behind %s', async ([, options]) => {
  const { isOwn = false, entry, updates = 1, operations } = options;
  const ruleRevision = editedPolicy(operations);
  const writes = Array.from({ length: updates }, (_, index) => {
    return { operation: 'UPDATE', type, old: versionOf(index + 1), object: versionOf(index + 2), isOwn };
  });
  const found = { operation: 'FOUND', type, object: writes.at(-1).object, since: ruleRevision.revision.edited };
  expect(await worksFor(ruleRevision, entry, [...writes, found, found])).toMatchObject([{ operation: 'CREATE' }]);
});
