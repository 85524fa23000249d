import { invalidSpec } from '../../engine/policy/policy.js';
import { StatusCell } from '../../kube/cache/cache-status.js';
import { onAbort, untilAborted } from '../../runtime/abort.js';
import type { Cancel } from '../../runtime/clock.js';
import type { ControllerContext } from '../manager/context.js';
import type { Loop } from '../manager/loop.js';
import { ApiCallLoader } from './api-call-loader.js';
import type { ApiCaller } from './api-caller.js';
import type { EntryDefinition } from './definition.js';
import type { Loader } from './loader.js';
import { Projections } from './projections.js';
import { ResourceLoader } from './resource-loader.js';

/** Subscribers hear that a busy entry's data has changed at most this often. */
const ANNOUNCE_MS = 1000;

export function contextEntryId(name: string): string {
  return `context/${name}`;
}

/** The loop of one `GlobalContextEntry`. */
export class ContextEntry implements Loop {
  readonly controller = 'GLOBAL_CONTEXT';
  readonly role = 'child';
  readonly id: string;
  readonly name: string;
  readonly status: StatusCell;
  readonly projections: Projections;
  /** Undefined when the spec has a fault. */
  readonly loader: Loader | undefined;

  constructor(
    private readonly context: ControllerContext,
    readonly definition: EntryDefinition,
    caller: ApiCaller,
  ) {
    const { cluster } = context;
    const { name, source, fault } = definition;
    this.id = contextEntryId(name);
    this.name = name;
    this.status = new StatusCell(cluster.clock);
    this.projections = new Projections(definition);
    if (source && !fault) {
      this.loader =
        source.kind === 'resource' ? new ResourceLoader(cluster, source) : new ApiCallLoader(cluster, caller, source);
    }
  }

  async run(signal: AbortSignal): Promise<void> {
    const { loader, context } = this;
    if (!loader) {
      this.status.set({ state: 'FAILED', problem: invalidSpec(this.definition.fault ?? '') });
      return untilAborted(signal);
    }
    const cache = (): void => {
      const { state, problem } = loader.status.current;
      this.status.set({ state, problem: problem ?? this.projections.problem });
    };
    let cancelAnnouncement: Cancel | undefined;
    loader.refreshed.on(() => {
      cancelAnnouncement ??= context.cluster.clock.after(ANNOUNCE_MS, () => {
        cancelAnnouncement = undefined;
        context.supervisor.touch(this.id);
      });
    }, signal);
    onAbort(signal, () => cancelAnnouncement?.());
    loader.status.changed.on(cache, signal);
    const running = loader.run(signal);
    cache();
    await running;
  }

  release(): void {
    this.loader?.drop();
    this.projections.forget();
  }
}
