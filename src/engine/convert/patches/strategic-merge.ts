import { writeJson } from '../../../formats/json-text.js';
import { asRecord, asRecords, isRecord, type JsonRecord } from '../../../runtime/json.js';
import { hasAnchor, parseAnchor } from '../../classic/pattern.js';
import { hasVariables } from '../../classic/variables.js';
import { textAt, without } from '../../values/record.js';
import { textOf } from '../../values/text.js';
import { and, choose, not, or, overEntries, overItems } from '../cel/logic.js';
import { type Cel, EMPTY_LIST, FALSE, isTrue, literal, named, prefixed, TRUE } from '../cel/node.js';
import {
  among,
  comparison,
  concatLists,
  concatText,
  equal,
  invoke,
  invokeOn,
  isFilled,
  listOf,
  mapOf,
  orValue,
} from '../cel/terms.js';
import type { Names } from '../expressions/names.js';
import { ofPattern, passesPattern } from '../expressions/pattern.js';
import { substituted } from '../expressions/variables.js';
import { cannot } from '../refusal.js';
import { fieldTypeOf, itemTypeOf, TEXT } from '../values/field-type.js';
import { flatMapItems, itemsOf, listCel, listValue, oneItem, someItem } from '../values/items.js';
import { computed, fieldOf, singularOf, testOf, textCel, type Value, valueOr } from '../values/value.js';
import { ensured, patchesForItems, patchesIf, patchOperation, type PatchPlace, placeWithin, removal } from './place.js';

/* A strategic merge patch and its anchors as JSON patches, by `classic/anchors.ts` and `classic/strategic-merge.ts`. */

const DIRECTIVE = '$patch';
const CONDITIONS = ['', '<'];

/** A `foreach` whose patch names the element itself is one pass over the list that holds the elements. */
export interface ElementPatch {
  /** The list item of the patch that stands for the element. */
  readonly item: JsonRecord;
  /** The names for an element, and whether it is patched. It throws unless the elements are the items of `list`. */
  readonly enter: (list: Value, element: Value) => { names: Names; applies: Cel };
}

interface PatchField {
  readonly sign: string;
  readonly key: string;
  readonly pattern: unknown;
}

const isAddition = (pattern: unknown): boolean =>
  Object.keys(asRecord(pattern)).some((key) => parseAnchor(key)?.sign === '+');
const isTemplate = (pattern: unknown): boolean => hasAnchor(pattern, [...CONDITIONS, '+']);

function fieldsOf(pattern: JsonRecord): PatchField[] {
  return Object.entries(pattern).map(([written, inner]) => {
    const { sign, key } = parseAnchor(written) ?? { sign: 'none', key: written };
    if (key.startsWith('$') || !['none', '+', ...CONDITIONS].includes(sign))
      cannot(written, 'It is not converted in a patch.');
    return { sign, key, pattern: inner };
  });
}

/** Those that are not only conditions. */
const writtenFieldsOf = (pattern: JsonRecord): PatchField[] =>
  fieldsOf(pattern).filter(({ sign, pattern: inner }) => !CONDITIONS.includes(sign) || isAddition(inner));

/** What a patch comes to where there is nothing yet. Undefined if it writes nothing. */
function whole(pattern: unknown): unknown {
  if (Array.isArray(pattern)) return pattern.some(isTemplate) ? undefined : pattern;
  if (!isRecord(pattern)) return pattern;
  if (pattern[DIRECTIVE] === 'delete') return null;
  const entries = writtenFieldsOf(pattern).flatMap(({ key, pattern: inner }) =>
    whole(inner) === undefined ? [] : [[key, whole(inner)] as const],
  );
  return entries.length > 0 ? Object.fromEntries(entries.filter(([, value]) => value !== null)) : undefined;
}

export class StrategicMerge {
  constructor(
    private readonly names: Names,
    private readonly element?: ElementPatch,
    /** Within a list item that has no anchors, even an empty map is written. */
    private readonly isPlain = false,
  ) {}

