import { systemClock } from '../../runtime/clock.js';
import { SetupError } from '../../runtime/errors.js';
import { retry } from '../../runtime/retry.js';
import { type Api, ApiFailure, given } from '../api/api.js';
import { type Exit, EXIT, UsageError } from '../exit.js';
import type { Cell } from '../output/table.js';
import { type CsvRow, type Finish, type RowLayout, Session } from '../session.js';
import type { NamedSource } from './sources.js';

const RECONNECT = { firstMs: 1000, longestMs: 30_000 };

export interface Row {
  readonly cluster: string;
  readonly order: number;
  readonly hint: string | undefined;
  readonly cells: readonly Cell[];
}

/** What a command has said about one cluster, and has not been printed yet. */
export class Said {
  layout: RowLayout<Row> | undefined;
  readonly rows: Row[] = [];
  readonly text: string[] = [];
  readonly notes: string[] = [];
  /** Called after each addition, for a command that never ends. */
  onAdded: (() => void) | undefined;
}

/** What the sessions of one command share. */
export interface Together {
  readonly whole: Session;
  readonly print: (sessions: readonly ClusterSession[]) => void;
}

/** A command's run on one of several clusters. It keeps what the command says, to be printed with the others'. */
export class ClusterSession extends Session {
  override readonly cluster: string;
  readonly said: Said;
  /** For `-o json` and `-o yaml`. */
  data: unknown;
  combined: { readonly part: unknown; readonly finish: Finish<never> } | undefined;

  constructor(
    source: NamedSource,
    private readonly together: Together,
  ) {
    const { whole } = together;
    const said = new Said();
    const into = (list: string[]) => (text: string) => {
      list.push(text);
      said.onAdded?.();
    };
    const printers = {
      out: whole.out.diverted(into(said.text), source.name),
      err: whole.err.diverted(into(said.notes)),
    };
    super(whole.flags, whole.interrupted, { ...printers, source });
    this.cluster = source.name;
    this.said = said;
  }

  override follows(): void {
    this.said.onAdded = () => this.together.print([this]);
  }

  /** A command that follows waits for a cluster that is away. */
  override async connect(...wanted: Parameters<Session['connect']>): Promise<Api> {
    const onFailure = (error: unknown, failures: number): void => {
      if (!(error instanceof SetupError)) throw error;
      if (!this.said.onAdded) throw new ApiFailure(error.message, 'UNREACHABLE');
      if (failures === 1) this.warn(`${error.message.replace(/\.$/, '')}. Trying again ...`);
    };
    const options = { clock: systemClock, backoff: RECONNECT, signal: this.interrupted, onFailure };
    return given(await retry(() => super.connect(...wanted), options));
  }

  override answer(value: unknown, describe: () => void): Promise<void> {
    if (this.format) this.data = value;
    else describe();
    return Promise.resolve();
  }

  override event(value: object): Promise<void> {
    return this.together.whole.event({ ...value, cluster: this.cluster });
  }

  override rows<T>({ columns, heading, order, hint }: RowLayout<T>, items: readonly T[]): void {
    const { said, cluster } = this;
    const shown = columns.map((column, index) => ({ ...column, cell: ({ cells }: Row) => cells[index] }));
    said.layout = { columns: shown, heading };
    for (const item of items)
      said.rows.push({
        cluster,
        order: order?.(item) ?? 0,
        hint: hint?.(item),
        cells: columns.map(({ cell }) => cell(item)),
      });
    said.onAdded?.();
  }

  override csv(heading: readonly string[], rows: readonly CsvRow[]): void {
    const labelled = rows.map((row) => [this.cluster, ...row]);
    this.together.whole.csv(['cluster', ...heading], labelled);
  }

  override combine<T>(part: T, finish: Finish<T>): Promise<Exit> {
    this.combined = { part, finish };
    return Promise.resolve(EXIT.ok);
  }

  override progress(): void {
    // The whole fleet has one line for that.
  }

  /** The rest of the command's output would be the same for every cluster. */
  override readsNoCluster(): never {
    throw new UsageError('this reads no cluster, so it cannot be run on several');
  }
}
