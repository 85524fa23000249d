import type { EngineReader } from '../../../engine/reader.js';
import { textAt } from '../../../engine/values/record.js';
import { writeJson } from '../../../formats/json-text.js';
import { actionOfPath } from '../../../kube/access/api-path.js';
import { resourceName, type ResourceType, versionedName } from '../../../kube/resource-type.js';
import { objectOf } from '../../object-cache/object-cache.js';
import type { SharedCaches } from '../../object-cache/shared-caches.js';
import type { Dependencies } from '../watching/dependencies.js';
import type { RuleInputs } from '../watching/rule-inputs.js';

/** Reads for one round of decisions: from the watches where they can answer, and otherwise live, each thing once. */
export class BatchReader {
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(
    readonly live: EngineReader,
    private readonly watches: SharedCaches,
    private readonly dependencies: Dependencies,
    /** Whether a change to an object of this type is followed up, so that it does no harm to miss it for now. */
    private readonly isFollowed: (type: ResourceType) => boolean,
    /** Only for a rule that covers existing objects. */
    private readonly inputs: RuleInputs | undefined,
  ) {}

  /** What is read is noted as this trigger's dependency. A mutation's targets are not: others are free to change them. */
  for(uid: string): EngineReader {
    const { live, inputs } = this;
    const plain = this.#objectsFor(uid);
    if (!inputs) return { ...live, ...plain, call: (apiCall) => this.#once([apiCall], () => live.call(apiCall)) };
    return {
      ...live,
      targets: plain,
      get: async (type, namespace, name, subresource) => {
        const isTrigger = this.watches.current(type)?.named(namespace, name)?.uid === uid;
        if (!isTrigger) await inputs.note(uid, type, namespace, name);
        return plain.get(type, namespace, name, subresource);
      },
      list: async (type, options = {}) => {
        await inputs.note(uid, type, options.namespace ?? '', undefined, options.labelSelector);
        return plain.list(type, options);
      },
      call: async (apiCall) => {
        const action = actionOfPath(textAt(apiCall, 'urlPath'));
        const type = action && live.catalog.find(action, action.version);
        if (type) await inputs.note(uid, type, action.namespace ?? '', action.name);
        return this.#once([apiCall], () => live.call(apiCall));
      },
      globalContext: (name, projection) => {
        inputs.noteEntry(uid, name);
        return live.globalContext(name, projection);
      },
    };
  }

  #objectsFor(uid: string): Pick<EngineReader, 'get' | 'list'> {
    const { live, watches, dependencies, isFollowed } = this;
    return {
      get: async (type, namespace, name, subresource) => {
        const follows = isFollowed(type);
        if (follows) dependencies.add(uid, type, namespace, name);
        const cache = subresource ? undefined : watches.current(type);
        const snapshot = cache?.named(namespace, name);
        if (cache && !snapshot && follows) return undefined;
        const isTrusted = follows || snapshot?.uid === uid || resourceName(type) === 'namespaces';
        return (
          (isTrusted && snapshot ? objectOf(snapshot) : undefined) ??
          this.#once([versionedName(type), namespace, name, subresource], () =>
            live.get(type, namespace, name, subresource),
          )
        );
      },
      list: (type, options = {}) => {
        if (isFollowed(type)) dependencies.add(uid, type, options.namespace ?? '', undefined, options.labelSelector);
        return this.#once([versionedName(type), options], () => live.list(type, options));
      },
    };
  }

  #once<T>(matchRequest: readonly unknown[], read: () => Promise<T>): Promise<T> {
    const key = writeJson(matchRequest);
    const answer = (this.#answers.get(key) as Promise<T> | undefined) ?? read();
    this.#answers.set(key, answer);
    return answer;
  }
}
