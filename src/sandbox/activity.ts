import type { KubeWriter } from '../kube/client/client.js';
import { isAborted } from '../runtime/abort.js';
import { sleep, systemClock } from '../runtime/clock.js';
import { generateRequest, growBacklog, REQUESTS } from './stuck-backlog.js';

const STEP_MS = 2000;
const STEPS_IN_A_ROUND = 6;
const CONFIG_MAPS = '/api/v1/namespaces/shop/configmaps';
const POLICY = '/apis/kyverno.io/v1/clusterpolicies/require-team-label';

/** Each round, a short-lived ConfigMap expires, an update request fails once and then completes, and one sticks. */
function writesOf(admin: KubeWriter, step: number): (() => Promise<unknown>)[] {
  const round = Math.floor(step / STEPS_IN_A_ROUND);
  const scratch = `scratch-${round}`;
  const request = `ur-demo-${round}`;
  const setStatus = (status: object) => (): Promise<unknown> =>
    admin.patch(`${REQUESTS}/${request}/status`, { status });
  const script = [
    [
      () => admin.create(CONFIG_MAPS, { metadata: { name: scratch, labels: { 'cleanup.kyverno.io/ttl': '6s' } } }),
      () => admin.create(REQUESTS, generateRequest(request)),
    ],
    [setStatus({ state: 'Pending' })],
    [setStatus({ state: 'Pending', retryCount: 1, message: 'the API server timed out' })],
    [() => admin.patch(POLICY, { spec: { emitWarning: round % 2 === 0 } }), () => growBacklog(admin, round)],
    [setStatus({ state: 'Completed', message: null })],
    [() => admin.delete(`${REQUESTS}/${request}`), () => admin.delete(`${CONFIG_MAPS}/${scratch}`)],
  ];
  const tick = (): Promise<unknown> => admin.patch(`${CONFIG_MAPS}/heartbeat`, { data: { beat: String(step) } });
  return [tick, ...(script[step % STEPS_IN_A_ROUND] ?? [])];
}

/** Keeps a few of the example objects changing, so that every subscription has something to show. */
export async function keepBusy(admin: KubeWriter, signal: AbortSignal): Promise<void> {
  for (let step = 0; !isAborted(signal); step++) {
    // The user is free to delete or change any of these, and the show goes on without it.
    for (const write of writesOf(admin, step)) await write().catch(() => undefined);
    await sleep(systemClock, STEP_MS, signal);
  }
}
