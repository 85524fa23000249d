import { writeJson } from '../../../formats/json-text.js';
import { groupBy } from '../../../runtime/group-by.js';
import { asRecord, asRecords, asStrings, at, isRecord, type JsonRecord } from '../../../runtime/json.js';
import { splitKind } from '../../classic/generate.js';
import { hasVariables } from '../../classic/variables.js';
import { settingsOf } from '../../policy/settings.js';
import { textAt, without } from '../../values/record.js';
import { textOf } from '../../values/text.js';
import { Declarations } from '../cel/declarations.js';
import { and, assuming, not, or, overItems } from '../cel/logic.js';
import { binding, type Cel, FALSE, isFalse, isTrue, literal, node, TRUE } from '../cel/node.js';
import { equal, invoke, listOf, pathFrom } from '../cel/terms.js';
import { conditionsOf, surelyHolds } from '../expressions/conditions.js';
import { elementNames, withEntries } from '../expressions/context.js';
import type { Names } from '../expressions/names.js';
import { getValue, listedValue } from '../expressions/reads.js';
import { queried, substituted } from '../expressions/variables.js';
import { fitsSelector } from '../match/filters.js';
import { isOperation, requestNames, type Requests } from '../match/request.js';
import { type RuleUnit, selectionOf } from '../match/selection.js';
import { type Cell, targetsOfKind } from '../match/targets.js';
import { cannot, requireOnly } from '../refusal.js';
import type { Origin } from '../source.js';
import { itemTypeOf } from '../values/field-type.js';
import { flatMapItems, itemsOf, itemsOrItself, listCel, listValue, oneItem, someItem } from '../values/items.js';
import { computed, constant, fieldAt, singularOf, textCel, type Value } from '../values/value.js';
import {
  matchFields,
  requirePlainMacros,
  splitConditions,
  switched,
  type Twin,
  webhookFields,
  withoutBlanks,
} from './twin.js';

/* Generating rules as GeneratingPolicies, by `classic/generate.ts`. */

const PATTERN_FIELDS = ['apiVersion', 'kind', 'name', 'namespace', 'data', 'clone', 'cloneList'];
const SWITCHES = ['synchronize', 'generateExisting', 'orphanDownstreamOnPolicyDelete'];

interface Generation {
  /** Calls `generator.apply`, and is true. */
  readonly apply: Cel;
  readonly error: Cel;
}

function resourceOf(
  origin: Origin,
  apiVersion: string,
  kind: string,
): { apiVersion: string; resource: Value; isNamespaced: boolean } {
  const [target] =
    apiVersion === '' || hasVariables([apiVersion, kind]) ? [] : targetsOfKind(origin, `${apiVersion}/${kind}`);
  if (!target) return cannot('generate.kind', 'It needs an apiVersion and a kind without variables.');
  return { apiVersion, resource: constant(target.resource), isNamespaced: target.namespaced !== false };
}

/** The objects that one pattern asks for, each list with its type. */
function objectsOf(
  names: Names,
  pattern: JsonRecord,
  name: Value,
): { objects: Cel; type: ReturnType<typeof resourceOf>; error: Cel }[] {
  const { origin } = names;
  const source = asRecord(pattern.cloneList ?? pattern.clone);
  const from = substituted(names, textAt(source, 'namespace') || origin.namespace);
  const kinds = asStrings(source.kinds);
  if (kinds.length > 0) {
    if (hasVariables(source.selector)) cannot('a variable in cloneList.selector', 'It is not converted.');
    return kinds.map((text) => {
      const type = resourceOf(origin, ...splitKind(text));
      const all = listedValue(origin, { ...type, namespace: textCel(from) });
      const fitting = flatMapItems(itemsOf(all), (item) =>
        oneItem(item, fitsSelector(fieldAt(item, 'metadata', 'labels'), asRecord(source.selector))),
      );
      return { objects: listCel(fitting), type, error: from.error };
    });
  }
  const [apiVersion, kind] = [textAt(pattern, 'apiVersion'), textAt(pattern, 'kind')];
  const type = resourceOf(origin, apiVersion, kind);
  if (source.name) {
    if (source.name !== pattern.name)
      cannot('a clone with another name than its source', 'A GeneratingPolicy cannot rename a clone.');
    const object = getValue(
      origin,
      { ...type, namespace: type.isNamespaced ? textCel(from) : literal('') },
      textCel(name),
    );
    return [{ objects: listOf([object.cel]), type, error: from.error }];
  }
  const data = pattern.data ?? {};
  if (!isRecord(data)) return cannot('generate.data', 'It is a variable, so its fields are not known.');
  const metadata = { name: pattern.name, ...without(asRecord(data.metadata), 'name', 'namespace') };
  const object = substituted(names, { apiVersion, kind, metadata, ...without(data, 'apiVersion', 'kind', 'metadata') });
  return [
    {
      objects: listOf([node('variable', kind, [object.cel])].map((each) => (each.free.length > 0 ? object.cel : each))),
      type,
      error: object.error,
    },
  ];
}

