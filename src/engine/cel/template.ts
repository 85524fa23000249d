import { isRecord, type JsonRecord, jsonSize } from '../../kube/json.js';
import { checkLength, LIMITS } from '../limits.js';
import { PolicyError } from '../plan.js';
import { textAt } from '../values/record.js';
import { parseYaml, textOf } from '../values/text.js';
import { objectsIn } from './cluster-library.js';
import type { Evaluator } from './evaluator.js';
import { tokensOf } from './source.js';

/** The offset just past the `))` that closes a placeholder. */
function endOfPlaceholder(text: string, start: number): number {
  let depth = 0;
  for (const [token, end] of tokensOf(text, start)) {
    if (token === '(') depth++;
    else if (token === ')' && depth-- === 0) {
      if (text[end] === ')') return end + 1;
      break;
    }
  }
  throw new PolicyError('a placeholder in a template is not closed');
}

async function interpolateText(evaluator: Evaluator, text: string): Promise<unknown> {
  let result = '';
  let position = 0;
  for (let start = text.indexOf('(('); start !== -1; start = text.indexOf('((', position)) {
    if (text[start - 1] === '\\') {
      result += `${text.slice(position, start - 1)}((`;
      position = start + 2;
      continue;
    }
    const end = endOfPlaceholder(text, start + 2);
    const source = text.slice(start + 2, end - 2).trim();
    const label = `the placeholder "${source.slice(0, 200)}"`;
    const value = await evaluator.evaluate(source, label);
    if (end - start === text.length) return value;
    if (typeof value === 'object') throw new PolicyError(`${label} stands inside a string, and is not a scalar`);
    result += text.slice(position, start) + textOf(value);
    position = end;
    checkLength(result.length);
  }
  return result + text.slice(position);
}

/** The objects of a YAML template. It is parsed first, so that no value can change its structure. */
export async function renderTemplate(evaluator: Evaluator, template: JsonRecord): Promise<JsonRecord[]> {
  let size = 0;
  const interpolate = async (node: unknown): Promise<unknown> => {
    if (typeof node === 'string') {
      const value = await interpolateText(evaluator, node);
      checkLength((size += jsonSize(value, LIMITS.valueSize)), LIMITS.valueSize);
      return value;
    }
    if (typeof node !== 'object' || node === null) return node;
    const entries: [string, unknown][] = [];
    for (const [key, value] of Object.entries(node)) {
      if (/(?<!\\)\(\(/.test(key)) throw new PolicyError('a key in a template cannot hold a placeholder');
      entries.push([key, await interpolate(value)]);
    }
    return isRecord(node) ? Object.fromEntries(entries) : entries.map(([, value]) => value);
  };
  const documents = evaluator.environment.budget.run(() => parseYaml(textAt(template, 'value')));
  const rendered = template.interpolate === 'cel' ? await interpolate(documents) : documents;
  return [rendered].flat(2).flatMap((document) => (document === null ? [] : objectsIn(document)));
}
