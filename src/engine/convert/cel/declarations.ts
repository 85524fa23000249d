import { asStrings, asText } from '../../../runtime/json.js';
import { argOf, type Cel, freeName, includesNode, isOperator, named, node } from './node.js';
import { printCel, type PrintOptions } from './print.js';
import { isPredicate } from './terms.js';

export interface Declaration {
  readonly name: string;
  readonly expression: string;
}

const isPlainList = ({ op }: Cel): boolean => op === 'select' || op === 'orValue';

/** A loop over several lists joined reads better with a name for them. */
function withNamedLists(cel: Cel): Cel {
  const args = cel.args.map(withNamedLists);
  const [over] = args;
  if (cel.op === 'loop' && over && isOperator(over, '++') && over.args.every(isPlainList))
    args[0] = named(`${asStrings(cel.detail).at(-1)?.replace(/\d+$/, '') ?? ''}s`, over);
  return args.length === 0 ? cel : node(cel.op, cel.name, args, cel.detail);
}

const WORTH_A_NAME = 90;

function hintOf(cel: Cel): string {
  if (cel.op === 'loop')
    return `${cel.name === 'filter' ? 'matching-' : ''}${asStrings(cel.detail).at(-1)?.replace(/\d+$/, '') ?? ''}s`;
  const key = cel.op === 'select' ? asText(argOf(cel, 1).detail)?.split('/').at(-1) : undefined;
  return key ?? (cel.args.length > 0 ? hintOf(argOf(cel, isOperator(cel, '?:') ? 1 : 0)) : cel.name || 'value');
}

/** A long value that comes more than once gets a name. */
function withNamedRepeats(root: Cel): Cel {
  const counts = new Map<string, number>();
  const count = (cel: Cel): void => {
    counts.set(cel.key, (counts.get(cel.key) ?? 0) + 1);
    if (counts.get(cel.key) === 1 && cel.op !== 'variable') cel.args.forEach(count);
  };
  const isValue = (cel: Cel): boolean =>
    !isPredicate(cel) && ['loop', 'method', 'orValue', 'operator'].includes(cel.op);
  const visit = (cel: Cel): Cel => {
    if (cel.args.length === 0 || cel.op === 'variable') return cel;
    const inner = node(cel.op, cel.name, cel.args.map(visit), cel.detail);
    return isValue(cel) && cel.key.length > WORTH_A_NAME && (counts.get(cel.key) ?? 0) > 1
      ? named(hintOf(cel), inner)
      : inner;
  };
  count(root);
  return visit(root);
}

/** The `variables` of one policy, collected as its expressions are printed. */
export class Declarations {
  readonly all: Declaration[] = [];
  readonly #names = new Map<string, string>();

  /** `reserved` are the names of the author's own variables. */
  constructor(
    private readonly options: Pick<PrintOptions, 'mixesTypes'> = {},
    private readonly reserved: readonly string[] = [],
  ) {}

  print(cel: Cel): string {
    return this.#print(withNamedLists(cel));
  }

  /** Kyverno evaluates a variable once. After a mutation, all but those within `kept` are declared anew. */
  forget(kept: readonly Cel[] = []): void {
    const lasting = kept.map(withNamedLists);
    for (const key of this.#names.keys())
      if (!lasting.some((cel) => includesNode(cel, (part) => part.key === key))) this.#names.delete(key);
  }

  #print(cel: Cel): string {
    return printCel(withNamedRepeats(cel), {
      ...this.options,
      nameOf: (variable) => `variables.${this.#declare(variable)}`,
    });
  }

  #declare(variable: Cel): string {
    const known = this.#names.get(variable.key);
    if (known) return known;
    const expression = this.#print(argOf(variable));
    const name = freeName(
      variable.name,
      (wanted) => this.reserved.includes(wanted) || this.all.some((each) => each.name === wanted),
    );
    this.all.push({ name, expression });
    this.#names.set(variable.key, name);
    return name;
  }
}
