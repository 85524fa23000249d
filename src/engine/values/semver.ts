import { PolicyError } from '../plan/plan.js';
import { compare } from './quantity.js';

export interface Version {
  readonly numbers: readonly number[];
  readonly prerelease: readonly string[];
}

export function parseVersion(text: unknown): Version | undefined {
  if (typeof text !== 'string' || text.length > 256) return undefined;
  const [, core, prerelease] = /^(\d+\.\d+\.\d+)(?:-([-a-z\d.]+))?(?:\+[-a-z\d.]+)?$/i.exec(text) ?? [];
  const parts = [core ?? '', prerelease ?? '1'].flatMap((part) => part.split('.'));
  if (parts.some((part) => /^(0\d+)?$/.test(part))) return undefined;
  return core ? { numbers: core.split('.').map(Number), prerelease: prerelease?.split('.') ?? [] } : undefined;
}

export function compareVersions(a: Version, b: Version): number {
  const core = a.numbers.map((number, index) => compare(number, b.numbers[index] ?? 0)).find(Boolean);
  if (core) return core;
  if (a.prerelease.length === 0 || b.prerelease.length === 0) return compare(b.prerelease.length, a.prerelease.length);
  const orders = a.prerelease.slice(0, b.prerelease.length).map((left, index) => {
    const right = b.prerelease[index] ?? '';
    const [leftIsNumber, rightIsNumber] = [/^\d+$/.test(left), /^\d+$/.test(right)];
    if (leftIsNumber !== rightIsNumber) return leftIsNumber ? -1 : 1;
    return leftIsNumber ? compare(Number(left), Number(right)) : compare(left, right);
  });
  return orders.find(Boolean) ?? compare(a.prerelease.length, b.prerelease.length);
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
export function isInVersionRange(version: Version, range: string): boolean {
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
    const subject = wildcard ? { numbers: version.numbers.slice(0, fixed), prerelease: [] } : version;
    return satisfiesSign(sign, compareVersions(subject, bound));
  };
  return range.split('||').some((terms) =>
    terms
      .replace(/([<>=!]) +/g, '$1')
      .trim()
      .split(/ +/)
      .every(holds),
  );
}
