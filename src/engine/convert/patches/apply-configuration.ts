import { asRecord, hasFields, isRecord } from '../../../runtime/json.js';
import { parseAnchor } from '../../classic/pattern.js';
import { hasVariables } from '../../classic/variables.js';
import { choose } from '../cel/logic.js';
import { type Cel, isFalse, isTrue, literal } from '../cel/node.js';
import { mapOf } from '../cel/terms.js';
import type { Names } from '../expressions/names.js';
import { substituted } from '../expressions/variables.js';
import { fieldOf, type Value } from '../values/value.js';

/**
 * A patch that only sets plain fields, as an apply configuration, which is easier to read than JSON patches. Undefined for any
 * other: an apply configuration orders lists differently, cannot remove, and is refused for an atomic field.
 */
export function applyConfigurationCel(names: Names, pattern: unknown, holder: Value, path = 'Object'): Cel | undefined {
  const { granular } = holder.type;
  if (!granular || !hasFields(pattern)) return undefined;
  const entries: [Cel, Cel][] = [];
  for (const [written, inner] of Object.entries(asRecord(pattern))) {
    const { sign, key } = parseAnchor(written) ?? { sign: 'none', key: written };
    const field = fieldOf(holder, key);
    const leaf = isRecord(inner) ? undefined : substituted(names, inner);
    const isPlain =
      leaf && isTrue(leaf.present) && isFalse(leaf.error) && ['string', 'integer', 'boolean'].includes(leaf.type.kind);
    let value: Cel | undefined;
    if (!leaf && sign === 'none') value = applyConfigurationCel(names, inner, field, `${path}.${key}`);
    else if (isPlain && leaf.type.kind === field.type.kind && sign === 'none') value = leaf.cel;
    else if (isPlain && leaf.type.kind === field.type.kind && sign === '+')
      value = choose(field.present, field.cel, leaf.cel);
    if (!value || hasVariables(key) || key.startsWith('$')) return undefined;
    entries.push([literal(key), value]);
  }
  return mapOf(entries, granular === 'struct' ? path : '');
}
