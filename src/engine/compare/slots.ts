import { asArray } from '../../runtime/json.js';
import type { Schema } from '../convergence/open-api.js';
import { imagesWith, instancesOf, integersAround, quantitiesAround, textsAround, USUAL_IMAGES } from './boundaries.js';
import type { Mentions } from './mentions.js';

/** Given what is there, what is to be. Undefined is absent. */
export type Change = (present: unknown) => unknown;

export interface Step {
  /** Undefined for an item of a list. */
  readonly key: string | undefined;
  readonly holder: Schema;
}

/** A place in a request that the policies may read, with what to put there. */
export interface Slot {
  readonly steps: readonly Step[];
  /** From the literals that stand next to the field's name. */
  readonly likely: readonly Change[];
  /** From near misses of those, and from all other literals. */
  readonly others: readonly Change[];
}

const MAX_SLOTS = 600;
const MAX_DEPTH = 14;
const MAX_KEYS = 10;
const MAX_LENGTH = 20;

const ON_THE_WAY = ['object', 'user', 'metadata', 'spec', 'template', 'jobTemplate'];
/** The API server sets these, or refuses them. An old object is made from a new one. */
const NEVER =
  /^oldObject$|^object\.(kind|apiVersion)$|\.template\.spec\.ephemeralContainers$|[tT]emplate\.metadata\.(?!labels$|annotations$)\w+$/;
const NOT_A_KEY =
  /^(object|oldObject|request|metadata|spec|template|has|orValue|hasValue|exists|all|in|size|keys|length|variables|element|true|false|null|.)$/;
