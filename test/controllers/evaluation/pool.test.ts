import { expect, onTestFinished, test, vi } from 'vitest';
import { memoryReader } from '../../../conformance/memory-reader.js';
import { SlowedError } from '../../../src/controllers/evaluation/conduct.js';
import { Evaluation } from '../../../src/controllers/evaluation/evaluation.js';
import { Allowance, EvaluationPool } from '../../../src/controllers/evaluation/pool.js';
import { EvaluationThread } from '../../../src/controllers/evaluation/thread.js';
import { LimitError } from '../../../src/engine/limits.js';
import { planRequest } from '../../../src/engine/plan/plan-request.js';
import { UnsupportedError } from '../../../src/engine/plan/plan.js';
import { readRequest } from '../../../src/engine/plan/request.js';
import { readBackgroundRules } from '../../../src/engine/policy/background-rule.js';
import { policyKindNamed } from '../../../src/engine/policy/policy.js';
import { readPolicy } from '../../../src/engine/policy/read-policy.js';
import { ApiError } from '../../../src/kube/errors.js';
import { FairGate } from '../../../src/runtime/queues/fair-gate.js';
import { catalog, classicPolicy, object, request } from '../../engine/support.js';
import { manualClock } from '../../support/clock.js';
import { costlyCondition } from '../../support/costly.js';

const type = catalog.find({ group: '', resource: 'configmaps' });
const source = object('ConfigMap', 'team/source', { data: { big: 1234567890123456789n } });
const generate = { apiVersion: 'v1', kind: 'ConfigMap', name: 'made', namespace: 'team' };
const copying = (rule = {}) =>
  classicPolicy({ generate: { ...generate, data: { spec: '{{ request.object.data }}' } }, ...rule });
const planning = (policy) => ({ request: readRequest(request('generate', source)), policy });
const reader = (overrides = {}) => memoryReader(catalog, [source], overrides);

function start() {
  const clock = manualClock();
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  return { clock, pool: new EvaluationPool(clock, lifetime.signal) };
}

/** A rule of a namespace's policy, or of the cluster's, and a trigger in the namespace `where`. */
function asking(expression, namespace, where = namespace) {
  const policy = classicPolicy({ generate, celPreconditions: [{ name: 'c', expression }] }, namespace);
  policy.metadata.uid = `uid-${namespace}`;
  const [backgroundRule] = readBackgroundRules(readPolicy(policyKindNamed(policy.kind), policy));
  return {
    policy,
    backgroundRule,
    trigger: { type, subresource: '', operation: 'CREATE', object: object('ConfigMap', `${where}/t`) },
  };
}

const TOO_MANY_STEPS = 'size(lists.range(10000000)) > 0';

/** After one long evaluation, the rule reaches its limit three times. */
async function strikeOut(pool, input, options?) {
  const long = { ...input, policy: asking(costlyCondition(8), input.policy.metadata.namespace).policy };
  await expect(pool.run('applies', long, reader(), { ...options, allowance: new Allowance(1) })).rejects.toThrow();
  for (let strike = 0; strike < 3; strike++)
    await expect(pool.run('applies', input, reader(), options)).rejects.toBeInstanceOf(LimitError);
}

test('a plan from a thread is the plan that the engine makes in place, with exact numbers', async () => {
  const { pool } = start();
  const input = planning(copying());
  const expected = await planRequest(input.request, input.policy, reader());
  expect(expected.writes[0].object.spec.big).toBe(1234567890123456789n);
  // The policy travels whole, then to be kept, and then by its number.
  for (let run = 0; run < 3; run++) expect(await pool.plan(input, reader())).toEqual(expected);
});

test("a read's error comes back as the very same error", async () => {
  const error = new ApiError(403, { message: 'private' });
  const { failures } = await start().pool.plan(planning(copying()), reader({ get: () => Promise.reject(error) }));
  expect(failures[0]).toBe(error);
});

test("the engine's own errors keep their class", async () => {
  const policy = copying({
    context: [{ name: 'image', imageRegistry: { reference: 'a' } }],
    preconditions: [{ key: '{{ image }}', operator: 'Equals', value: 'a' }],
  });
  await expect(start().pool.plan(planning(policy), reader())).rejects.toBeInstanceOf(UnsupportedError);
});

test('a value that is nested too deeply fails its own job and no other', async () => {
  const { pool } = start();
  const deep = Array.from({ length: 100_000 }).reduce((inner) => [inner], []);
  const project = (data) => pool.run('project', { expression: 'length(@)', data });
  expect(await Promise.allSettled([project([1]), project(deep), project([1, 2])])).toMatchObject([
    { value: { value: 1 } },
    { reason: expect.any(LimitError) },
    { value: { value: 2 } },
  ]);
});

