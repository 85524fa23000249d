import { Catalog } from '../../kube/discovery/catalog.js';
import type { JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { KyvernoConfig } from '../kyverno-config.js';
import { placeOf } from '../lookup.js';
import type { EngineReader } from '../reader.js';
import { fromText, OPTIONAL_READS, type ReaderState, type ReadName } from './protocol.js';

export interface Link {
  read(name: ReadName, args: readonly unknown[], isOfTargets: boolean): Promise<unknown>;
  readonly catalog: () => unknown;
  /** Throws what the main thread's reader threw. */
  readonly config: () => unknown;
  readonly exceptions: (() => unknown) | undefined;
  readonly pause: NonNullable<EngineReader['pause']>;
}

const catalogOf = memoized(({ types, unavailable }: Catalog) => new Catalog(types, unavailable));
const configOf = memoized((data: JsonRecord) => new KyvernoConfig(data));

/** These cannot usefully change within one job, and each trigger of a request asks for them. */
const ASKED_ONCE: readonly ReadName[] = ['exceptions', 'openApi', 'policyRole'];

/** The reader of a job in an evaluation thread. The main thread makes each read, so it sees all that the job depends on. */
export function remoteReader({ now, presumesOutputIsNew, members, objects }: ReaderState, link: Link): EngineReader {
  let answers: Map<string, Promise<unknown>> | undefined;
  const remote =
    (name: ReadName, isOfTargets = false) =>
    (...args: unknown[]): Promise<never> => {
      if (!ASKED_ONCE.includes(name)) return link.read(name, args, isOfTargets) as Promise<never>;
      const key = JSON.stringify([name, args]);
      const answer = answers?.get(key) ?? link.read(name, args, false);
      (answers ??= new Map()).set(key, answer);
      return answer as Promise<never>;
    };
  const reader: EngineReader = {
    catalog: catalogOf(link.catalog() as Catalog),
    presumesOutputIsNew,
    get: (type, namespace, name, subresource) => {
      const known = subresource ? undefined : objects?.get(placeOf(type, namespace, name));
      return known ? Promise.resolve(fromText(known) as JsonRecord) : remote('get')(type, namespace, name, subresource);
    },
    list: remote('list'),
    call: remote('call'),
    globalContext: remote('globalContext'),
    openApi: remote('openApi'),
    exceptions: async (component) =>
      !component && link.exceptions ? (link.exceptions() as JsonRecord[]) : remote('exceptions')(component),
    targets: members.includes('targets') ? { get: remote('get', true), list: remote('list', true) } : undefined,
    config: () => configOf(link.config() as JsonRecord),
    now: () => now,
    pause: link.pause,
  };
  for (const name of OPTIONAL_READS) if (members.includes(name)) Object.assign(reader, { [name]: remote(name) });
  return reader;
}
