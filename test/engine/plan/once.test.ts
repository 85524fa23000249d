import { expect, test } from 'vitest';
import { eventId } from '../../../src/engine/match/admission-event.js';
import { APPLIED_ANNOTATION } from '../../../src/engine/plan/applied-requests.js';
import { annotationsFor, NO_REQUEST_ANNOTATIONS } from '../../../src/engine/plan/request-annotations.js';
import { writtenSubresource } from '../../../src/engine/plan/stored-subresource.js';
import { classicPolicy, object, request, world } from '../support.js';

const appending = classicPolicy({
  mutate: {
    targets: [{ apiVersion: 'v1', kind: 'ConfigMap', namespace: 'team', name: 'log' }],
    patchStrategicMerge: { data: { log: '{{ @ }}x' } },
  },
});

function setUp(overrides = {}) {
  const trigger = object('Pod', 'team/trigger');
  const cluster = world([trigger, object('ConfigMap', 'team/log', { data: { log: '' } })], overrides);
  const admissionRequest = { operation: 'UPDATE', object: trigger, oldObject: trigger };
  const backgroundRule = { requestType: 'mutate', policyKey: 'p', rule: 'r' };
  const event = eventId(backgroundRule, { operation: 'UPDATE', object: trigger.metadata, oldVersion: '1' });
  return {
    fromWebhook: () => request('mutate', trigger, { context: { admissionRequestInfo: { admissionRequest } } }),
    fromWatch: () => ({
      ...request('mutate', trigger),
      metadata: { name: 'ur-kygraph-1', annotations: annotationsFor({ ...NO_REQUEST_ANNOTATIONS, event }) },
    }),
    async logAfter(...requests) {
      for (const one of requests) await cluster.process(one, appending);
      return cluster.find('log');
    },
  };
}

test.for([
  ['fromWebhook', 'fromWatch'],
  ['fromWatch', 'fromWebhook'],
])('an event with a request %s and then one %s is applied once', async (order) => {
  const requests = setUp();
  expect((await requests.logAfter(...order.map((filer) => requests[filer]()))).data.log).toBe('x');
});

test("two of the webhook's requests from one version are two writes", async () => {
  const { fromWebhook, logAfter } = setUp();
  expect((await logAfter(fromWebhook(), fromWebhook())).data.log).toBe('xx');
});

test('a target remembers an unfinished request however many follow it, and few that are finished', async () => {
  const { fromWebhook, logAfter } = setUp({ isUnfinished: (id) => id === slow.metadata.uid });
  const slow = fromWebhook();
  const { data, metadata } = await logAfter(slow, ...Array.from({ length: 50 }, fromWebhook), slow);
  expect(data.log).toHaveLength(51);
  expect(metadata.annotations[APPLIED_ANNOTATION].split(',')).toHaveLength(33);
});

const POD = { group: '', subresources: ['status', 'binding', 'resize', 'ephemeralcontainers'] };
const DEPLOYMENT = { group: 'apps', subresources: ['status', 'scale'] };

test.for([
  [POD, { ephemeralContainers: [{ name: 'debug' }] }, false, 'ephemeralcontainers'],
  [POD, { containers: [{ image: 'a', resources: { limits: { cpu: '1' } } }] }, false, 'resize'],
  [POD, { nodeName: 'worker' }, false, 'binding'],
  [POD, { containers: [{ image: 'b' }] }, false, ''],
  [DEPLOYMENT, { replicas: 2 }, true, 'scale'],
  [DEPLOYMENT, { replicas: 2 }, false, ''],
  [DEPLOYMENT, { paused: true }, true, ''],
])('a watch tells the subresource of a write: %j %j', ([type, change, isScaled, subresource]) => {
  const spec = { replicas: 1, containers: [{ image: 'a' }] };
  expect(writtenSubresource(type, { spec }, { spec: { ...spec, ...change } }, isScaled)).toBe(subresource);
});
