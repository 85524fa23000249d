import { asArray, asRecord, asRecords, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import type { Schema } from '../convergence/open-api.js';
import { without } from '../values/record.js';
import { textOf } from '../values/text.js';
import { type Change, isRequired, minimal, type Step } from './slots.js';

/** Which items of a list an edit reaches: the first, all, or a copy that is put at the end. */
export const POSITIONS = ['first', 'added', 'all'] as const;
export type Position = (typeof POSITIONS)[number];

const MAX_ADDED = 3;

/** `model` is what a list's first item is to be like, if it has none. */
function editList(present: unknown, { holder }: Step, edit: Change, position: Position, model: unknown): unknown[] {
  const items = asArray(present);
  if (items.length === 0 || (position === 'added' && items.length < MAX_ADDED)) {
    const like = items.at(-1) ?? model ?? minimal(holder.items());
    const isNamed = at(like, 'name') === 'app' && items.length > 0;
    return [...items, edit(isNamed ? { ...asRecord(like), name: `app${items.length + 1}` } : like)];
  }
  return items.map((item, index) => (index === 0 || position === 'all' ? edit(item) : item));
}

/** A copy of `value` with a change at the end of `steps`. Whatever is missing on the way is made, with its required fields. */
export function edited(
  value: unknown,
  [step, ...rest]: readonly Step[],
  change: Change,
  position: () => Position,
  model?: unknown,
): unknown {
  if (!step) return change(value);
  const { key, holder } = step;
  if (key === undefined)
    return editList(value, step, (item) => edited(item, rest, change, position), position(), model);
  const record = asRecord(value ?? minimal(holder));
  const container = key.endsWith('Containers') ? asArray(record.containers)[0] : undefined;
  const field = edited(at(record, key), rest, change, position, container && { ...container, name: key.slice(0, 4) });
  if (field === undefined)
    return holder.isMap && Object.keys(record).every((other) => other === key) ? undefined : without(record, key);
  // A volume has one source.
  const isSource = key !== 'name' && holder.fieldNames.includes('emptyDir');
  return { ...(isSource ? { name: record.name } : record), [key]: field };
}

/** Each copy of `value` that lacks one part that it can do without, the largest parts first. */
export function* smaller(
  value: unknown,
  schema: Schema,
  isKept: (path: string) => boolean,
  path = '',
): Iterable<unknown> {
  if (Array.isArray(value)) {
    for (const index of value.length > 1 ? value.keys() : []) yield value.toSpliced(index, 1);
    for (const [index, item] of value.entries())
      for (const less of smaller(item, schema.items(), isKept, path)) yield value.with(index, less);
  } else if (isRecord(value)) {
    const keys = Object.keys(value);
    for (const key of schema.isMap && keys.length === 1 ? [] : keys)
      if (!isRequired(schema, key) && !isKept(`${path}/${key}`)) yield without(value, key);
    for (const key of keys)
      for (const less of smaller(value[key], schema.field(key), isKept, `${path}/${key}`))
        yield { ...value, [key]: less };
  }
}

/** The API server refuses a Pod in which two containers, or two volumes, have one name. */
export function withDistinctNames(value: JsonRecord): JsonRecord {
  const seen = { containers: new Set<unknown>(), volumes: new Set<unknown>() };
  const entries = Object.entries(value).map(([key, inner]): [string, unknown] => {
    const names = /^(c|initC|ephemeralC)ontainers$/.test(key)
      ? seen.containers
      : key === 'volumes'
        ? seen.volumes
        : undefined;
    if (!names || !Array.isArray(inner)) return [key, isRecord(inner) ? withDistinctNames(inner) : inner];
    const distinct = asRecords(inner).map((item) => {
      let { name } = item;
      while (names.has(name)) name = `${textOf(name)}-b`;
      names.add(name);
      return name === item.name ? item : { ...item, name };
    });
    return [key, distinct];
  });
  return Object.fromEntries(entries);
}
