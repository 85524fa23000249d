import { SlowedError } from '../../controllers/evaluation/conduct.js';
import { NotCurrentError } from '../../controllers/manager/not-current.js';
import { ADMISSION_BINDINGS, ADMISSION_POLICIES } from '../../controllers/results/admission-policies.js';
import type { PolicySet } from '../../controllers/results/policy-set.js';
import { LimitError } from '../../engine/limits.js';
import { policyKindNamed } from '../../engine/policy/policy.js';
import type { EngineReader } from '../../engine/reader.js';
import { ADMISSION_BINDING, policyNameOf } from '../../engine/validate/bundle.js';
import { textAt } from '../../engine/values/record.js';
import type { JsonRecord } from '../../runtime/json.js';
import { readerForCaller } from '../common/caller-reader.js';
import type { Context } from '../common/context.js';
import { codedError } from '../common/errors.js';
import type { Scope } from '../common/viewer.js';

const EXCEPTION = 'PolicyException';

/** Who may see a policy, an exception or a binding. */
export function scopeOfPolicy(object: JsonRecord): Scope {
  const { kind, namespace } = policyNameOf(object);
  const [group = ''] = textAt(object, 'apiVersion').split('/');
  const type =
    kind === EXCEPTION
      ? { group, resource: 'policyexceptions' }
      : kind === ADMISSION_BINDING
        ? ADMISSION_BINDINGS
        : (policyKindNamed(kind) ?? ADMISSION_POLICIES);
  return { type, namespace };
}

/** The policies as admission has them. It throws if they have not loaded. */
export async function admissionPolicySet({ service: { controllers } }: Context): Promise<PolicySet> {
  await controllers.policySets.load();
  const set = controllers.policySets.current('admission-controller');
  const { state } = controllers.policyCache.status.current;
  if (state === 'LOADING' || state === 'FAILED')
    throw codedError('NOT_SYNCED', 'The cache of policies is not loaded, so it cannot tell what they decide.');
  return set;
}

/** Reads with the caller's rights. Whatever is not known of Kyverno's ConfigMap is in the set's health. */
export async function readerWith(context: Context, { config }: PolicySet, answerMs?: number): Promise<EngineReader> {
  const { reader } = await readerForCaller(context, answerMs);
  return { ...reader, config: () => config };
}

/** Turns a failure of a caller's job into an error for that caller. */
export function evaluationFailure(error: unknown): unknown {
  if (error instanceof SlowedError)
    return codedError('RATE_LIMITED', 'Your evaluations keep reaching their limit, so they are being slowed down.');
  if (error instanceof NotCurrentError) return codedError('UNAVAILABLE', error.message);
  return error instanceof LimitError
    ? codedError('TOO_LARGE', `The policies could not be evaluated: ${error.message}.`)
    : error;
}
