import { isGlob } from '../values/glob.js';
import { describeImage } from '../values/image-reference.js';
import { formatQuantity, ONE, parseQuantity } from '../values/quantity.js';

/* Values on either side of what a literal would tell apart. */

const MAX_SAMPLES = 8;
const CLASSES: Readonly<Record<string, string>> = { d: '1', w: 'a', s: ' ', S: 'a', D: 'a', W: '-', b: '' };

/** Short texts that a regular expression accepts, about one for each of its alternatives. */
function samplesOf(pattern: string): string[] {
  const atoms = pattern.match(/\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?[a-z]*[:)]|\{\d+,?\d*\}|./gs) ?? [];
  let place = 0;
  const textsOf = (atom: string): string[] => {
    if (atom === '^' || atom === '$' || /^\(\?.*\)$/.test(atom)) return [''];
    if (atom.startsWith('(')) return alternatives();
    if (atom.startsWith('\\')) return [CLASSES[atom.charAt(1)] ?? atom.charAt(1)];
    if (atom.startsWith('[^')) return [atom.includes('a') ? '_' : 'a'];
    if (atom.startsWith('[') && atom.length > 2) return textsOf(/\\.|./s.exec(atom.slice(1))?.[0] ?? '');
    return [atom === '.' ? 'x' : atom];
  };
  const alternatives = (): string[] => {
    const done: string[] = [];
    let texts = [''];
    for (let atom; (atom = atoms[place++]) !== undefined && atom !== ')';) {
      if (atom === '|') {
        done.push(...texts);
        texts = [''];
        continue;
      }
      const own = textsOf(atom);
      const [, count] = /^(?:[*+?]|\{(\d+).*)$/.exec(atoms[place] ?? '') ?? [];
      if (/^([*+?]|\{\d)/.test(atoms[place] ?? '')) place++;
      const times = Math.min(64, Math.max(1, Number(count ?? 1)));
      texts = texts
        .flatMap((text) => own.map((more) => (text + more.repeat(times)).slice(0, 300)))
        .slice(0, MAX_SAMPLES);
    }
    return [...done, ...texts].slice(0, MAX_SAMPLES);
  };
  return alternatives();
}

/** Texts that a literal stands for: itself, or what it accepts as a wildcard or a regular expression. */
export function instancesOf(literal: string): string[] {
  if (/[\\^$[(]|\.[*+]/.test(literal)) return samplesOf(literal);
  if (!isGlob(literal)) return [literal];
  const fitting = ['x', ''].map((filling) => literal.replaceAll('?', 'x').replaceAll('*', filling));
  // RBAC rules and host names hold a real `*`.
  return literal === '*' ? [...fitting, literal] : fitting;
}

export function integersAround(literal: string): number[] {
  const number = /^-?\d{1,15}(\.\d+)?$/.test(literal) ? Math.round(Number(literal)) : undefined;
  return number === undefined ? [] : [number, number + 1, number - 1].filter((each) => each >= Math.min(0, number));
}

export function quantitiesAround(literal: string): string[] {
  const quantity = parseQuantity(literal);
  if (!quantity) return [];
  const step = quantity.format === 'binary' ? ONE * 1024n : ONE / 1000n;
  return [0n, step, -step].flatMap((by) =>
    quantity.nanos + by < 0n ? [] : formatQuantity({ ...quantity, nanos: quantity.nanos + by }),
  );
}

/** Near misses of a text, such as those that a wrong prefix or suffix test lets through. */
export const textsAround = (text: string): string[] => [
  `${text}x`,
  `x${text}`,
  text.slice(0, -1),
  text === text.toLowerCase() ? text.toUpperCase() : text.toLowerCase(),
];

export const USUAL_IMAGES = [
  'app',
  'app:1',
  'app:latest',
  'registry.example/team/app:1',
  `app@sha256:${'0'.repeat(64)}`,
];

/** The literal may be a registry, a repository or a tag. */
export const imagesWith = (text: string): string[] =>
  [text, `${text.replace(/\/$/, '')}/app:1`, `${text}:1`, `app:${text.replace(/^:/, '')}`].filter(
    (image) => describeImage(image) !== undefined,
  );
