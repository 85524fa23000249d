/** Keys from the root of what an expression can see. The empty path is all of it. */
export type Path = readonly string[];

/** What expressions may depend on, going by their parsed form. It can hold more than an evaluation reaches, never less. */
export interface Reads {
  /** Each stands for its value with everything under it. A computed key ends a path. */
  readonly paths: readonly Path[];
  /** A value is put into a longer text, in which Kyverno then looks for variables again. */
  readonly interpolates?: boolean;
}

/** No question is about anything deeper, and the bounds keep an analysis linear. */
const MAX_DEPTH = 4;
const MAX_ALTERNATIVES = 8;

export const REQUESTER_PATHS: readonly Path[] = [
  ['request', 'userInfo'],
  ['request', 'roles'],
  ['request', 'clusterRoles'],
  ['serviceAccountName'],
  ['serviceAccountNamespace'],
];

/** Whether one path lies within the other. */
export function overlaps(a: Path, b: Path): boolean {
  return a.every((key, index) => index >= b.length || key === b[index]);
}

export function mayRead({ paths }: Reads, ...wanted: readonly Path[]): boolean {
  return paths.some((path) => wanted.some((other) => overlaps(path, other)));
}

export function mergeReads(all: readonly Reads[]): Reads {
  return { paths: all.flatMap(({ paths }) => paths), interpolates: all.some(({ interpolates }) => interpolates) };
}

/** A variable or a context entry. */
export interface Definition {
  readonly path: Path;
  readonly reads: () => Reads;
}

/** Adds the reads of every definition that is reached, directly or through another. */
export function throughDefinitions(start: Reads, definitions: readonly Definition[]): Reads {
  const reached = [start];
  const pending = new Set(definitions);
  for (const reads of reached) {
    for (const definition of pending) {
      if (mayRead(reads, definition.path) && pending.delete(definition)) reached.push(definition.reads());
    }
  }
  return mergeReads(reached);
}

/** Gathers reads while a syntax tree is walked. The walk passes along the paths that each node's value may stand at. */
export class PathCollector {
  readonly #paths = new Map<string, Path>();

  get paths(): Path[] {
    return [...this.#paths.values()];
  }

  /** The values go into something that may look at any part of them. The outcome stands at no path. */
  use(paths: readonly Path[]): Path[] {
    for (const path of paths) this.#paths.set(JSON.stringify(path), path);
    return [];
  }

  select(paths: readonly Path[], key: string): Path[] {
    return paths.map((path) => (path.length < MAX_DEPTH ? [...path, key] : path));
  }

  either(a: readonly Path[], b: readonly Path[]): Path[] {
    return a.length + b.length > MAX_ALTERNATIVES ? this.use([...a, ...b]) : [...a, ...b];
  }
}
