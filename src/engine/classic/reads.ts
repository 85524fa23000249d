import { asRecords, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import { JmesPathError, parseJmesPath } from '../jmespath/expression.js';
import { COMPUTED } from '../jmespath/paths.js';
import { type Definition, mergeReads, type Path, type Reads, throughDefinitions } from '../reads.js';
import { textAt } from '../values/record.js';
import { findVariables, MAX_PASSES } from './variables.js';

const BUILT_IN = ['request', 'images', 'serviceAccountName', 'serviceAccountNamespace'];
const TRIGGER: Path = ['request', 'object'];

/**
 * An expression that is not valid reads nothing, since it fails. One that has a computed part may become valid: that
 * part is tried as a name and as a number, and failing both it may read anything.
 */
function readsOfExpression(expression: string): Reads {
  for (const text of new Set([expression, expression.replaceAll(COMPUTED, '0')])) {
    try {
      return { paths: parseJmesPath(text.trim()).paths };
    } catch (error) {
      if (!(error instanceof JmesPathError)) throw error;
    }
  }
  return { paths: expression.includes(COMPUTED) ? [[]] : [] };
}

/** The reads of a text's variables, and the text with `COMPUTED` in their place. `current` is what `{{ @ }}` is in. */
function scan(written: string, current: Path): { reads: Reads; text: string } {
  const found: Reads[] = [];
  let text = written;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const source = text;
    const variables = findVariables(source);
    if (variables.length === 0) break;
    let position = 0;
    text = '';
    for (const { start, end } of variables) {
      const expression = source.slice(start + 2, end - 2).replace(/^\s*-/, '');
      const { paths } = expression.trim() === '@' ? { paths: [current] } : readsOfExpression(expression);
      found.push({ paths, interpolates: end - start < source.length });
      text += source.slice(position, start) + COMPUTED;
      position = end;
    }
    text += source.slice(position);
  }
  return { reads: mergeReads(found), text };
}

function readsOfDocument(document: unknown, current: Path): Reads {
  const found: Reads[] = [];
  const pending = [document];
  for (const node of pending) {
    if (typeof node === 'string' && node.includes('{{')) found.push(scan(node, current).reads);
    else if (Array.isArray(node)) for (const item of node) pending.push(item);
    else if (isRecord(node)) for (const entry of Object.entries(node)) pending.push(...entry);
  }
  return mergeReads(found);
}

/** Any other `jmesPath` of a context entry is evaluated against that entry's own data. */
function readsOfQuery({ variable }: JsonRecord): Reads {
  const query = (at(variable, 'value') ?? null) === null ? textAt(variable, 'jmesPath') : '';
  return query ? readsOfExpression(scan(query, TRIGGER).text) : { paths: [] };
}

/** The steps of a rule that can have a context, a `list` or further steps. */
function stepsOf(rule: JsonRecord): JsonRecord[] {
  const steps = [rule, ...[rule.mutate, rule.generate, rule.validate].filter(isRecord)];
  for (const step of steps) for (const inner of [step.foreach, step.targets].flatMap(asRecords)) steps.push(inner);
  return steps;
}

/** Keeps Kyverno's own variables, less those that a context entry replaces. */
function builtIn(reads: Reads, context: unknown, roots = BUILT_IN): Reads {
  const names = roots.filter((name) => !asRecords(context).some((entry) => entry.name === name && entry.variable));
  return { ...reads, paths: reads.paths.filter(([root]) => root === undefined || names.includes(root)) };
}

/** What the variables, context entries and `foreach` lists of a rule, or of a part of one, read of Kyverno's variables. */
export function readsOfRule(rule: JsonRecord): Reads {
  const steps = stepsOf(rule);
  const hasTargets = asRecords(at(rule, 'mutate', 'targets')).length > 0;
  const entries = steps.flatMap(({ context }) => asRecords(context));
  return mergeReads([
    builtIn(
      mergeReads([
        readsOfDocument(rule, hasTargets ? ['target'] : TRIGGER),
        ...steps.filter((step) => textAt(step, 'list')).map((step) => readsOfExpression(textAt(step, 'list'))),
      ]),
      entries,
    ),
    builtIn(mergeReads(entries.map(readsOfQuery)), []),
  ]);
}

/** What the variables in a document read of Kyverno's variables, themselves or through the entries of `context`. */
export function readsOfVariables(document: unknown, context: unknown): Reads {
  const definitions = asRecords(context).map((entry): Definition => ({
    path: textAt(entry, 'name').split('.'),
    reads: () => mergeReads([readsOfDocument(entry, TRIGGER), readsOfQuery(entry)]),
  }));
  return builtIn(throughDefinitions(readsOfDocument(document, TRIGGER), definitions), [], [...BUILT_IN, 'target']);
}
