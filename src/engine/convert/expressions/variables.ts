import { isRecord } from '../../../runtime/json.js';
import { findVariables, hasVariables } from '../../classic/variables.js';
import { type Expression, JmesPathError, parseJmesPath } from '../../jmespath/expression.js';
import { textOf } from '../../values/text.js';
import { or } from '../cel/logic.js';
import { type Cel, FALSE, TRUE } from '../cel/node.js';
import { cannot } from '../refusal.js';
import { UNKNOWN_TYPE } from '../values/field-type.js';
import { constant, demanded, failingIf, textCel, type Value } from '../values/value.js';
import { arrayValue, filled, HOLE, objectValue, type Surroundings, translate } from './jmespath.js';
import { type Names, recordValue } from './names.js';

/* `{{ }}` in a rule, as `classic/variables.ts` fills them in. */

/** Autogen rewrites these as text, so another spelling of the same path still means the controller. */
const SHIFTED = /request\.(object|oldObject)\.(?=spec|metadata)/g;

export const podRootOf = (root: string): string => `__${root}Pod`;

/** A text whose variables have been taken out, innermost first, and left as holes. */
export class Holes implements Surroundings {
  readonly holes: Value[] = [];
  readonly whole = new Set<number>();

  /** Where the variable of each hole fails. */
  readonly errors: Cel[] = [];

  constructor(private readonly names: Names) {}

  /** One of the variables fails. */
  get error(): Cel {
    return or(...this.errors);
  }

  punch(written: string): string {
    if (HOLE.test(written) || /(?<!\\)\$\(\.{0,2}\//.test(written))
      cannot(written.slice(0, 60), 'A reference to another part of the rule is not converted. Write its value there.');
    let text = written.replaceAll('\\$(', '$(');
    for (let found; (found = findVariables(text).at(0));) {
      const value = this.query(text.slice(found.start + 2, found.end - 2).replace(/^\s*-/, ''));
      this.errors.push(value.error);
      text = `${text.slice(0, found.start)}__hole${this.holes.push({ ...value, error: FALSE }) - 1}__${text.slice(found.end)}`;
    }
    return text.replaceAll('\\{{', '{{');
  }

  /** `text` may have holes. It is evaluated against `data`, or else against the rule's names. */
  query(text: string, data?: Value): Value {
    return demanded(this.lookUp(text, data));
  }

  /** The same, where a key that is missing is no error yet. */
  lookUp(text: string, data?: Value): Value {
    const { names } = this;
    const source = text.replace(/`\s*(__hole(\d+)__)\s*`/g, (_, hole: string, number: string) => {
      const { kind } = this.holes[Number(number)]?.type ?? UNKNOWN_TYPE;
      if (kind === 'string') cannot('a text inside a JSON literal', 'What it is read as depends on the text.');
      this.whole.add(Number(number));
      return `'${hole}'`;
    });
    let expression: Expression;
    try {
      expression = parseJmesPath(
        (names.isShifted && !data
          ? source.replace(SHIFTED, (_, root: string) => `${podRootOf(root)}.`)
          : source
        ).trim(),
      );
    } catch (error) {
      if (!(error instanceof JmesPathError)) throw error;
      return cannot(
        text.trim().slice(0, 60),
        error.reason === 'syntax' ? 'It is not valid JMESPath.' : 'CEL has no function that gives the same.',
      );
    }
    if (data) return translate(expression.tree, data, this);
    const loads: Cel[] = [];
    const root = recordValue('a variable', (name) => {
      const entry = names.get(name);
      loads.push(entry?.error ?? FALSE);
      return entry?.value ?? { ...constant(null), missing: TRUE };
    });
    const value = translate(expression.tree, root, this);
    return failingIf(or(...new Set(loads)), value);
  }

  /** A text that is one variable takes that variable's type. */
  valueOf(text: string): Value {
    const only = text.replace(HOLE, '') === '' ? this.holes[Number(HOLE.exec(text)?.[1])] : undefined;
    return only ?? filled(text, this);
  }
}

/** A JMESPath expression that may have variables in it. */
export function queried(names: Names, written: string, data?: Value): Value {
  const holes = new Holes(names);
  const value = holes.query(holes.punch(written), data);
  return failingIf(holes.error, value);
}

/** Any JSON, with the variables in its strings and keys filled in. */
export function substituted(names: Names, document: unknown): Value {
  if (!hasVariables(document)) return constant(document ?? null);
  if (Array.isArray(document)) return arrayValue(document.map((item) => substituted(names, item)));
  if (isRecord(document)) {
    const keys = Object.keys(document).map((key) => substituted(names, key));
    const entries = Object.values(document).map(
      (value, index) => [textCel(keys[index] ?? constant('')), substituted(names, value)] as const,
    );
    return failingIf(or(...keys.map(({ error }) => error)), objectValue(entries));
  }
  const holes = new Holes(names);
  const value = holes.valueOf(holes.punch(textOf(document)));
  return failingIf(holes.error, value);
}
