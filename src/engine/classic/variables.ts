import { writeJson } from '../../formats/json-text.js';
import { at, isRecord, jsonSize } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { checkLength, LimitError, LIMITS } from '../limits.js';
import { PolicyError, UnsupportedError } from '../plan/plan.js';
import { textOf } from '../values/text.js';
import type { Scope } from './scope.js';

export const MAX_PASSES = 32;

type Path = readonly (string | number)[];

/** The innermost `{{ }}` that are not escaped. One level of single braces may stand inside. */
export function findVariables(text: string): { start: number; end: number }[] {
  const found = [];
  const brace = /[{}]/g;
  for (let start = text.indexOf('{{'); start !== -1; start = text.indexOf('{{', start + 1)) {
    if (text[start - 1] === '\\') continue;
    brace.lastIndex = start + 2;
    let next = brace.exec(text);
    while (next?.[0] === '{' && brace.exec(text)?.[0] === '}') next = brace.exec(text);
    if (next && text.startsWith('}}', next.index)) {
      found.push({ start, end: next.index + 2 });
      start = next.index + 1;
    }
  }
  return found;
}

/** `{{ @ }}` is the value that the mutated object has at the same place. */
function currentValue(scope: Scope, path: Path): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${JSON.stringify(step)}`));
  return (Object.hasOwn(scope.data, 'target') ? 'target' : 'request.object') + steps.join('');
}

async function substituteText(scope: Scope, written: string, path: Path): Promise<unknown> {
  let text = written;
  for (let pass = 0, shallow = false; !shallow; pass++) {
    const source = text;
    const variables = scope.environment.budget.run(() => findVariables(source));
    if (variables.length === 0) break;
    if (pass === MAX_PASSES) throw new LimitError('variables are nested too deeply');
    let position = 0;
    text = '';
    for (const { start, end } of variables) {
      let expression = source.slice(start + 2, end - 2).trim();
      shallow = expression.startsWith('-');
      if (shallow) expression = expression.slice(1).trim();
      const quoted = pass === 0 ? expression : written;
      const value = await scope.query(expression === '@' ? currentValue(scope, path) : expression, quoted);
      if (end - start === source.length) return value;
      text += source.slice(position, start) + (shallow ? textOf(value).replaceAll('{{', '\\{{') : textOf(value));
      position = end;
      checkLength(text.length);
    }
    text += source.slice(position);
  }
  return text.replaceAll('\\{{', '{{');
}

/** `$(../name)` stands for another string of the same document. Any other `$(NAME)` is left for the kubelet. */
function resolveReferences(text: string, document: unknown, path: Path): string {
  if (!text.includes('$(')) return text;
  let length = text.length;
  const resolved = text.replace(/(?<!\\)\$\((\.{0,2}\/[^ ()]{1,500})\)/g, (_, reference: string) => {
    if (reference.startsWith('/')) throw new UnsupportedError('an absolute $(/…) reference is not supported');
    const steps = [...path];
    for (const step of reference.split('/')) {
      if (step === '..') steps.pop();
      else if (step !== '.') steps.push(step);
    }
    const value = steps.reduce<unknown>(
      (node, step) => (Array.isArray(node) ? node[Number(step)] : at(node, String(step))),
      document,
    );
    if (typeof value !== 'string') throw new PolicyError(`the reference $(${reference}) does not lead to a string`);
    checkLength((length += value.length));
    return value;
  });
  return resolved.replaceAll('\\$(', '$(');
}

const VARIABLE = /\{\{|\$\(/;
const holdsVariables = memoized((document: object): boolean => VARIABLE.test(writeJson(document)));

/** False if `substitute` would leave it as it is. */
export const hasVariables = (document: unknown): boolean =>
  typeof document === 'object' && document !== null
    ? holdsVariables(document)
    : typeof document === 'string' && VARIABLE.test(document);

/** Fills in the variables in every string and key. A string that is one variable takes that variable's type. */
export async function substitute(scope: Scope, document: unknown): Promise<unknown> {
  let size = 0;
  const visit = async (node: unknown, path: Path): Promise<unknown> => {
    if (typeof node === 'string') {
      const text = resolveReferences(node, document, path);
      const value = text.includes('{{') ? await substituteText(scope, text, path) : text;
      checkLength((size += jsonSize(value, LIMITS.valueSize)), LIMITS.valueSize);
      return value;
    }
    if (Array.isArray(node)) {
      const items = [];
      for (const [index, item] of node.entries()) items.push(await visit(item, [...path, index]));
      return items;
    }
    if (!isRecord(node)) return node;
    const entries: [string, unknown][] = [];
    for (const [written, value] of Object.entries(node)) {
      const key = written.includes('{{') ? await visit(written, path) : written;
      if (typeof key !== 'string') throw new PolicyError(`the key "${written}" does not give a string`);
      entries.push([key, await visit(value, [...path, key])]);
    }
    return Object.fromEntries(entries);
  };
  return visit(document, []);
}

export async function substituteString(scope: Scope, written: unknown): Promise<string> {
  return textOf((await substitute(scope, written)) ?? '');
}
