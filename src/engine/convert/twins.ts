import { annotationsOf, identityOf, qualifiedName } from '../../kube/object.js';
import type { JsonRecord } from '../../runtime/json.js';
import { CONVERTED_FROM } from '../policy/read-policy.js';
import { bundle, familyOf, type PolicyBundle, policyNameOf } from '../validate/bundle.js';
import { isAttachment } from '../validate/drafts.js';
import { isClassicException, policiesExceptedBy } from './conversion.js';

const TWIN_FAMILIES: Readonly<Record<string, readonly string[]>> = {
  classic: ['Validating', 'Mutating', 'Generating', 'ImageValidating'],
  Cleanup: ['Deleting'],
};

/** The CEL policies or exceptions that stand for a classic one: those that say so, or else those of its name. */
export function twinsAmong(classic: JsonRecord, objects: readonly JsonRecord[]): JsonRecord[] {
  const { kind, namespace, name } = policyNameOf(classic);
  const families = TWIN_FAMILIES[familyOf(classic) ?? ''];
  return objects.filter((other) => {
    const fits = families
      ? families.includes(familyOf(other) ?? '')
      : other.kind === kind && !isClassicException(other);
    const origin = annotationsOf(other)[CONVERTED_FROM];
    return (
      fits &&
      identityOf(other).namespace === namespace &&
      (origin ? origin === `${kind}/${name}` : identityOf(other).name === name)
    );
  });
}

/** A classic policy and its twins, each with the exceptions among `objects`. */
export function sidesOf(
  classic: JsonRecord,
  objects: readonly JsonRecord[],
): [old: PolicyBundle[], now: PolicyBundle[]] {
  const attached = objects.filter(isAttachment);
  return [bundle([classic], attached), bundle(twinsAmong(classic, objects), attached)];
}

/** The classic exceptions among `objects` that name a policy. */
export const exceptionsNaming = (policy: JsonRecord, objects: readonly JsonRecord[]): JsonRecord[] =>
  familyOf(policy) === 'classic'
    ? objects.filter(
        (other) => isClassicException(other) && policiesExceptedBy(other).includes(qualifiedName(identityOf(policy))),
      )
    : [];

export const policiesNamedBy = (exception: JsonRecord, objects: readonly JsonRecord[]): JsonRecord[] =>
  objects.filter((policy) => exceptionsNaming(policy, [exception]).length > 0);

/** What converting `wanted` takes: with a policy its exceptions, and with those the other policies that they name. */
export function neededToConvert(
  wanted: readonly JsonRecord[],
  objects: readonly JsonRecord[],
): { shown: JsonRecord[]; needed: JsonRecord[] } {
  const shown = [...new Set([...wanted, ...wanted.flatMap((policy) => exceptionsNaming(policy, objects))])];
  return {
    shown,
    needed: [
      ...new Set([...shown, ...shown.filter(isClassicException).flatMap((each) => policiesNamedBy(each, objects))]),
    ],
  };
}
