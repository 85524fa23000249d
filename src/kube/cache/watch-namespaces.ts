import { type Health, worstOf } from './cache-status.js';
import { type Removal, Store, type StoreWriter } from './store.js';
import { watch, type WatchEnvironment, type WatchOptions } from './watch.js';

/** One namespace's share of a store. */
class Share<T> extends Store<T> {
  constructor(
    env: WatchEnvironment,
    private readonly whole: StoreWriter<T>,
    private readonly isOfChanges = false,
  ) {
    super(env.clock);
  }

  override put(key: string, value: T): void {
    if (!this.isOfChanges) super.put(key, value);
    this.whole.put(key, value);
  }

  override replace(values: ReadonlyMap<string, T>): void {
    super.replace(values);
    if (this.isOfChanges) this.whole.replace(values);
  }

  override remove(key: string, why: Removal): void {
    super.remove(key, why);
    this.whole.remove(key, why);
  }
}

/** As `watch`, with one watch in each namespace, all of which write to the one store. */
export async function watchNamespaces<T>(
  env: WatchEnvironment,
  options: WatchOptions<T>,
  namespaces: readonly string[],
  signal: AbortSignal,
): Promise<void> {
  const { writer } = options;
  writer.replace(new Map());
  const shares = namespaces.map((namespace) => ({ namespace, share: new Share(env, writer, options.onlyChanges) }));
  const health = (): Health => worstOf(shares.map(({ share }) => share.status.current));
  writer.report(health());
  const watches = shares.map(({ namespace, share }) => {
    share.status.changed.on(() => writer.report(health()), signal);
    return watch(env, { ...options, namespace, writer: share }, signal);
  });
  await Promise.all(watches);
}
