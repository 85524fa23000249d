import type { EngineReader } from '../../engine/reader.js';
import { writeJson } from '../../formats/json-text.js';
import { resourceName, type ResourceType, versionedName } from '../../kube/resource-type.js';
import { objectOf } from '../mirror.js';
import type { Dependencies } from './dependencies.js';
import type { Watches } from './watches.js';

/** Reads for one round of decisions: from the watches where they can answer, and otherwise live, each thing once. */
export class RoundReader {
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(
    readonly live: EngineReader,
    private readonly watches: Watches,
    private readonly dependencies: Dependencies,
    /** Whether a change to an object of this type is followed up, so that it does no harm to miss it for now. */
    private readonly isFollowed: (type: ResourceType) => boolean,
  ) {}

  /** What is read of followed types is noted as this trigger's dependency. */
  for(uid: string): EngineReader {
    const { live, watches, dependencies, isFollowed } = this;
    return {
      ...live,
      get: async (type, namespace, name, subresource) => {
        const follows = isFollowed(type);
        if (follows) dependencies.add(uid, type, namespace, name);
        const mirror = subresource ? undefined : watches.current(type);
        const snapshot = mirror?.named(namespace, name);
        if (mirror && !snapshot && follows) return undefined;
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
      call: (apiCall) => this.#once([apiCall], () => live.call(apiCall)),
    };
  }

  #once<T>(question: readonly unknown[], read: () => Promise<T>): Promise<T> {
    const key = writeJson(question);
    const answer = (this.#answers.get(key) as Promise<T> | undefined) ?? read();
    this.#answers.set(key, answer);
    return answer;
  }
}
