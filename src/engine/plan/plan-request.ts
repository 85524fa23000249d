import { identityOf } from '../../kube/object.js';
import { asText, type JsonRecord } from '../../runtime/json.js';
import { planCelGeneration, planCelRemoval } from '../cel/generate.js';
import { planCelMutation } from '../cel/mutate.js';
import { planGeneration } from '../classic/generate.js';
import { planMutation } from '../classic/mutate-existing.js';
import { confine } from '../confined-reader.js';
import { checkRole, checkWrite } from '../policy/policy-role.js';
import type { EngineReader } from '../reader.js';
import { textAt } from '../values/record.js';
import { PlanBuilder } from './plan-builder.js';
import { type Plan, PolicyError, UnsupportedError } from './plan.js';
import { type RequestDetails, splitPolicyKey } from './request.js';

/**
 * What processing an update request would write. `policy` is undefined only if it is certainly gone.
 * Throws `UnsupportedError` if the request needs a feature that is not built; every other error is among `failures`.
 */
export async function planRequest(
  request: RequestDetails,
  policy: JsonRecord | undefined,
  reader: EngineReader,
): Promise<Plan> {
  const { policyKey: key, ruleContext: entries } = request;
  const { namespace, name } = policy ? identityOf(policy) : splitPolicyKey(key);
  const role = namespace ? await reader.policyRole?.() : undefined;
  const builder = new PlanBuilder(confine(reader, namespace, role), namespace, request.annotations);
  const present = (): JsonRecord => {
    if (!policy) throw new PolicyError(`the policy ${key} was not found`);
    return policy;
  };
  await builder.attempt(async () => {
    const onlyDeletes = entries.length > 0 && entries.every((entry) => entry.deleteDownstream);
    // What goes with a policy is named in requests of its own, which heed the orphan settings.
    if (!policy && builder.requestAnnotations && !onlyDeletes)
      return void builder.note(`The policy ${key} is gone, so nothing is done.`);
    // The request can hold the whole trigger, which the policy would see without a read.
    const { resource: admitted, name: trigger } = request.admission;
    const [group, resource] = [textAt(admitted, 'group'), textAt(admitted, 'resource')];
    if (resource && !onlyDeletes) checkRole(role, { verb: 'get', group, resource, name: asText(trigger) });
    switch (request.type) {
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
        throw new UnsupportedError(`the request type "${request.type}" is not supported`);
    }
  });
  if (role) await builder.vet((write, earlier) => checkWrite(role, reader, write, earlier));
  return builder.finish();
}
