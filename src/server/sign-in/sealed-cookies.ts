import { hash, hkdfSync } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { parseCookie, stringifySetCookie } from 'cookie';
import { EncryptJWT, jwtDecrypt } from 'jose';

/** A browser keeps 4,096 bytes in a cookie, and Node takes 16 KiB of headers. */
const PART_LENGTH = 3800;
const MAX_PARTS = 3;

export class CookieTooLargeError extends Error {}

/** Cookies that no script can see and only kygraph can read. Replicas that share the secret need share nothing else. */
export class SealedCookies {
  readonly #key: Uint8Array;
  readonly #prefix: string;

  constructor(
    private readonly root: URL,
    secret: string | Uint8Array,
  ) {
    this.#key = new Uint8Array(hkdfSync('sha256', secret, root.href, 'kygraph cookies', 32));
    // With `__Host-`, no sibling site can set it. The digest is there because a host's cookies go to all its ports.
    const guard = root.protocol === 'https:' ? (root.pathname === '/' ? '__Host-' : '__Secure-') : '';
    this.#prefix = `${guard}kygraph-${hash('sha256', root.href).slice(0, 6)}-`;
  }

  /** Undefined if it is missing, has expired, or was not sealed under this name and secret. */
  async read<T>(request: IncomingMessage, name: string): Promise<T | undefined> {
    const cookies = parseCookie(request.headers.cookie ?? '');
    const sealed = this.#partsOf(name).map((part) => cookies[part] ?? '');
    if (!sealed[0]) return undefined;
    const opened = await jwtDecrypt<{ value: T }>(sealed.join(''), this.#key, { subject: name }).catch(() => undefined);
    return opened?.payload.value;
  }

  async write(response: ServerResponse, name: string, value: unknown, endsAt: number): Promise<void> {
    const sealed = await new EncryptJWT({ value })
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .setSubject(name)
      .setExpirationTime(new Date(endsAt))
      .encrypt(this.#key);
    if (sealed.length > PART_LENGTH * MAX_PARTS) throw new CookieTooLargeError();
    this.#set(response, name, sealed, Math.ceil((endsAt - Date.now()) / 1000));
  }

  clear(response: ServerResponse, name: string): void {
    this.#set(response, name, '', 0);
  }

  #set(response: ServerResponse, name: string, sealed: string, maxAge: number): void {
    const { protocol, pathname } = this.root;
    const path = pathname.replace(/(?<=.)\/$/, '');
    const shared = { path, httpOnly: true, secure: protocol === 'https:', sameSite: 'lax' } as const;
    for (const [index, part] of this.#partsOf(name).entries()) {
      const value = sealed.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH);
      response.appendHeader(
        'set-cookie',
        stringifySetCookie({ ...shared, name: part, value, maxAge: value ? maxAge : 0 }),
      );
    }
  }

  #partsOf(name: string): string[] {
    return Array.from({ length: MAX_PARTS }, (_, index) => `${this.#prefix}${name}-${index}`);
  }
}
