import { csvLine } from '../formats/csv.js';
import { SetupError } from '../runtime/errors.js';
import type { Api } from './api/api.js';
import { doubtsAbout } from './api/loops.js';
import type { ControllerType, Visibility } from './api/operations.generated.js';
import { type Needs, type Source, sourceOf } from './api/source.js';
import { EXIT, type Exit, UsageError } from './exit.js';
import type { ClientFlags } from './grammar/client-flags.js';
import { type DataFormat, serialise } from './output/data.js';
import { Printer } from './output/printer.js';
import { type Column, Table } from './output/table.js';
import { shellWord, toned } from './output/text.js';
import { PROGRAM } from './program-name.js';

export interface RowLayout<T> {
  readonly columns: readonly Column<T>[];
  readonly heading?: boolean | undefined;
  /** Where a row goes among those of other clusters, the least first. By default they go by cluster. */
  readonly order?: (item: T) => number;
  /** What to run next. Of several clusters' rows, only the first that has one gets it printed. */
  readonly hint?: (item: T) => string | undefined;
}

export type CsvRow = Parameters<typeof csvLine>[0];

/** Makes one answer of every cluster's part. `cluster` is undefined if there is only one. */
export type Finish<T> = (
  whole: Session,
  parts: readonly { readonly cluster: string | undefined; readonly part: T }[],
  unanswered: readonly { readonly cluster: string; readonly message: string }[],
) => Promise<Exit> | Exit;

const LOG_EVERY_MS = 5000;

/** One run of a client command: where it asks, and where it prints. Answers go to `out`, and all else to `err`. */
export class Session {
  readonly out: Printer;
  readonly err: Printer;
  /** Set if this is one of several. */
  readonly cluster: string | undefined;
  /** Whether this one of several gave no answer at all. */
  isUnanswered = false;
  readonly #source: Source;
  #connected: { readonly api: Api; readonly needs: readonly ControllerType[] } | undefined;
  #table: Table<never> | undefined;
  #loggedAt = performance.now();

  constructor(
    readonly flags: ClientFlags,
    readonly interrupted: AbortSignal,
    own?: { readonly out: Printer; readonly err: Printer; readonly source: Source },
  ) {
    this.out = own?.out ?? new Printer(process.stdout, flags.output === 'wide');
    this.err = own?.err ?? new Printer(process.stderr, flags.output === 'wide');
    this.#source = own?.source ?? sourceOf(flags, this.err);
  }

  get isLocal(): boolean {
    return this.#source.isLocal;
  }

  /** Whether a stop or a loop's requeue would reach anything but this process. */
  get reachesLoops(): boolean {
    return !this.isLocal || this.flags.stateNamespace !== undefined;
  }

  get format(): DataFormat | undefined {
    const { output } = this.flags;
    return output === 'json' || output === 'yaml' ? output : undefined;
  }

  /** Without a server, it starts the caches of these controllers, and of those that they read. */
  async connect(needs: readonly ControllerType[], how?: Pick<Needs, 'asksOnce'>): Promise<Api> {
    const api = await this.#source.open({ controllers: needs, ...how }, this.interrupted);
    this.#connected = { api, needs };
    return api;
  }

  /** Prints `value` if JSON or YAML was asked for, and otherwise lets `describe` put it into words. */
  async answer(value: unknown, describe: () => void): Promise<void> {
    if (this.format) this.out.document(await serialise(value, this.format));
    else describe();
  }

  /** One of a stream of values, in JSON unless YAML was asked for. */
  async event(value: object): Promise<void> {
    this.out.document(await serialise(value, this.format ?? 'json', true));
  }

  /** Adds to the command's main table, which several clusters share. */
  rows<T>({ columns, heading }: RowLayout<T>, items: readonly T[]): void {
    const { out } = this;
    this.#table ??= new Table(columns, { wide: out.wide, width: out.width, heading });
    out.lines((this.#table as Table<T>).lines(items));
  }

  /** As `rows`. The heading comes first, even with no row. */
  csv(heading: readonly string[], rows: readonly CsvRow[]): void {
    this.out.document([...(this.out.isBlank ? [heading] : []), ...rows].map(csvLine).join(''));
  }

  /** For an answer that cannot be put together from each cluster's. One `finish` is called, with all the parts. */
  async combine<T>(part: T, finish: Finish<T>): Promise<Exit> {
    return finish(this, [{ cluster: undefined, part }], []);
  }

  /** A command that never ends calls this before it connects. */
  follows(): void {
    // With one cluster, everything is printed at once anyway.
  }

  /** A command that answers from files alone calls this first. */
  readsNoCluster(): void {
    // Only with several is that a mistake.
  }

  /** Redrawn on a terminal, and a line now and then in a log. */
  progress(text: string): void {
    if (this.err.isLive) this.err.transient(text);
    else if (performance.now() - this.#loggedAt >= LOG_EVERY_MS) {
      this.#loggedAt = performance.now();
      this.err.line(text);
    }
  }

  note(text: string): void {
    this.err.paragraph(toned('faint', text));
  }

  warn(text: string): void {
    this.err.line([toned('warn', 'warning: '), text]);
  }

  /** Reports an expected failure, and throws any other. `about` says which of several targets it concerns. */
  fail(error: unknown, about?: string): Exit {
    if (this.interrupted.aborted || !(error instanceof SetupError)) throw error;
    this.err.line([toned('bad', 'kygraph: '), about ? `${about}: ` : '', error.message]);
    return error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }

  /** The exit for an answer, with a warning and its reasons if that may be incomplete. */
  async vouch(synced: boolean): Promise<Exit> {
    if (synced) return EXIT.ok;
    this.warn('this answer may be incomplete or out of date.');
    await this.tellDoubts();
    return EXIT.incomplete;
  }

  /** Warns of each ailing cache behind the answer. True if there is one. */
  async tellDoubts(): Promise<boolean> {
    if (!this.#connected) return false;
    // They are a courtesy, and must not take the place of the answer.
    const doubts = await doubtsAbout(this.#connected.api, this.#connected.needs).catch(() => []);
    for (const doubt of doubts) this.warn(doubt);
    return doubts.length > 0;
  }

  /** To go with any answer that says nobody is writing. */
  noteUnseenWriter(): void {
    if (this.isLocal) this.note('Without --server only Kyverno is seen as a writer, not a kygraph that reconciles.');
  }

  /** What is hidden would otherwise look the same as what is missing. */
  noteHidden(visibility: Visibility, plural: string): void {
    if (visibility === 'NONE') this.warn(`you may not list these ${plural}, so none is shown.`);
    if (visibility === 'PARTIAL') this.note('What you may not list is left out, so there may be more.');
  }

  /** A command to run next, which when pasted asks the same cluster as this one. */
  suggest(words: string): string {
    return [PROGRAM, words, ...this.#source.connection.map(shellWord)].join(' ');
  }

  close(): void {
    this.#connected?.api.transport.close();
  }
}
