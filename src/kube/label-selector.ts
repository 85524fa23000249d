import { asRecord, asRecords, asStrings, asText, at, type JsonRecord } from '../runtime/json.js';

type Operator = 'In' | 'NotIn' | 'Exists' | 'DoesNotExist' | 'Gt' | 'Lt';

export interface Requirement {
  readonly key: string;
  readonly operator: Operator;
  readonly values: readonly string[];
}

/** All must hold. The empty selector matches everything. */
export type LabelSelector = readonly Requirement[];

export class InvalidSelectorError extends Error {}

const NAME = /^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;
const PREFIX = /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/;
const INTEGER = /^\d+$/;

function requirement(key: string, operator: Operator, values: readonly string[]): Requirement {
  const slash = key.indexOf('/');
  if (!NAME.test(key.slice(slash + 1)) || (slash !== -1 && !PREFIX.test(key.slice(0, slash)))) {
    throw new InvalidSelectorError(`"${key}" is not a label key`);
  }
  const bad = values.find((value) => value !== '' && !NAME.test(value));
  if (bad !== undefined) throw new InvalidSelectorError(`"${bad}" is not a label value`);
  return { key, operator, values };
}

/** kubectl's `-l` syntax: `app=web,tier in (a,b),!legacy`. */
export function parseLabelSelector(text: string): LabelSelector {
  if (text.trim() === '') return [];
  const terms = [''];
  let inSet = false;
  for (const character of text) {
    if (character === '(' || character === ')') inSet = character === '(';
    if (character === ',' && !inSet) terms.push('');
    else terms.push((terms.pop() ?? '') + character);
  }
  return terms.map((term) => parseTerm(term.trim()));
}

function parseTerm(term: string): Requirement {
  if (term.startsWith('!')) return requirement(term.slice(1).trim(), 'DoesNotExist', []);
  const key = /^[^\s=!<>(]*/.exec(term)?.[0] ?? '';
  const rest = term.slice(key.length).trim();
  if (rest === '') return requirement(key, 'Exists', []);
  const [, word, list] = /^(in|notin)\s*\(([^()]*)\)$/.exec(rest) ?? [];
  if (list !== undefined) {
    const values = list.split(',').map((value) => value.trim());
    return requirement(key, word === 'in' ? 'In' : 'NotIn', values);
  }
  const sign = /^(?:==|!=|=|<|>)/.exec(rest)?.[0];
  const value = rest.slice(sign?.length).trim();
  if (sign === '<' || sign === '>') {
    if (INTEGER.test(value)) return requirement(key, sign === '<' ? 'Lt' : 'Gt', [value]);
  } else if (sign) return requirement(key, sign === '!=' ? 'NotIn' : 'In', [value]);
  throw new InvalidSelectorError(`"${term}" is not a label requirement`);
}

/** A `metav1.LabelSelector`: `matchLabels` and `matchExpressions`. */
export function readLabelSelector(selector: JsonRecord): LabelSelector {
  const equalities = Object.entries(asRecord(selector.matchLabels)).map(([key, value]) =>
    requirement(key, 'In', [String(value)]),
  );
  const expressions = asRecords(selector.matchExpressions).map(({ key, operator, values: written }) => {
    const values = asStrings(written);
    const valid =
      values.length > 0
        ? operator === 'In' || operator === 'NotIn'
        : operator === 'Exists' || operator === 'DoesNotExist';
    if (!valid) throw new InvalidSelectorError(`operator "${String(operator)}" cannot take ${values.length} values`);
    return requirement(asText(key) ?? '', operator as Operator, values);
  });
  return [...equalities, ...expressions];
}

export function matchesLabels(selector: LabelSelector, labels: JsonRecord): boolean {
  return selector.every(({ key, operator, values }) => {
    const value = at(labels, key);
    if (typeof value !== 'string') return operator === 'NotIn' || operator === 'DoesNotExist';
    switch (operator) {
      case 'In':
        return values.includes(value);
      case 'NotIn':
        return !values.includes(value);
      case 'Exists':
        return true;
      case 'DoesNotExist':
        return false;
      case 'Gt':
        return INTEGER.test(value) && BigInt(value) > BigInt(values[0] ?? 0);
      case 'Lt':
        return INTEGER.test(value) && BigInt(value) < BigInt(values[0] ?? 0);
    }
  });
}
