import type { FieldChange } from '../../engine/convergence/diff.js';
import { at, isRecord } from '../../runtime/json.js';

const HIDDEN = '(hidden)';

/** Keys are shown and values are not. kubectl's annotation repeats the data, so annotations are hidden too. */
export function hideSecret({ path, before, after }: FieldChange): FieldChange {
  const hide = (value: unknown, place: string): unknown => {
    if (isRecord(value))
      return Object.fromEntries(Object.keys(value).map((key) => [key, hide(at(value, key), `${place}/${key}`)]));
    return value !== undefined && /^\/(data|stringData|metadata\/annotations)(\/|$)/.test(place) ? HIDDEN : value;
  };
  return { path, before: hide(before, path), after: hide(after, path) };
}

/** For a caller who may see the object, and not what its rule reads. */
export const hideValues = ({ path, before, after }: FieldChange): FieldChange => ({
  path,
  before,
  after: after === undefined ? undefined : HIDDEN,
});
