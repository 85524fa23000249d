import { asRecord, asRecords, asStrings, at, hasFields, type JsonRecord } from '../../runtime/json.js';

/** The `resources` descriptions of a `match` or `exclude` block, wherever they stand in it. */
export function descriptionsOf(block: unknown): JsonRecord[] {
  const filters = [block, ...asRecords(at(block, 'all')), ...asRecords(at(block, 'any'))];
  return filters.map((filter) => asRecord(at(filter, 'resources')));
}

export function kindsOf(block: unknown): string[] {
  return descriptionsOf(block).flatMap((description) => asStrings(description.kinds));
}

export const mutates = (rule: JsonRecord): boolean => hasFields(rule.mutate);
export const generates = (rule: JsonRecord): boolean => hasFields(rule.generate);
export const validates = (rule: JsonRecord): boolean => hasFields(rule.validate);
export const verifiesImages = (rule: JsonRecord): boolean => asRecords(rule.verifyImages).some(hasFields);

/** Both switches default to true. */
export const checksImages = (rule: JsonRecord): boolean =>
  asRecords(rule.verifyImages).some((entry) => entry.verifyDigest !== false || entry.required !== false);
