import type { StatusReader } from '../../kube/cache-status.js';
import { coalesce } from '../../kube/emitter.js';
import { follow } from '../../kube/follow.js';
import { asRecord, type JsonRecord } from '../../kube/json.js';
import { compareText } from '../../kube/sorted-set.js';
import { Store, type StoreReader } from '../../kube/store.js';
import type { ControllerContext } from '../context.js';
import { Controller } from '../loop.js';
import type { LoopState } from '../supervisor.js';
import type { ApiCaller } from './api-caller.js';
import { type EntryDefinition, GLOBAL_CONTEXT_ENTRIES, readEntry } from './definition.js';
import { ContextEntry, contextEntryId } from './entry.js';

export interface StoredEntry {
  readonly definition: EntryDefinition;
  readonly status: JsonRecord;
}

/** Runs a loop for each `GlobalContextEntry`. Its own status is that of the list of entries, not of their data. */
export class GlobalContextController extends Controller {
  readonly #definitions: Store<StoredEntry>;

  constructor(
    private readonly context: ControllerContext,
    caller: ApiCaller,
  ) {
    super('GLOBAL_CONTEXT');
    const { cluster, supervisor, lifetime } = context;
    this.#definitions = new Store(cluster.clock);
    const converge = coalesce(() => {
      const plans = [...this.#definitions.values()].map(({ definition }) => ({
        id: contextEntryId(definition.name),
        revision: definition,
        create: () => new ContextEntry(context, definition, caller),
      }));
      supervisor.declare(this.controller, plans, 'DELETED');
    });
    this.#definitions.changes.on(converge, lifetime);
  }

  get status(): StatusReader {
    return this.#definitions.status;
  }

  /** By uid. */
  get stored(): StoreReader<StoredEntry> {
    return this.#definitions;
  }

  /** In order of name. */
  get entries(): LoopState<ContextEntry>[] {
    return this.context.supervisor.childrenOf(ContextEntry).sort((a, b) => compareText(a.loop.name, b.loop.name));
  }

  run(signal: AbortSignal): Promise<void> {
    const decode = (object: JsonRecord): StoredEntry => ({
      definition: readEntry(object),
      status: asRecord(object.status),
    });
    const options = { resource: GLOBAL_CONTEXT_ENTRIES, decode, writer: this.#definitions };
    return follow(this.context.cluster, { ...options, whenMissing: 'empty' }, signal);
  }
}