  /** No condition rules the patch out. Those within a list's items count only if they are global. */
  holds(pattern: unknown, value: Value): Cel {
    if (Array.isArray(pattern)) {
      const globals = pattern.filter((item) => hasAnchor(item, ['<']));
      if (globals.some((item) => hasAnchor(item, ['', '+']) || whole(item) !== undefined))
        cannot('a list item with a global anchor and other fields', 'Give the anchor an item of its own.');
      const isMet = (item: unknown): Cel => someItem(itemsOf(value), (one) => this.holds(item, one));
      return and(...globals.map((item) => and(value.present, or(not(isFilled(value.cel)), isMet(item)))));
    }
    if (!isRecord(pattern) || pattern[DIRECTIVE] === 'delete') return TRUE;
    const parts = fieldsOf(pattern).map(({ sign, key, pattern: inner }) => {
      const field = this.#field(value, key);
      if (!CONDITIONS.includes(sign)) return or(sign === '+' ? field.present : FALSE, this.holds(inner, field));
      if (isAddition(inner)) return and(field.present, this.holds(inner, field));
      const compared = typeof inner === 'object' && inner !== null ? inner : textOf(inner);
      return testOf(field, (one) => passesPattern(ofPattern(this.names, one, compared)), false);
    });
    return and(...parts);
  }

  patches(pattern: unknown, place: PatchPlace): Cel {
    if (Array.isArray(pattern)) return this.#list(pattern, place);
    if (!isRecord(pattern)) return this.#leaf(substituted(this.names, pattern), place);
    if (pattern[DIRECTIVE] === 'delete') return removal(place);
    const inner = this.#fields(pattern, place);
    return whole(pattern) === undefined && !this.isPlain ? inner : concatLists(ensured(place, {}), inner);
  }