const KEY = /^[A-Za-z0-9]([\w./-]*[A-Za-z0-9])?$/;
const NAME = /^[a-z0-9]([a-z0-9.:-]*[a-z0-9])?$/;
const LABEL_VALUE = /^([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?$/;

/** Validation asks for more than the schemas say. */
export const isRequired = (holder: Schema, key: string): boolean =>
  holder.required.includes(key) ||
  (holder.fieldNames.includes(key) &&
    (['spec', 'template'].includes(key) || (key === 'image' && holder.fieldNames.includes('imagePullPolicy'))));

/** The least value that fits a schema. */
export function minimal(schema: Schema, depth = 0): unknown {
  const { type, choices, fieldNames } = schema;
  if (choices.length > 0) return choices.at(-1);
  if (type === 'array') return depth < MAX_DEPTH ? [minimal(schema.items(), depth + 1)] : [];
  if (type === 'string') return 'app';
  if (type === 'boolean') return true;
  if (type === 'quantity') return '1';
  if (type !== 'object' && type !== undefined) return 1;
  const required = depth < MAX_DEPTH ? fieldNames.filter((key) => isRequired(schema, key)) : [];
  return Object.fromEntries(required.map((key) => [key, minimal(schema.field(key), depth + 1)]));
}

export const pathOfSteps = (steps: readonly Step[]): string =>
  steps
    .map(({ key }) => (key === undefined ? '[]' : `.${key}`))
    .join('')
    .slice(1);

interface Place {
  readonly steps: readonly Step[];
  readonly schema: Schema;
  /** Of a list's items, the list's. */
  readonly name: string;
}

const isScalar = ({ type }: Schema): boolean => type !== 'object' && type !== 'array';

function keysOf(mentions: Mentions, name: string): string[] {
  const beside = mentions.around(name, 3).filter(({ text, isValue }) => isValue || !NOT_A_KEY.test(text));
  const qualified = mentions.values.filter((text) => /^[\w.*-]+\/[\w.*-]*$/.test(text));
  const keys = [...beside.map(({ text }) => text), ...qualified]
    .flatMap(instancesOf)
    .map((text) => text.replace(/[/.-]$/, '$&x'))
    .filter((text) => KEY.test(text) && !/^\d+$/.test(text));
  return [...new Set([...[...new Set(keys)].slice(0, MAX_KEYS), 'other'])];
}

/** Breadth first, so that a limit cuts off the deepest. */
function placesIn(root: Schema, mentions: Mentions): Place[] {
  const places: Place[] = [{ steps: [], schema: root, name: '' }];
  for (const { steps, schema: holder, name } of places) {
    if (steps.length >= MAX_DEPTH) continue;
    const named = holder.fieldNames.filter((key) => ON_THE_WAY.includes(key) || mentions.has(key));
    for (const key of holder.type === 'array' ? [undefined] : holder.isMap ? keysOf(mentions, name) : named) {
      const place = {
        steps: [...steps, { key, holder }],
        schema: key === undefined ? holder.items() : holder.field(key),
        name: key ?? name,
      };
      if (place.schema.type && !NEVER.test(pathOfSteps(place.steps)) && places.length <= MAX_SLOTS) places.push(place);
    }
  }
  return places.slice(1);
}

function scalarsFor({ steps, schema, name }: Place, literals: readonly string[], nearMisses: boolean): unknown[] {
  const path = pathOfSteps(steps);
  const { type, choices } = schema;
  if (choices.length > 0) return [...choices];
  if (type === 'boolean') return [true, false];
  const integers = [...literals.flatMap(integersAround), 1, 0];
  if (type === 'quantity') return [...literals.flatMap(quantitiesAround), '1'];
  if (type === 'integer' || type === 'number') return integers;
  const plain = literals.flatMap((literal) => [...instancesOf(literal), ...integersAround(literal).map(String)]);
  const texts = [...plain, ...(nearMisses ? plain.flatMap(textsAround) : []), 'other'];
  if (type === 'int-or-string') return [...integers, ...texts.filter((text) => /^(\d+%|[a-z][a-z0-9-]*)$/.test(text))];
  if (name === 'image') return [...texts.flatMap(imagesWith), ...USUAL_IMAGES];
  if (/[pP]ath$/.test(name)) return texts.map((text) => text.replace(/^\/?/, '/'));
  if (/^object\.metadata\.name(space)?$/.test(path)) return texts.filter((text) => NAME.test(text));
  if (path === 'user.username') return [...texts, ...plain.map((text) => `system:serviceaccount:${text}:${text}`)];
  const [last, outer] = [steps.at(-1), steps.at(-2)];
  // The API server drops an empty text, unless a map or a list holds it.
  const all = last?.key === undefined || last.holder.isMap ? [...texts, ''] : texts.filter(Boolean);
  return outer?.key === 'labels' ? all.filter((text) => LABEL_VALUE.test(text)) : all;
}

const resized =
  (schema: Schema, length: number): Change =>
  (present) => {
    const items = asArray(present);
    return Array.from({ length }, (_, index) => items[index] ?? items.at(-1) ?? minimal(schema.items()));
  };

/** `root` describes a whole request. `keepsEmpty` says whether the API server stores an empty list or map of it. */
export function slotsOf(root: Schema, mentions: Mentions, keepsEmpty: boolean): Slot[] {
  const places = placesIn(root, mentions);
  const leaves = new Set(
    places.filter(({ schema, steps }) => isScalar(schema) && !steps.at(-1)?.holder.isMap).map(({ name }) => name),
  );
  const everyLiteral = mentions.values;
  const setting = (values: readonly unknown[]): Change[] => Array.from(new Set(values), (value) => () => value);
  return places.flatMap((place): Slot[] => {
    const { steps, schema, name } = place;
    const { key, holder } = steps.at(-1) as Step;
    const isFixed = steps.length === 1 || /^object\.metadata(\.name(space)?)?$/.test(pathOfSteps(steps));
    const absent = key === undefined || isFixed || isRequired(holder, key) ? [] : [undefined];
    const valuesBeside = (word: string): string[] =>
      mentions.around(word, 40, (text) => leaves.has(text)).flatMap(({ text, isValue }) => (isValue ? text : []));
    // A key may have been made from a wildcard, and then stands nowhere.
    const own = valuesBeside(name);
    const beside = [...new Set(own.length === 0 && holder.isMap ? valuesBeside(steps.at(-2)?.key ?? '') : own)];
    if (isScalar(schema)) {
      const isMeasured = mentions.around(name, 5).some(({ text }) => text === 'length' || text === 'size');
      const lengths = isMeasured ? beside.flatMap(integersAround).filter((length) => length > 2 && length < 300) : [];
      const long = lengths.map((length) => 'x'.repeat(length));
      const likely = setting([...scalarsFor(place, [...beside, ...long], false), ...absent]);
      return [
        {
          steps,
          likely,
          others: setting([...scalarsFor(place, beside, true), ...scalarsFor(place, everyLiteral, false)]),
        },
      ];
    }
    if (isFixed) return [];
    if (schema.type === 'object')
      return [
        { steps, likely: setting([...absent, ...(schema.isMap && !keepsEmpty ? [] : [minimal(schema)])]), others: [] },
      ];
    const lengths = [1, 2, ...beside.flatMap(integersAround)].filter((length) => length > 0 && length <= MAX_LENGTH);
    const likely = [
      ...setting([...absent, ...(keepsEmpty ? [[]] : [])]),
      ...[...new Set(lengths)].map((length) => resized(schema, length)),
    ];
    return [{ steps, likely, others: [] }];
  });
}
