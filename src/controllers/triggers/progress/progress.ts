import type { KubeWriter } from '../../../kube/client/client.js';
import { hasStatus } from '../../../kube/errors.js';
import { attemptOn } from '../../../kube/problem.js';
import { pathOf } from '../../../kube/resource-type.js';
import { isSameData, type JsonRecord } from '../../../runtime/json.js';
import { trying } from '../../update-request/failure.js';
import { CONFIG_MAPS } from '../../writing/shared-loop-commands.js';
import { encodePage, type Entry, type Header, type Page, pageName, PROGRESS_LABELS } from './format.js';

/** With the largest entries, a page stays well under a ConfigMap's 1 MiB. */
const PAGE_SIZE = 250;

/** One rule's progress. Triggers fill pages in order of arrival, so that a batch of them changes few ConfigMaps. */
export class Progress {
  #header: Header;
  readonly #pages = new Map<number, Map<string, Entry>>();
  readonly #pageOf = new Map<string, number>();
  readonly #stored = new Set<number>();
  readonly #unsaved = new Set<number>();

  constructor(
    private readonly namespace: string,
    header: Header,
    stored: readonly Page[] = [],
    /** The resource version of its first page, as that was loaded. */
    readonly version?: string,
  ) {
    this.#header = header;
    for (const { index, entries } of stored) {
      this.#stored.add(index);
      this.#pages.set(index, new Map(entries));
      for (const uid of entries.keys()) this.#pageOf.set(uid, index);
    }
    if (!this.#stored.has(0)) this.#unsaved.add(0);
  }

  get header(): Header {
    return this.#header;
  }

  get isSaved(): boolean {
    return this.#unsaved.size === 0;
  }

  /** A later leader would find it. */
  get isStored(): boolean {
    return this.#stored.has(0);
  }

  get size(): number {
    return this.#pageOf.size;
  }

  amend(changes: Partial<Header>): void {
    const header = { ...this.#header, ...changes };
    if (!isSameData(header, this.#header)) this.#unsaved.add(0);
    this.#header = header;
  }

  get(uid: string): Entry | undefined {
    return this.#pages.get(this.#pageOf.get(uid) ?? -1)?.get(uid);
  }

  *entries(): Iterable<[string, Entry]> {
    for (const page of this.#pages.values()) yield* page;
  }

  set(uid: string, entry: Entry | undefined): void {
    if (JSON.stringify(entry) === JSON.stringify(this.get(uid))) return;
    let index = this.#pageOf.get(uid);
    if (index === undefined) for (index = 0; (this.#pages.get(index)?.size ?? 0) >= PAGE_SIZE;) index++;
    const page = this.#pages.get(index) ?? new Map<string, Entry>();
    this.#pages.set(index, page);
    this.#unsaved.add(index);
    if (entry) {
      page.set(uid, entry);
      this.#pageOf.set(uid, index);
    } else {
      page.delete(uid);
      this.#pageOf.delete(uid);
    }
  }

  /** Takes on a predecessor's triggers that have output, as not yet looked at. Their output goes when they or this rule do. */
  inherit(predecessor: Progress): void {
    this.amend({ outputTypes: [...new Set([...this.header.outputTypes, ...predecessor.header.outputTypes])] });
    for (const [uid, entry] of predecessor.entries())
      if (entry.outputs && !this.get(uid))
        this.set(uid, { ...entry, generation: 0, stands: undefined, failed: undefined });
  }

  /** Carries on from a predecessor that was the same in all but its uid, so that no trigger falls between the two. */
  continueFrom(predecessor: Progress): void {
    this.amend({ since: predecessor.header.since });
    for (const [uid, entry] of predecessor.entries()) if (!this.get(uid)) this.set(uid, { ...entry, generation: 0 });
  }

  /** Only the leader writes these, so a write carries no precondition. */
  async save(writer: KubeWriter): Promise<void> {
    for (const index of [...this.#unsaved].sort((a, b) => a - b)) {
      this.#unsaved.delete(index);
      try {
        await this.#write(writer, index);
      } catch (error) {
        this.#unsaved.add(index);
        throw error;
      }
    }
  }

  /** The first page goes last, so that an interrupted removal is taken up again with the right header. */
  async erase(writer: KubeWriter): Promise<void> {
    const indexes = new Set([0, ...this.#stored, ...this.#pages.keys()]);
    for (const index of [...indexes].sort((a, b) => b - a)) await this.#remove(writer, index);
  }

  async #write(writer: KubeWriter, index: number): Promise<void> {
    const { namespace, header } = this;
    const entries = this.#pages.get(index) ?? new Map<string, Entry>();
    if (index > 0 && entries.size === 0) return this.#remove(writer, index);
    const name = pageName(header, index);
    const object = { metadata: { name, labels: PROGRESS_LABELS }, data: encodePage({ index, header, entries }) };
    const as = (verb: string, request: Promise<JsonRecord>): Promise<JsonRecord> =>
      trying(attemptOn(verb, CONFIG_MAPS, namespace), request);
    const create = (): Promise<JsonRecord> => as('create', writer.create(pathOf(CONFIG_MAPS, { namespace }), object));
    const update = (): Promise<JsonRecord> =>
      as('update', writer.update(pathOf(CONFIG_MAPS, { namespace, name }), object));
    const [first, second] = this.#stored.has(index) ? [update, create] : [create, update];
    await first().catch((error: unknown) => {
      if (!hasStatus(error, 404, 409)) throw error;
      return second();
    });
    this.#stored.add(index);
  }

  async #remove(writer: KubeWriter, index: number): Promise<void> {
    const { namespace, header } = this;
    const path = pathOf(CONFIG_MAPS, { namespace, name: pageName(header, index) });
    await trying(attemptOn('delete', CONFIG_MAPS, namespace), writer.delete(path)).catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
    });
    this.#stored.delete(index);
  }
}
