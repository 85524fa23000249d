import type { KubeWriter } from '../../kube/client/client.js';
import { FencedError } from '../../kube/leader/fenced-writer.js';
import { isAborted } from '../../runtime/abort.js';
import type { Clock } from '../../runtime/clock.js';
import { retry } from '../../runtime/retry.js';
import { WakeUp } from '../../runtime/wake-up.js';
import type { LoopName, WriteGate } from './write-gate.js';

export interface WriteLoopOptions {
  readonly clock: Clock;
  readonly writeGate: WriteGate;
  readonly loop: LoopName;
  readonly hasWork: () => boolean;
  /** One step of the work. Its writer outlasts Kyverno's return, since Kyverno would not finish what it has begun. */
  readonly work: (writer: KubeWriter) => Promise<void>;
  /** Called whenever `failure` may have changed. */
  readonly changed: () => void;
}

const BACKOFF = { firstMs: 250, longestMs: 25_000 };

/** Takes steps for as long as there is work and this replica may write, and backs off after one that throws. */
export class WriteLoop {
  readonly #wakeUp = new WakeUp();
  /** Call it when `hasWork` may have become true. */
  readonly wake = this.#wakeUp.wake;
  /** What the last step threw. Losing the right to write is no failure. */
  failure: unknown;

  constructor(private readonly options: WriteLoopOptions) {}

  async run(signal: AbortSignal): Promise<void> {
    const { clock, writeGate, loop, hasWork, work, changed } = this.options;
    const step = async (): Promise<void> => {
      if (!writeGate.mayWrite(loop) || !hasWork()) return;
      await writeGate.write(loop, (_, { finisher }) => work(finisher));
      this.failure = undefined;
      this.wake();
    };
    const onFailure = (error: unknown): void => {
      if (!(error instanceof FencedError)) this.failure = error;
      changed();
    };
    writeGate.changed.on(this.wake, signal);
    while (!isAborted(signal)) {
      await retry(step, { clock, backoff: BACKOFF, signal, onFailure });
      changed();
      await this.#wakeUp.wait(signal);
    }
  }
}
