import { writeJson } from '../../../formats/json-text.js';
import { asStrings } from '../../../runtime/json.js';
import { checkLength, spend } from '../../limits.js';

/**
 * A CEL expression that is being written. What `name`, `args` and `detail` hold depends on `op`:
 *
 * - `literal`: JSON in `detail`. `name`: an identifier. `bound`: a loop's variable. `source`: an author's own CEL in `name`.
 * - `variable`: its one argument, which becomes an entry of the policy's `variables` where that is allowed.
 * - `select`: holder and key. `detail` is true if the key may be absent, which only `has` and `orValue` heed.
 * - `call`, `method`, `operator`, `list`. `map`: keys and values in turn, with a type's name for a struct.
 * - `loop`: a macro over its first argument, with the names that it binds in `detail`.
 */
export interface Cel {
  readonly op:
    | 'literal'
    | 'name'
    | 'bound'
    | 'source'
    | 'variable'
    | 'select'
    | 'has'
    | 'orValue'
    | 'call'
    | 'method'
    | 'operator'
    | 'list'
    | 'map'
    | 'loop';
  readonly name: string;
  readonly args: readonly Cel[];
  readonly detail: unknown;
  /** Equal for two expressions that mean the same. */
  readonly key: string;
  /** The variables of enclosing loops that it uses. */
  readonly free: readonly string[];
  /** It gets an object from the cluster, and fails if that is not there. Nothing else that is written can fail. */
  readonly mayFail: boolean;
}

/** The `detail` of a `source` that only names something which CEL does not have. Printing it is refused. */
export const UNWRITABLE = 'unwritable';

const LONGEST_KEY = 200_000;

export function node(op: Cel['op'], name: string, args: readonly Cel[] = [], detail?: unknown): Cel {
  const keys = args.map(({ key }) => key);
  const binds = op === 'loop' ? asStrings(detail) : [];
  const key =
    op === 'select'
      ? `${keys.join('.')}.`
      : op === 'literal'
        ? writeJson(detail)
        : `${op}:${op === 'variable' ? '' : name}${binds.join()}(${keys.join()})`;
  checkLength(key.length, LONGEST_KEY);
  spend(1 + key.length / 1000);
  const used = args.flatMap(({ free }, index) => free.filter((each) => index === 0 || !binds.includes(each)));
  const mayFail = name === 'resource.get' || args.some((arg) => arg.mayFail);
  return { op, name, args, detail, key, free: op === 'bound' ? [name] : [...new Set(used)], mayFail };
}

export const literal = (value: unknown): Cel => node('literal', '', [], value);
export const identifier = (name: string): Cel => node('name', name);

export const TRUE = literal(true);
export const FALSE = literal(false);
export const EMPTY_LIST = literal([]);

export const isLiteral = ({ op }: Cel): boolean => op === 'literal';
export const isTrue = ({ key }: Cel): boolean => key === TRUE.key;
export const isFalse = ({ key }: Cel): boolean => key === FALSE.key;
export const isOperator = ({ op, name }: Cel, ...names: string[]): boolean => op === 'operator' && names.includes(name);

export const argOf = ({ args }: Cel, index = 0): Cel => args[index] ?? FALSE;

export const includesNode = (root: Cel, test: (part: Cel) => boolean): boolean =>
  test(root) || root.args.some((arg) => includesNode(arg, test));

/** Gives an expression a name among the policy's variables, unless it is short or belongs inside a loop. */
export function named(name: string, cel: Cel): Cel {
  const isPath = (part: Cel): boolean => (part.op === 'select' ? isPath(argOf(part)) : part.args.length === 0);
  const isShort = cel.op === 'variable' || (isPath(cel) && (!isLiteral(cel) || cel.key.length < 40));
  return isShort || cel.free.length > 0 ? cel : node('variable', name, [cel]);
}

/** CEL's reserved words, and the types, variables and libraries of Kyverno's environments. */
const TAKEN = new Set(
  `as base64 bool break bytes cel cidr const continue double duration dyn else exceptions false for format function generator
  gzip hash http if image import in int ip json let list lists loop map math namespace null object optional package params
  quantity random regex request resource return semver sets string strings time timestamp transform true type uint url user
  var variables void while x509 yaml`.split(/\s+/),
);

export function camelCase(text: string): string {
  const joined = text.replace(/[^A-Za-z0-9]+(.?)/g, (_, next: string) => next.toUpperCase());
  return /^[A-Za-z]/.test(joined) ? joined.charAt(0).toLowerCase() + joined.slice(1) : `value${joined}`;
}

export const prefixed = (prefix: string, name: string): string => prefix + name.charAt(0).toUpperCase() + name.slice(1);

export const freeName = (hint: string, isUsed: (name: string) => boolean): string => {
  const base = TAKEN.has(camelCase(hint)) ? prefixed('the', camelCase(hint)) : camelCase(hint);
  let name = base;
  for (let count = 2; isUsed(name); count++) name = `${base}${count}`;
  return name;
};

const open: string[] = [];

/** Runs `write` with a loop variable that hides none of the loops around it. */
export function binding<T>(hint: string, write: (variable: Cel) => T): T {
  open.push(freeName(hint, (name) => open.includes(name)));
  try {
    return write(node('bound', open.at(-1) ?? ''));
  } finally {
    open.pop();
  }
}
