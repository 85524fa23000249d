import { TEMPLATE_YAML } from '../../formats/go-yaml.js';
import { isRecord, type JsonRecord, jsonSize } from '../../runtime/json.js';
import type { Environment } from '../environment.js';
import { checkLength, LIMITS } from '../limits.js';
import { PolicyError } from '../plan/plan.js';
import { formatDouble } from '../values/number.js';
import { textAt } from '../values/record.js';
import { parseYaml, textOf } from '../values/text.js';
import { objectsIn } from './libraries/cluster.js';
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

/** A text as its literal pieces and its placeholders. */
function* piecesOf(text: string): Iterable<string | { source: string; isWhole: boolean }> {
  let position = 0;
  for (let start = text.indexOf('(('); start !== -1; start = text.indexOf('((', position)) {
    if (text[start - 1] === '\\') {
      yield `${text.slice(position, start - 1)}((`;
      position = start + 2;
      continue;
    }
    yield text.slice(position, start);
    position = endOfPlaceholder(text, start + 2);
    yield { source: text.slice(start + 2, position - 2).trim(), isWhole: position - start === text.length };
  }
  yield text.slice(position);
}

interface Evaluator {
  readonly environment: Environment;
  evaluate(source: string, label: string): Promise<unknown>;
}

async function interpolateText(evaluator: Evaluator, text: string): Promise<unknown> {
  let result = '';
  for (const piece of piecesOf(text)) {
    if (typeof piece === 'string') {
      result += piece;
      continue;
    }
    const label = `the placeholder "${piece.source.slice(0, 200)}"`;
    const value = await evaluator.evaluate(piece.source, label);
    if (piece.isWhole) return value;
    if (typeof value === 'object') throw new PolicyError(`${label} stands inside a string, and is not a scalar`);
    result += typeof value === 'number' && !Number.isInteger(value) ? formatDouble(value) : textOf(value);
    checkLength(result.length);
  }
  return result;
}

/** A template that is not valid makes nothing and reads nothing. Rendering it reports the fault. */
function unlessInvalid<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof PolicyError || error instanceof RangeError) return [];
    throw error;
  }
}

/** A template's documents, before any placeholder is filled in. */
export function documentsOf(template: unknown): unknown[] {
  return unlessInvalid(() => parseYaml(textAt(template, 'value'), TEMPLATE_YAML));
}

/** The expressions that rendering a template evaluates. */
export function placeholdersOf(template: unknown): string[] {
  const sourcesOf = (node: unknown): string[] => {
    if (typeof node !== 'string') return typeof node === 'object' && node ? Object.values(node).flatMap(sourcesOf) : [];
    return [...piecesOf(node)].flatMap((piece) => (typeof piece === 'string' ? [] : [piece.source]));
  };
  return textAt(template, 'interpolate') === 'cel' ? unlessInvalid(() => sourcesOf(documentsOf(template))) : [];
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
  const documents = evaluator.environment.budget.run(() => parseYaml(textAt(template, 'value'), TEMPLATE_YAML));
  const rendered = template.interpolate === 'cel' ? await interpolate(documents) : documents;
  return [rendered].flat(2).flatMap((document) => (document === null ? [] : objectsIn(document)));
}
