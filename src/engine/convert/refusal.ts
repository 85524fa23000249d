import type { JsonRecord } from '../../runtime/json.js';

/** A part of a classic policy has no exact counterpart in CEL. */
export class Refusal extends Error {
  constructor(
    /** As the policy has it: `context imageRegistry`, `semver_compare()`. */
    readonly construct: string,
    reason: string,
  ) {
    super(reason);
  }
}

export function cannot(construct: string, reason: string): never {
  throw new Refusal(construct, reason);
}

/** A field that the converter does not know could be a condition, so it is never passed over. */
export function requireOnly(record: JsonRecord, known: readonly string[], place = ''): void {
  const isSet = (value: unknown): boolean =>
    typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : value !== '' && value !== undefined;
  const other = Object.keys(record).find((key) => !known.includes(key) && isSet(record[key]));
  if (other !== undefined) cannot(place + other, 'The converter knows no counterpart of this field.');
}