  #field(holder: Value, key: string): Value {
    return fieldOf(holder, substituted(this.names, key));
  }

  #fields(pattern: JsonRecord, place: PatchPlace): Cel {
    const parts = writtenFieldsOf(pattern).map(({ sign, key, pattern: inner }) => {
      const field = placeWithin(place, substituted(this.names, key));
      if (sign !== '+') return this.patches(inner, field);
      const added = substituted(this.names, whole(inner));
      return choose(
        or(field.value.present, not(added.present)),
        EMPTY_LIST,
        patchOperation('add', field.path, added.cel),
      );
    });
    return concatLists(...parts);
  }

  #leaf(value: Value, place: PatchPlace): Cel {
    const { kind } = value.type;
    if (kind === 'array' && place.value.type.mergeKeys)
      cannot('a variable for a list that is merged', 'Its items are not known.');
    if (kind !== 'object') return choose(value.present, patchOperation('add', place.path, value.cel), removal(place));
    if (fieldTypeOf(value.type, undefined).type.kind !== 'string')
      cannot('a variable for an object in a patch', 'Only a map of strings is converted.');
    const map = named(value.name, value.cel);
    const entries = overEntries(map, 'transformList', ['key', 'value'], (key, text) => {
      const entry = placeWithin(place, computed(key, TEXT));
      return [
        choose(
          comparison(invoke('dyn', text), '==', literal(null)),
          removal(entry),
          patchOperation('add', entry.path, text),
        ),
      ];
    });
    return choose(value.present, concatLists(ensured(place, {}), invokeOn(entries, 'flatten')), removal(place));
  }

  /** Whether a list item that is a template has anything to write to this item. */
  #writes(pattern: unknown, value: Value): Cel {
    if (Array.isArray(pattern) && pattern.some(isTemplate))
      return someItem(itemsOf(value), (item) =>
        or(...pattern.map((inner) => and(this.holds(inner, item), this.#writes(inner, item)))),
      );
    if (!isRecord(pattern) || pattern[DIRECTIVE] === 'delete') return TRUE;
    const parts = writtenFieldsOf(pattern).map(({ sign, key, pattern: inner }) =>
      sign === '+'
        ? and(literal(whole(inner) !== undefined), not(this.#field(value, key).present))
        : this.#writes(inner, this.#field(value, key)),
    );
    return or(...parts);
  }

  #list(given: readonly unknown[], place: PatchPlace): Cel {
    const patterns = given.filter((item) => !hasAnchor(item, ['<']));
    const [first] = patterns;
    const { mergeKeys } = place.value.type;
    if (patterns.length === 0 && given.length > 0) return EMPTY_LIST;
    if (patterns.some((item) => isTemplate(item) || item === this.element?.item)) {
      if (patterns.length > 1 || mergeKeys?.join() !== 'name')
        cannot(
          'anchors in a list',
          'They are converted in a list of one item that is merged by name, as containers are.',
        );
      return this.#template(asRecord(first), place);
    }
    if (mergeKeys?.[0] !== undefined) return this.#keyed(asRecords(patterns), mergeKeys, place);
    if (writeJson(patterns).includes(`"${DIRECTIVE}"`))
      cannot(DIRECTIVE, 'It is not converted in a list that is not merged by a key.');
    const items = substituted(this.names, patterns).cel;
    const kept = overItems(valueOr(place.value, []), 'filter', 'item', (item) => not(among(item, items)));
    return patchOperation('add', place.path, mergeKeys ? concatLists(items, kept) : items);
  }

  /** The items that are patched move to the front. */
  #template(pattern: JsonRecord, { path, value: list }: PatchPlace): Cel {
    const isElement = pattern === this.element?.item;
    const body = isElement ? without(pattern, 'name', '(name)') : without(pattern, 'name');
    // Beside an anchor a plain name is overwritten, so the item is for all of the list.
    const isForAll = 'name' in pattern && isTemplate(body);
    const isPlain = !isTemplate(pattern);
    const enter = (item: Value): { merge: StrategicMerge; applies: Cel } => {
      const { names, applies } = (isElement ? this.element.enter(list, item) : undefined) ?? {
        names: this.names,
        applies: TRUE,
      };
      if (isElement && isForAll && (!isTrue(applies) || /\{\{[^}]*element/.test(writeJson(body))))
        cannot('anchors beside a plain name', 'Kyverno then patches every item for each element. Write (name).');
      const merge = new StrategicMerge(names, undefined, isPlain);
      return {
        merge,
        applies: and(applies, merge.holds(body, item), isPlain || isForAll ? TRUE : merge.#writes(body, item)),
      };
    };
    const those = (wanted: (applies: Cel) => Cel): Cel =>
      listCel(flatMapItems(itemsOf(list), (item) => oneItem(item, wanted(enter(item).applies))));
    const [patched, others] = [those((applies) => applies), those(not)];
    const isAll = others.key === EMPTY_LIST.key;
    const front = isAll ? list : computed(named(prefixed('patched', list.name), patched), list.type, list.name);
    return concatLists(
      isAll ? EMPTY_LIST : patchesIf(list.present, patchOperation('replace', path, concatLists(front.cel, others))),
      patchesForItems(front, false, (item, index) =>
        enter(item).merge.#fields(body, { path: concatText(path, '/', textCel(index)), value: item }),
      ),
    );
  }

  /** The patch's items come first, each merged into the item with its key if there is one. */
  #keyed(
    patterns: readonly JsonRecord[],
    [key = '', ...moreKeys]: readonly string[],
    { path, value: list }: PatchPlace,
  ): Cel {
    const keyOf = (pattern: JsonRecord): Cel =>
      substituted(this.names, pattern[key] ?? cannot(`an item without its ${key}`, 'Kyverno cannot merge it.')).cel;
    const isSame = (pattern: JsonRecord, item: Value): Cel =>
      and(
        testOf(fieldOf(item, key), ({ cel }) => equal(cel, keyOf(pattern)), false),
        ...moreKeys
          .filter((name) => name in pattern)
          .map((name) =>
            testOf(fieldOf(item, name), ({ cel }) => equal(cel, substituted(this.names, pattern[name]).cel), true),
          ),
      );
    const those = (test: (item: Value) => Cel): Value =>
      listValue(flatMapItems(itemsOf(list), (item) => oneItem(item, test(item))));
    const others = those((item) => not(or(...patterns.map((pattern) => isSame(pattern, item)))));
    const kept = patterns
      .filter((pattern) => pattern[DIRECTIVE] !== 'delete')
      .map((pattern) => {
        const fresh = mapOf([[literal(key), keyOf(pattern)]]);
        const found = fieldOf(
          those((item) => isSame(pattern, item)),
          0,
        );
        const hint =
          typeof pattern[key] === 'string' && !hasVariables(pattern[key])
            ? `${textAt(pattern, key).toLowerCase()}-${singularOf(list.name)}`
            : 'merged';
        const type = itemTypeOf(list.type);
        // A new item lacks even what its schema requires.
        const loose = {
          ...type,
          field: (name: string | undefined) => ({ ...fieldTypeOf(type, name), isRequired: false }),
        };
        return { pattern, item: computed(named(hint, orValue(found.cel, fresh)), loose) };
      });
    return concatLists(
      patchOperation('add', path, concatLists(listOf(kept.map(({ item }) => item.cel)), others.cel)),
      ...kept.map(({ pattern, item }, index) =>
        new StrategicMerge(this.names, undefined, true).#fields(without(pattern, key), {
          path: concatText(path, `/${index}`),
          value: item,
        }),
      ),
    );
  }
}
