import DataLoader from 'dataloader';
import type { KubeReader } from '../../kube/client/client.js';
import { findLive } from '../../kube/client/list.js';
import { type Identity, identityOf, qualifiedName } from '../../kube/object.js';
import { resourceName, type ResourceType } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';

interface Wanted {
  readonly type: ResourceType;
  readonly object: Identity;
  readonly metadataOnly: boolean;
}

/** Objects as the API server has them now. A mutation decides on these, never on a cache that may lag. */
export class LiveReads {
  readonly #loader: DataLoader<Wanted, JsonRecord | undefined, string>;

  constructor(reader: KubeReader) {
    const read = ({ type, object, metadataOnly }: Wanted): Promise<JsonRecord | undefined | Error> =>
      findLive(reader, { type, metadataOnly }, object).catch((error: unknown) => error as Error);
    this.#loader = new DataLoader(
      (batch) => {
        // Reads of one tick are shared. Nothing is kept past it, or a later mutation would see an old object.
        this.#loader.clearAll();
        return Promise.all(batch.map(read));
      },
      {
        cacheKeyFn: ({ type, object, metadataOnly }) =>
          `${resourceName(type)}/${qualifiedName(object)}/${metadataOnly}`,
      },
    );
  }

  /** Undefined if the object is gone, even when another now has its name. */
  async read(type: ResourceType, object: Identity, { metadataOnly = false } = {}): Promise<JsonRecord | undefined> {
    const found = await this.#loader.load({ type, object, metadataOnly });
    return found && identityOf(found).uid === object.uid ? found : undefined;
  }
}
