import type { KubeReader } from '../../../kube/client/client.js';
import { listObjects } from '../../../kube/client/list.js';
import { identityOf, resourceVersionOf } from '../../../kube/object.js';
import { attemptOn } from '../../../kube/problem.js';
import { asRecord, type JsonRecord } from '../../../runtime/json.js';
import { trying } from '../../update-request/failure.js';
import { CONFIG_MAPS } from '../../writing/shared-loop-commands.js';
import { decodePage, type Page, pageName, PROGRESS_LABELS, ProgressFormatError, progressId } from './format.js';
import { Progress } from './progress.js';

/** Every rule's progress, by `progressId`. */
export class StoredProgress {
  readonly #byId = new Map<string, Progress>();
  readonly #byPolicy = new Map<string, Map<string, Progress>>();

  get(id: string): Progress | undefined {
    return this.#byId.get(id);
  }

  /** Of one policy, or else of all. */
  entries(policyUid?: string): [string, Progress][] {
    return [...((policyUid === undefined ? this.#byId : this.#byPolicy.get(policyUid)) ?? [])];
  }

  add(progress: Progress): void {
    const [id, { policyUid }] = [progressId(progress.header), progress.header];
    this.#byId.set(id, progress);
    this.#byPolicy.set(policyUid, (this.#byPolicy.get(policyUid) ?? new Map<string, Progress>()).set(id, progress));
  }

  delete({ header }: Progress): void {
    const own = this.#byPolicy.get(header.policyUid);
    this.#byId.delete(progressId(header));
    own?.delete(progressId(header));
    if (own?.size === 0) this.#byPolicy.delete(header.policyUid);
  }
}

/** One page that cannot be read spoils the whole. */
export async function loadProgress(
  reader: KubeReader,
  namespace: string,
  signal: AbortSignal,
): Promise<StoredProgress> {
  const pages = new Map<string, Page[]>();
  const versions = new Map<string, string | undefined>();
  const labelSelector = Object.entries(PROGRESS_LABELS)
    .map((label) => label.join('='))
    .join();
  const visit = (object: JsonRecord): void => {
    const { name } = identityOf(object);
    try {
      const page = decodePage(asRecord(object.data));
      const id = progressId(page.header);
      // A copy under another name is someone's backup.
      if (name !== pageName(page.header, page.index)) return;
      pages.set(id, [...(pages.get(id) ?? []), page]);
      if (page.index === 0) versions.set(id, resourceVersionOf(object));
    } catch (error) {
      if (!(error instanceof ProgressFormatError)) throw error;
      const message = `Triggers file nothing while they cannot read the ConfigMap ${namespace}/${name}: ${error.message}.`;
      throw new ProgressFormatError(message, error.isNewer);
    }
  };
  await trying(
    attemptOn('list', CONFIG_MAPS, namespace),
    listObjects(reader, { type: CONFIG_MAPS, namespace, labelSelector }, visit, signal),
  );
  const all = new StoredProgress();
  for (const [id, stored] of pages) {
    const [first] = stored.sort((a, b) => a.index - b.index);
    if (first) all.add(new Progress(namespace, first.header, stored, versions.get(id)));
  }
  return all;
}
