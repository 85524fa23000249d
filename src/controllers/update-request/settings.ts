import { matchesGlob } from '../../engine/glob.js';
import { parseKindSelector } from '../../engine/kind-selector.js';
import { childController, untilAborted } from '../../kube/abort.js';
import type { Cluster } from '../../kube/cluster.js';
import { follow } from '../../kube/follow.js';
import { asText, at, type JsonRecord } from '../../kube/json.js';
import type { Problem } from '../../kube/problem.js';
import { Store } from '../../kube/store.js';

export interface SettingsOptions {
  readonly kyvernoNamespace: string;
  /** `*` for every namespace. */
  readonly exceptionNamespace: string;
}

/** Something that the work rests on is not current. It is nobody's fault, and passes. */
export class NotCurrentError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

interface ResourceFilter {
  readonly kind: string;
  readonly subresource: string;
  readonly namespace: string;
  readonly name: string;
}

/** `[Event,*,*] [*,kube-system,*]`. One that names a subresource does not cover the object itself. */
function readFilters(configMap: JsonRecord): ResourceFilter[] {
  return [...(asText(at(configMap, 'data', 'resourceFilters')) ?? '').matchAll(/\[([^[\]]*)\]/g)].flatMap(
    ([, text = '']) => {
      const [written = '', namespace = '', name = ''] = text.split(',');
      const selector = parseKindSelector(written);
      return selector ? [{ kind: selector.kind, subresource: selector.subresource, namespace, name }] : [];
    },
  );
}

/** PolicyExceptions and Kyverno's `resourceFilters`. They are watched from the first time that a request is planned. */
export class Settings {
  readonly #exceptions: readonly Store<JsonRecord>[];
  readonly #filters: Store<readonly ResourceFilter[]>;
  #loading: Promise<void> | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly options: SettingsOptions,
    private readonly lifetime: AbortSignal,
  ) {
    this.#exceptions = [new Store(cluster.clock), new Store(cluster.clock)];
    this.#filters = new Store(cluster.clock);
  }

  /** Resolves once each has synced or failed. */
  load(): Promise<void> {
    return (this.#loading ??= this.#start());
  }

  exceptions(): JsonRecord[] {
    return this.#exceptions.flatMap(current);
  }

  isFiltered(kind: string, namespace: string, name: string, subresource = ''): boolean {
    // A Namespace is filtered along with what is in it.
    const home = kind === 'Namespace' ? name : namespace;
    return current(this.#filters)
      .flat()
      .some(
        (filter) =>
          matchesGlob(filter.kind, kind) &&
          matchesGlob(filter.subresource, subresource) &&
          matchesGlob(filter.namespace, home) &&
          matchesGlob(filter.name, name),
      );
  }

  async #start(): Promise<void> {
    const { cluster, lifetime } = this;
    const { kyvernoNamespace, exceptionNamespace } = this.options;
    const namespace = exceptionNamespace === '*' ? undefined : exceptionNamespace;
    const loading = childController(lifetime);
    const stores = [...this.#exceptions, this.#filters];
    for (const { status } of stores) {
      status.changed.on(() => {
        if (stores.every((store) => store.status.current.state !== 'LOADING')) loading.abort();
      }, loading.signal);
    }
    for (const [index, writer] of this.#exceptions.entries()) {
      const resource = { group: index === 0 ? 'kyverno.io' : 'policies.kyverno.io', resource: 'policyexceptions' };
      void follow(cluster, { resource, namespace, decode: (object) => object, writer, whenMissing: 'empty' }, lifetime);
    }
    const selection = {
      resource: { group: '', resource: 'configmaps' },
      namespace: kyvernoNamespace,
      fieldSelector: 'metadata.name=kyverno',
    };
    void follow(cluster, { ...selection, decode: readFilters, writer: this.#filters, whenMissing: 'failed' }, lifetime);
    await untilAborted(loading.signal);
  }
}

/** Acting on an old list of exemptions could change an object that has since been exempted. */
function current<T>(store: Store<T>): T[] {
  const { state, problem } = store.status.current;
  if (state === 'SYNCED') return [...store.values()];
  throw new NotCurrentError(
    problem ?? { code: 'UNREACHABLE', message: "Exceptions and Kyverno's filters are still loading." },
  );
}