/** `keeps` holds where output that exists must be left as it is. */
function ofOutput(names: Names, pattern: JsonRecord, keeps: Cel): Generation {
  const { origin } = names;
  const [name, namespace] = [pattern.name, textAt(pattern, 'namespace') || origin.namespace].map((written) =>
    substituted(names, written ?? ''),
  ) as [Value, Value];
  const lists = objectsOf(names, pattern, name);
  const calls = lists.map(({ objects, type }) => {
    const into = type.isNamespaced ? textCel(namespace) : literal('');
    const there = listedValue(origin, { ...type, namespace: into });
    const exists = (wanted: Cel): Cel =>
      someItem(itemsOf(there), (other) => equal(fieldAt(other, 'metadata', 'name').cel, wanted));
    const apply = (list: Cel): Cel => invoke('generator.apply', ...(origin.namespace ? [] : [into]), list);
    if (pattern.cloneList)
      return apply(
        overItems(objects, 'filter', 'source', (each) => not(and(keeps, exists(pathFrom(each, 'metadata', 'name'))))),
      );
    return guarded(
      not(and(keeps, /random\(/.test(textOf(pattern.name)) ? FALSE : exists(textCel(name)))),
      apply(objects),
    );
  });
  return { apply: inTurn(calls), error: or(name.error, namespace.error, ...lists.map(({ error }) => error)) };
}

/** These keep clear of the simplifier, to which a call has no effect. */
const guarded = (condition: Cel, apply: Cel): Cel =>
  isTrue(condition) ? apply : node('operator', '?:', [condition, assuming(condition, apply), TRUE]);
const inTurn = (calls: readonly Cel[]): Cel =>
  calls.length === 1 ? (calls[0] ?? TRUE) : node('operator', '&&', calls);

function ofEntry(names: Names, entry: JsonRecord, keeps: Cel): Generation {
  requireOnly(entry, [...PATTERN_FIELDS, 'list', 'context', 'preconditions'], 'generate.foreach.');
  const list = queried(names, textAt(entry, 'list'));
  const items = list.type.kind === 'unknown' ? itemsOf(list) : itemsOrItself(list);
  const one = (element: Value): Generation => {
    const inner = elementNames(names, entry, 0, element);
    const [{ holds, error }, body] = [conditionsOf(inner, entry.preconditions), ofOutput(inner, entry, keeps)];
    return { apply: guarded(holds, body.apply), error: or(error, and(holds, body.error)) };
  };
  const name = singularOf(list.name);
  const apply = binding(name, (item) =>
    node(
      'loop',
      'all',
      [listCel(items), one(computed(item, itemTypeOf(listValue(items).type), name)).apply],
      [item.name],
    ),
  );
  return {
    apply,
    error: or(
      list.error,
      someItem(items, (element) => one(element).error),
    ),
  };
}

export interface GeneratingRule {
  readonly unit: RuleUnit;
  readonly cells: readonly Cell[];
  /** Rules with the same one can share a policy. */
  readonly head: JsonRecord;
  readonly calls: readonly Cel[];
}

export function generatingRule(origin: Origin, unit: RuleUnit): GeneratingRule {
  const { rule } = unit;
  const generate = asRecord(rule.generate);
  requireOnly(
    { ...generate, celPreconditions: rule.celPreconditions },
    [...PATTERN_FIELDS, ...SWITCHES, 'foreach'],
    'generate.',
  );
  const namesFor = (requests: Requests): Names => withEntries(requestNames(origin, requests), rule.context);
  const selection = selectionOf(origin, unit, {
    usual: ['CREATE', 'UPDATE'],
    acts: (requests) => !isFalse(conditionsOf(namesFor(requests), rule.preconditions).holds),
  });
  const names = namesFor(selection.requests);
  const synchronizes = generate.synchronize === true;
  // Unlike a classic rule, a GeneratingPolicy overwrites its output each time that it runs.
  const keeps = synchronizes ? FALSE : isOperation(selection.requests, 'UPDATE');
  const entries = asRecords(generate.foreach);
  const parts =
    entries.length > 0 ? entries.map((entry) => ofEntry(names, entry, keeps)) : [ofOutput(names, generate, keeps)];
  const { matchConditions, rest } = splitConditions(origin, {
    match: selection.condition,
    preconditions: surelyHolds(conditionsOf(names, rule.preconditions)),
  });
  const isSound = and(rest, not(or(...parts.map(({ error }) => error))));
  const evaluation = withoutBlanks({
    admission: switched(settingsOf(origin.spec).admission, true),
    synchronize: switched(synchronizes, false),
    generateExisting: switched((generate.generateExisting ?? origin.spec.generateExisting) === true, false),
    orphanDownstreamOnPolicyDelete: switched(generate.orphanDownstreamOnPolicyDelete === true, false),
    useServerSideApply: settingsOf(origin.spec).appliesOutput || undefined,
  });
  const { matchConstraints } = matchFields(selection, false);
  const head = withoutBlanks({
    webhookConfiguration: webhookFields(origin).webhookConfiguration,
    evaluation,
    matchConstraints,
    matchConditions,
  });
  return {
    unit,
    cells: selection.cells,
    head,
    calls: parts.map(({ apply }) => requirePlainMacros(guarded(isSound, apply))),
  };
}

/** A GeneratingPolicy takes over the output that has its name on it, so rules share one wherever they can. */
export function generatingTwins(origin: Origin, rules: readonly GeneratingRule[]): Twin[] {
  const groups = [...groupBy(rules, ({ head }) => writeJson(head)).values()];
  if (groups.length > 1 && rules.some(({ head }) => at(head, 'evaluation', 'synchronize')))
    origin.notes.add(
      'Its generating rules need twins of other names. Those take over no output that exists, which therefore stays as it is.',
    );
  return groups.map((same) => {
    const declarations = new Declarations({ mixesTypes: true });
    const generate = same.flatMap(({ calls }) => calls.map((call) => ({ expression: declarations.print(call) })));
    const spec = withoutBlanks({ ...same[0].head, variables: declarations.all, generate });
    return { kind: 'GeneratingPolicy', units: same.map(({ unit }) => unit), cells: same[0].cells, spec };
  });
}
