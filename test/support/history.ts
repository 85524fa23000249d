import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, vi } from 'vitest';

const FIELDS = 'cursor at type resource { kind namespace name } findingCode policyName actor inferred summary gapSince';

export const HISTORY = `query ($filter: HistoryFilter, $first: Int! = 100, $after: String) {
  history(filter: $filter, first: $first, after: $after) {
    nodes { ${FIELDS} } pageInfo { hasNextPage endCursor } totalCount synced visibility headCursor problems { message } } }`;

export const HISTORY_EVENTS = `subscription ($filter: HistoryFilter, $after: String) {
  historyEvents(filter: $filter, after: $after) { ${FIELDS} } }`;

/** Gives paths in a folder that lasts as long as the test file. */
export function useStoreFiles() {
  const folder = mkdtempSync(join(tmpdir(), 'kygraph-history-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  let count = 0;
  return () => join(folder, `${++count}.sqlite`);
}

/** On a busy machine a watch can lapse, and leave a gap that is none of a test's doing. */
export const lessGaps = (events) => events.filter(({ type }) => type !== 'GAP');

/** Oldest first. */
export const eventsOf = async (client, filter?) => lessGaps(await client.all(HISTORY, { filter })).reverse();

export const untilRecording = (client) =>
  vi.waitUntil(async () => (await client.send(HISTORY)).data?.history?.synced, { timeout: 40_000, interval: 125 });

/** Collects a subscription's events, and its errors. */
export function followHistory(client, variables, transport = 'ws') {
  const state = { events: [], errors: [], isOpen: false };
  const close = client.transports[transport].subscribe(
    { query: HISTORY_EVENTS, variables },
    {
      next({ data, errors = [] }) {
        state.isOpen = true;
        state.errors.push(...errors);
        state.events.push(...(data?.historyEvents ?? []));
      },
      error: (error) => state.errors.push(...[error].flat()),
      complete: () => undefined,
    },
  );
  return Object.assign(state, { close });
}

/** As Kyverno's admission controller writes it. */
export const denial = (name, { namespace = 'shop', home = undefined, note = 'no' } = {}) => ({
  apiVersion: 'events.k8s.io/v1',
  kind: 'Event',
  metadata: { name: `denied-${name}`, namespace: home ?? 'default' },
  eventTime: new Date().toISOString().replace('Z', '000Z'),
  reportingController: 'kyverno-admission',
  reportingInstance: 'kyverno-admission-0',
  action: 'Resource Blocked',
  reason: 'PolicyViolation',
  type: 'Warning',
  regarding: { apiVersion: 'kyverno.io/v1', kind: home ? 'Policy' : 'ClusterPolicy', namespace: home, name: 'strict' },
  related: { apiVersion: 'v1', kind: 'ConfigMap', namespace, name },
  note: `ConfigMap ${namespace}/${name}: [main] fail (blocked); ${note}`,
});

/** The tests' own client has kygraph's name. */
export const editAsUser = ({ admin }, { metadata: { namespace, name } }, data) =>
  admin.patch(
    `/api/v1/namespaces/${namespace}/configmaps/${name}`,
    { data },
    { query: { fieldManager: 'kubectl-edit' } },
  );