test("another namespace's job does not wait behind costly ones", async () => {
  const { pool } = start();
  const ended = [];
  const run = (input) =>
    pool
      .run('applies', input, reader())
      .catch(() => 'failed')
      .then((result) => ended.push(result));
  const costly = asking(costlyCondition(8), 'careless');
  await Promise.all([run(costly), run(costly), run(asking('true', 'other'))]);
  expect(ended).toEqual([true, 'failed', 'failed']);
});

test('a job that starts again in a slow thread does not make its apiCall again', async () => {
  const call = vi.fn(async () => 'answer');
  const policy = copying({
    context: [{ name: 'posted', apiCall: { method: 'POST', service: { url: 'http://service.example' } } }],
    preconditions: [{ key: '{{ posted }}', operator: 'Equals', value: 'answer' }],
  });
  policy.spec.rules.push({ ...asking(costlyCondition(8)).policy.spec.rules[0], name: 'costly' });
  const input = planning(policy);
  input.request.ruleContext.push({ ...input.request.ruleContext[0], rule: 'costly' });
  const attempts = vi.spyOn(Evaluation.prototype, 'attemptIn');
  onTestFinished(() => attempts.mockRestore());
  const { failures } = await start().pool.plan(input, reader({ call }));
  expect(failures).toEqual([expect.any(LimitError)]);
  expect([attempts.mock.calls.length, call.mock.calls.length]).toEqual([2, 1]);
});

test('a rule that keeps reaching its limit is named, rests, and is then tried once more', async () => {
  const { pool, clock } = start();
  const costly = asking(TOO_MANY_STEPS, 'careless');
  await strikeOut(pool, costly);
  expect(pool.slowedRules).toMatchObject([{ policyUid: 'uid-careless', rule: 'r' }]);
  await expect(pool.run('applies', costly, reader())).rejects.toBeInstanceOf(SlowedError);
  await clock.advance(5000);
  const both = await Promise.allSettled([pool.run('applies', costly, reader()), pool.run('applies', costly, reader())]);
  expect(both.map(({ reason }) => reason.constructor)).toEqual([LimitError, SlowedError]);
  expect(await pool.run('applies', asking('true', 'careless'), reader())).toBe(true);
  await clock.advance(600_000);
  expect(pool.slowedRules).toEqual([]);
});

test("one namespace's objects do not slow a policy of the cluster for the others", async () => {
  const { pool } = start();
  const expression = `object.metadata.namespace != "careless" || ${TOO_MANY_STEPS}`;
  await strikeOut(pool, asking(expression, undefined, 'careless'));
  expect(await pool.run('applies', asking(expression, undefined, 'other'), reader())).toBe(true);
});

test("a caller's costly question is not held against the policy", async () => {
  const { pool } = start();
  await strikeOut(pool, asking(TOO_MANY_STEPS, 'team'), { caller: 'someone' });
  expect(pool.slowedRules).toEqual([]);
});

test('jobs whose allowance is spent are not begun', async () => {
  const { pool } = start();
  const allowance = new Allowance(200);
  const run = (expression) => pool.run('applies', asking(expression, 'team'), reader(), { allowance });
  await expect(run(costlyCondition(8))).rejects.toThrow('takes too long');
  await expect(run('true')).rejects.toThrow('takes too long');
  expect(allowance.isSpent).toBe(true);
});

/** A thread in which one job waits for a read, and a way to attempt another. */
function threadWith(limits) {
  const ended = vi.fn();
  const thread = new EvaluationThread(
    { isQuick: false, turnMs: 60_000, hangMs: 60_000, heapMib: 384, ...limits },
    ended,
  );
  const reads = new FairGate({ inAll: 2, forEach: 2 });
  const attempt = (name, input, reader?) =>
    new Evaluation({ name, input, reader, share: ['', ''], reads }).attemptIn(thread);
  const waiting = attempt('plan', planning(copying()), reader({ get: () => new Promise(() => undefined) }));
  return { ended, attempt, waiting };
}

test('a thread that hangs is ended, and only the job whose turn it was is blamed', async () => {
  const { ended, attempt, waiting } = threadWith({ hangMs: 1000 });
  expect(await attempt('applies', asking(costlyCondition(8), 'careless'), reader())).toEqual({
    how: 'lost',
    loss: 'time',
  });
  expect(await waiting).toEqual({ how: 'lost', loss: 'innocent' });
  expect(ended).toHaveBeenCalledOnce();
});

test('a thread that fills its heap is ended, and only the job whose turn it was is blamed', async () => {
  const { ended, attempt, waiting } = threadWith({ heapMib: 32 });
  const input = { expression: '[*].{a: [@, @], b: [@, @]}', data: Array(500_000).fill(0) };
  expect(await attempt('project', input)).toEqual({ how: 'lost', loss: 'memory' });
  expect(await waiting).toEqual({ how: 'lost', loss: 'innocent' });
  expect(ended).toHaveBeenCalledOnce();
});
