import { identityOf } from '../../kube/object.js';
import { asRecord, asRecords, asText, type JsonRecord } from '../../runtime/json.js';
import { planCelGeneration, planCelRemoval } from '../cel/generate.js';
import { planCelMutation } from '../cel/mutate.js';
import { planGeneration } from '../classic/generate.js';
import { planMutation } from '../classic/mutate-existing.js';
import { confine } from '../confined-reader.js';
import { checkRole, checkWrite } from '../policy/policy-role.js';
import type { EngineReader } from '../reader.js';
import { admissionRequestOf } from '../trigger.js';
import { textAt } from '../values/record.js';
import { PlanBuilder } from './plan-builder.js';
import { type Plan, PolicyError, UnsupportedError } from './plan.js';
import { requestAnnotationsOf } from './request-annotations.js';

/**
 * What processing an update request would write. `policy` is undefined only if it is certainly gone.
 * Throws `UnsupportedError` if the request needs a feature that is not built; every other error is among `failures`.
 */
export async function planRequest(
  request: JsonRecord,
  policy: JsonRecord | undefined,
  reader: EngineReader,
): Promise<Plan> {
  const spec = asRecord(request.spec);
  const key = textAt(spec, 'policy');
  const slash = key.indexOf('/');
  const { namespace, name } = policy
    ? identityOf(policy)
    : { namespace: key.slice(0, Math.max(slash, 0)), name: key.slice(slash + 1) };
  const role = namespace ? await reader.policyRole?.() : undefined;
  const builder = new PlanBuilder(confine(reader, namespace, role), namespace, requestAnnotationsOf(request));
  const present = (): JsonRecord => {
    if (!policy) throw new PolicyError(`the policy ${key} was not found`);
    return policy;
  };
  await builder.attempt(async () => {
    const entries = asRecords(spec.ruleContext);
    const onlyDeletes = entries.length > 0 && entries.every((entry) => entry.deleteDownstream === true);
    // What goes with a policy is named in requests of its own, which heed the orphan settings.
    if (!policy && builder.requestAnnotations && !onlyDeletes)
      return void builder.note(`The policy ${key} is gone, so nothing is done.`);
    // The request can hold the whole trigger, which the policy would see without a read.
    const { resource: admitted, name: trigger } = admissionRequestOf(spec);
    const [group, resource] = [textAt(admitted, 'group'), textAt(admitted, 'resource')];
    if (resource && !onlyDeletes) checkRole(role, { verb: 'get', group, resource, name: asText(trigger) });
    switch (spec.requestType) {
      case 'generate':
        return planGeneration(builder, request, name, policy);
      case 'mutate':
        return policy
          ? planMutation(builder, request, policy)
          : void builder.note(`The policy ${key} is gone, so nothing is mutated.`);
      case 'cel-generate':
        return builder.requestAnnotations && onlyDeletes
          ? planCelRemoval(builder, request, name, reader)
          : planCelGeneration(builder, request, present(), reader);
      case 'cel-mutate':
        return planCelMutation(builder, request, present());
      default:
        throw new UnsupportedError(`the request type "${textAt(spec, 'requestType')}" is not supported`);
    }
  });
  if (role) await builder.vet((write, earlier) => checkWrite(role, reader, write, earlier));
  return builder.finish();
}
