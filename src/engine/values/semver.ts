import type SemVer from 'semver/classes/semver.js';
import parse from 'semver/functions/parse.js';
import { PolicyError } from '../plan/plan.js';
import { compare } from './quantity.js';

/** The library would also take a leading `v` and spaces, which Kyverno's does not. */
export function parseVersion(text: unknown): SemVer | undefined {
  return typeof text === 'string' && /^\d\S*$/.test(text) ? (parse(text) ?? undefined) : undefined;
}

/** Without a leading `v` or leading zeros, and with a missing minor or patch number as zero. */
export function normalizeVersion(text: string): string {
  const [, core = '', rest = ''] = /^v?([\d.]*)(.*)$/s.exec(text) ?? [];
  const numbers = core.split('.').map((number) => number.replace(/^0+(?=\d)/, ''));
  while (rest === '' && numbers.length < 3) numbers.push('0');
  return numbers.join('.') + rest;
}

/** Whether a comparison's result satisfies `>`, `<=`, `!` and the like. Any other sign asks for equality. */
export function satisfiesSign(sign: string, order: number): boolean {
  if (sign.startsWith('!')) return order !== 0;
  if (order === 0) return sign !== '<' && sign !== '>';
  return sign.startsWith(order < 0 ? '<' : '>');
}

/** Ranges such as `>=1.2.0 <2.0.0 || 3.x`. */
export function isInVersionRange(version: SemVer, range: string): boolean {
  const holds = (term: string): boolean => {
    const sign = /^(?:[<>!=]=?)?/.exec(term)?.[0] ?? '';
    // Kyverno's library reads `1.x.x` as `1.0.x`.
    const pieces = term.slice(sign.length).replace('.x.x', '.0.x').split('.');
    const fixed = pieces.indexOf('x');
    const wildcard = fixed === 1 || fixed === 2;
    const bound = parseVersion((wildcard ? [...pieces.slice(0, fixed), 0, 0].slice(0, 3) : pieces).join('.'));
    if (!bound) throw new PolicyError('a version range is not valid');
    // It also finds no version outside a wildcard.
    if (wildcard && sign.startsWith('!')) return false;
    const order = wildcard
      ? compare(version.major, bound.major) || (fixed === 2 ? compare(version.minor, bound.minor) : 0)
      : version.compare(bound);
    return satisfiesSign(sign, order);
  };
  return range.split('||').some((terms) =>
    terms
      .replace(/([<>=!]) +/g, '$1')
      .trim()
      .split(/ +/)
      .every(holds),
  );
}
