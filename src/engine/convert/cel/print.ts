import { asStrings, isNumeric, isRecord } from '../../../runtime/json.js';
import { spend } from '../../limits.js';
import { textOf } from '../../values/text.js';
import { cannot } from '../refusal.js';
import { not } from './logic.js';
import { argOf, type Cel, FALSE, identifier, isLiteral, isOperator, literal, node, UNWRITABLE } from './node.js';
import { asBranches, asOneType } from './static-type.js';
import { comparison, optionalSteps, sizeOf } from './terms.js';
import { tidied } from './tidy.js';

const WIDTH = 100;
const RANKS: Readonly<Record<string, number>> = {
  '?:': 1,
  '||': 2,
  '&&': 3,
  '++': 5,
  '+': 5,
  '-': 5,
  '*': 6,
  '/': 6,
  '!': 7,
};
const COMPARISON = 4;
const PRIMARY = 8;

export interface PrintOptions {
  /** How a variable is referred to. Without this its definition stands in its place. */
  readonly nameOf?: ((variable: Cel) => string) | undefined;
  /** Lists and maps may mix types, as they may in a GeneratingPolicy. */
  readonly mixesTypes?: boolean;
}

function quoted(text: string): string {
  if (/^[ -&(-~µ]*$/.test(text) && text.includes('\\') && !text.endsWith('\\')) return `r'${text}'`;
  return `'${JSON.stringify(text)
    .slice(1, -1)
    .replace(/\\.|'/g, (part) => (part === '\\"' ? '"' : part === "'" ? "\\'" : part))}'`;
}

const indented = (text: string): string => text.replaceAll('\n', '\n  ');
const isField = ({ op, detail }: Cel): boolean =>
  op === 'literal' &&
  typeof detail === 'string' &&
  /^[A-Za-z_]\w*$/.test(detail) &&
  !/^(in|null|true|false)$/.test(detail);

class Printer {
  constructor(private readonly options: PrintOptions) {}

  /** On one line if that fits in `width`. */
  print(cel: Cel, width: number, rank = 0): string {
    const plain = this.#plain(cel);
    const own = plain.op === 'operator' ? (RANKS[plain.name] ?? COMPARISON) : plain.op === 'source' ? 0 : PRIMARY;
    const flat = this.#layOut(plain, Infinity);
    const text = flat.length <= width ? flat : this.#layOut(plain, width - (own < rank ? 2 : 0));
    return own < rank ? `(${indented(text).replaceAll('\n  ', '\n ')})` : text;
  }

  /** The same in terms of what CEL's grammar has. */
  #plain(cel: Cel): Cel {
    const { op, detail } = cel;
    if (op === 'variable')
      return this.options.nameOf ? identifier(this.options.nameOf(cel)) : this.#plain(tidied(argOf(cel)));
    if (op === 'literal' && Array.isArray(detail)) return node('list', '', detail.map(literal));
    if (op === 'literal' && isRecord(detail)) return node('map', '', Object.entries(detail).flat().map(literal));
    if (isOperator(cel, '!') && argOf(cel).op === 'has') return not(this.#plain(argOf(cel)));
    if (op !== 'has' || optionalSteps(argOf(cel)).length > 1) return cel;
    const [holder, key] = [argOf(argOf(cel)), argOf(argOf(cel), 1)];
    if (isField(key)) return node('call', 'has', cel.args);
    if (!isLiteral(key)) return cel;
    return isNumeric(key.detail) ? comparison(sizeOf(holder), '>', key) : node('operator', 'in', [key, holder]);
  }

  #path(path: Cel, width: number, isOptional: boolean): string {
    if (path.op !== 'select') return this.print(path, width, PRIMARY);
    const key = argOf(path, 1);
    const mark = isOptional && optionalSteps(path).length > 0 ? '?' : '';
    const step = isField(key) ? `.${mark}${textOf(key.detail)}` : `[${mark}${this.print(key, width)}]`;
    return this.#path(argOf(path), width, isOptional) + step;
  }

  #enclosed(open: string, parts: readonly string[], close: string, width: number): string {
    const flat = open + parts.join(', ') + close;
    if (flat.length <= width || parts.length === 0) return flat;
    return `${open}\n  ${indented(parts.join(',\n'))}\n${close}`;
  }

  /** A call on something that is printed already. A chain breaks before its dots. */
  #chained(head: string, width: number, tail: (room: number) => string): string {
    const flat = head + tail(Infinity);
    if (flat.length <= width) return flat;
    const rest = tail(width - 2);
    const fitsBeside = !head.includes('\n') && rest.includes('\n') && head.length + rest.indexOf('\n') <= width;
    return fitsBeside
      ? head + tail(width)
      : head + (head.includes('\n') ? `\n  ${indented(rest)}` : indented(`\n${rest}`));
  }

  #operator({ name, args }: Cel, width: number): string {
    const rank = RANKS[name] ?? COMPARISON;
    const gap = width === Infinity ? ' ' : '\n';
    const [first = FALSE, ...rest] = args;
    if (name === '!') return `!${this.print(first, width - 1, PRIMARY)}`;
    if (name === '?:') {
      const [yes = '', no = ''] = asBranches(rest).map((arg, index) => this.print(arg, width - 4, 2 - index));
      return this.print(first, width, 2) + indented(`${gap}? ${indented(yes)}${gap}: ${indented(no)}`);
    }
    const sign = name === '++' ? '+' : name;
    // Mixed `&&` and `||` get parentheses, which are easier to read than precedence.
    const parts = args.map((arg) => this.print(arg, width - 3, name === '||' ? COMPARISON : rank + 1));
    if (rank !== COMPARISON) return parts.join(` ${sign}${gap}`);
    const beside = parts.join(` ${sign} `);
    return beside.split('\n').every((line) => line.length <= width)
      ? beside
      : parts.map((part, index) => (index > 0 ? indented(`\n${part}`) : part)).join(` ${sign}`);
  }

  #layOut(cel: Cel, width: number): string {
    spend();
    const { op, name, args, detail } = cel;
    const each = (parts: readonly Cel[], room = width): string[] => parts.map((part) => this.print(part, room - 2));
    const alike = (parts: readonly Cel[]): readonly Cel[] => (this.options.mixesTypes ? parts : asOneType(parts));
    const called = (head: string, method: string, rest: readonly Cel[]): string =>
      this.#chained(head, width, (room) => this.#enclosed(`.${method}(`, each(rest, room), ')', room));
    switch (op) {
      case 'literal':
        return typeof detail === 'string' ? quoted(detail) : cel.key;
      case 'select':
        return this.#path(cel, width, false);
      case 'has':
      case 'orValue':
        return called(this.#path(argOf(cel), width, true), op === 'has' ? 'hasValue' : op, args.slice(1));
      case 'call':
        return name === 'dyn' ? `dyn(${each(args).join()})` : this.#enclosed(`${name}(`, each(args), ')', width);
      case 'method':
        return called(this.print(argOf(cel), width, PRIMARY), name, args.slice(1));
      case 'loop':
        return this.#chained(this.print(argOf(cel), width, PRIMARY), width, (room) => {
          const [opening, bodies] = [`.${name}(${asStrings(detail).join(', ')},`, each(args.slice(1), room)];
          const flat = `${opening} ${bodies.join(', ')})`;
          return flat.length <= room ? flat : `${opening}${indented(`\n${bodies.join(',\n')}`)})`;
        });
      case 'list':
        return this.#enclosed('[', each(alike(args)), ']', width);
      case 'map': {
        const keys = args.filter((_, index) => index % 2 === 0);
        const values = args.filter((_, index) => index % 2 === 1);
        const entries = (name ? values : alike(values)).map((value, index) => {
          const key = name ? textOf(keys[index]?.detail) : this.print(keys[index] ?? FALSE, width);
          const text = this.print(value, width - key.length - 4);
          return `${key}: ${value.op === 'operator' && !text.startsWith('[\n') ? indented(text) : text}`;
        });
        return this.#enclosed(`${name}{`, entries, '}', width);
      }
      case 'operator':
        return this.#operator(cel, width);
      default:
        return detail === UNWRITABLE ? cannot(name, 'CEL policies have no such value.') : name;
    }
  }
}

export const printCel = (cel: Cel, options: PrintOptions = {}): string =>
  new Printer(options).print(tidied(cel), WIDTH);
