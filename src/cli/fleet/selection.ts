import { SetupError } from '../../runtime/errors.js';

/** The flags that choose several clusters. */
export interface FleetFlags {
  readonly allContexts?: boolean | undefined;
  readonly contexts?: readonly string[] | undefined;
  readonly members?: string | undefined;
}

export const isFleet = ({ allContexts, contexts, members }: FleetFlags): boolean =>
  Boolean(allContexts) || contexts !== undefined || members !== undefined;

/** `*` is any text, slashes and colons included, and `?` any one character. */
export function isNamedBy(pattern: string, name: string): boolean {
  const source = pattern
    .replace(/[\\^$.+()[\]{}|]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`, 'su').test(name);
}

/** Those that `--contexts` names, or all without it. A misspelt name must not leave a cluster out in silence. */
export function chosen<T extends { readonly name: string }>(
  all: readonly T[],
  patterns: readonly string[] | undefined,
  where: string,
): T[] {
  if (all.length === 0) throw new SetupError(`${where} has no cluster`);
  const idle = patterns?.find((pattern) => !all.some(({ name }) => isNamedBy(pattern, name)));
  if (idle !== undefined)
    throw new SetupError(`nothing in ${where} is named "${idle}" (it has: ${all.map(({ name }) => name).join(', ')})`);
  return all.filter(({ name }) => patterns?.some((pattern) => isNamedBy(pattern, name)) ?? true);
}

export const ONE_CLUSTER_FOR_A_CHANGE = 'a change is made on exactly one cluster: name it with --context';
