import type { StatusReader } from '../../kube/cache/cache-status.js';
import { follow } from '../../kube/cache/follow.js';
import { compareText } from '../../kube/cache/sorted-set.js';
import { Store, type StoreReader } from '../../kube/cache/store.js';
import { coalesce } from '../../runtime/emitter.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import type { ControllerContext } from '../manager/context.js';
import { Controller } from '../manager/loop.js';
import type { LoopState } from '../manager/supervisor.js';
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
