import { within } from '../../runtime/clock.js';
import { FairGate } from '../../runtime/queues/fair-gate.js';

const AT_ONCE = 24;
/** A list that takes longer gives up its turn, so that an API which hangs keeps no other waiting. */
const TURN_MS = 2000;

/** Lets many small lists share a few connections. A TLS handshake takes more CPU time than such a list does. */
export class ListTurns {
  readonly #gate = new FairGate({ inAll: AT_ONCE, forEach: AT_ONCE });

  take<T>(list: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      void this.#gate.pass(['', ''], () => within(TURN_MS, list().then(resolve, reject), undefined));
    });
  }
}
