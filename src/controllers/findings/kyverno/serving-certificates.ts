import type { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { connect } from 'node:tls';
import type { Clock } from '../../../runtime/clock.js';
import { Emitter } from '../../../runtime/emitter.js';
import type { Address } from '../../installation/webhooks.js';

/** The webhook's own certificate comes first. `unreachable` if no handshake came about. */
type Served = readonly X509Certificate[] | 'unreachable';

const REFRESH_MS = 20_000;
const TIMEOUT_MS = 3000;

/** Nothing is sent over the connection, and the certificate is what is being judged, so it need not be trusted. */
function handshake({ host, port }: Address): Promise<Served> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, servername: isIP(host) ? undefined : host, rejectUnauthorized: false });
    socket.unref();
    socket.setTimeout(TIMEOUT_MS, () => socket.destroy());
    socket.on('error', () => undefined).once('close', () => resolve('unreachable'));
    socket.once('secureConnect', () => {
      const chain: X509Certificate[] = [];
      for (let link = socket.getPeerX509Certificate(); link; link = link.issuerCertificate) chain.push(link);
      resolve(chain);
      socket.end();
    });
  });
}

/** The certificates that webhooks present. Asking them takes no right to the Secret that holds the private key. */
export class ServingCertificates {
  readonly changed = new Emitter();
  readonly #known = new Map<string, { served: Served | undefined; askedAt: number }>();

  constructor(private readonly clock: Clock) {}

  /** Undefined until the first handshake has ended. */
  at(address: Address): Served | undefined {
    const key = `${address.host}:${address.port}`;
    const entry = this.#known.get(key) ?? { served: undefined, askedAt: -Infinity };
    this.#known.set(key, entry);
    if (this.clock.monotonic() - entry.askedAt > REFRESH_MS) {
      entry.askedAt = this.clock.monotonic();
      void handshake(address).then((served) => {
        const isNews = served.toString() !== entry.served?.toString();
        entry.served = served;
        if (isNews) this.changed.emit();
      });
    }
    return entry.served;
  }
}
