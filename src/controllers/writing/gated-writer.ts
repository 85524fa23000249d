import type { KubeWriter } from '../../kube/client/client.js';
import type { FairGate } from '../../runtime/queues/fair-gate.js';
import type { Share } from '../../runtime/queues/fair-queue.js';

/** A writer each of whose requests waits for its turn. */
export function gated(writer: KubeWriter, gate: FairGate, share: Share): KubeWriter {
  return {
    create: (...args) => gate.pass(share, () => writer.create(...args)),
    update: (...args) => gate.pass(share, () => writer.update(...args)),
    patch: (...args) => gate.pass(share, () => writer.patch(...args)),
    delete: (...args) => gate.pass(share, () => writer.delete(...args)),
  };
}
