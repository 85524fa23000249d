import { identityOf, resourceVersionOf } from '../../kube/object.js';
import { asRecord, asRecords, isRecord, type JsonRecord } from '../../runtime/json.js';
import type { Environment } from '../environment.js';
import { describeObject, requireType } from '../lookup.js';
import { deletedTriggerUid, readRecorded, type Sweep, sweepDownstream } from '../plan/downstream.js';
import { type Output, Outputs, stageOutputs } from '../plan/output.js';
import { type GeneratedBy, generateLabel } from '../plan/ownership.js';
import type { PlanBuilder } from '../plan/plan-builder.js';
import { resolveTrigger } from '../plan/request-trigger.js';
import type { RequestDetails } from '../plan/request.js';
import { settingsOf } from '../policy/settings.js';
import type { EngineReader } from '../reader.js';
import type { Trigger } from '../trigger.js';
import { textAt } from '../values/record.js';
import { applyExceptions, conditionsFail, evaluatorFor, matchConstraints } from './match.js';
import { namedTypes } from './named-types.js';
import { renderTemplate } from './template.js';

export type Generation =
  | { readonly result: 'generated'; readonly outputs: readonly Output[] }
  | { readonly result: 'unmatched' | 'excepted'; readonly reason: string };

/** What a GeneratingPolicy asks for, for one trigger. */
export async function generateFor(environment: Environment, policy: JsonRecord, trigger: Trigger): Promise<Generation> {
  const { reader, policyNamespace, budget } = environment;
  const spec = asRecord(policy.spec);
  if (policyNamespace && identityOf(trigger.object).namespace !== policyNamespace) {
    return { result: 'unmatched', reason: "it is outside the policy's namespace" };
  }
  const { evaluator, namespace } = await evaluatorFor(environment, policy, trigger);
  const match = budget.run(() => matchConstraints(asRecord(spec.matchConstraints), trigger, namespace));
  if (match.result !== 'matched') return { result: 'unmatched', reason: match.reason };
  const exception = await applyExceptions(evaluator, policy);
  if (exception) return { result: 'excepted', reason: exception };
  const failed = await conditionsFail(evaluator, spec.matchConditions);
  if (failed) return { result: 'unmatched', reason: failed };

  evaluator.declare(spec.variables);
  for (const [index, { template, expression }] of asRecords(spec.generate).entries()) {
    if (!isRecord(template)) await evaluator.evaluate(String(expression), `generate[${index}]`);
    else {
      for (const object of await renderTemplate(evaluator, template)) {
        evaluator.applications.push({ namespace: identityOf(object).namespace || policyNamespace, object });
      }
    }
  }
  const outputs = new Outputs();
  for (const { namespace: into, object } of evaluator.applications) {
    const type = requireType(reader.catalog, textAt(object, 'apiVersion'), textAt(object, 'kind'));
    outputs.add(type, { namespace: into, name: identityOf(object).name }, object, {
      source: resourceVersionOf(object) ? object : undefined,
    });
  }
  return { result: 'generated', outputs: outputs.all };
}

/** The labels hold no policy namespace, so a cluster policy and a namespaced one of the same name look alike. */
async function hasNamesake(
  cluster: EngineReader,
  { name, namespace: policyNamespace }: GeneratedBy,
  output: JsonRecord,
): Promise<boolean> {
  const { namespace } = identityOf(output);
  if (namespace === '' || generateLabel(output, 'trigger-namespace') !== namespace) return false;
  const kind = policyNamespace ? 'GeneratingPolicy' : 'NamespacedGeneratingPolicy';
  const type = cluster.catalog.ofKind(kind).find(({ group }) => group === 'policies.kyverno.io');
  return type !== undefined && (await cluster.get(type, policyNamespace ? '' : namespace, name)) !== undefined;
}

function sparingNamesakes(cluster: EngineReader, generatedBy: GeneratedBy): Sweep['spare'] {
  return async (object) =>
    (await hasNamesake(cluster, generatedBy, object)) ? 'another policy of this name may have made it' : undefined;
}

/** A request of kygraph's own that only deletes. It names each object, and so needs no policy. */
export async function planCelRemoval(
  builder: PlanBuilder,
  request: RequestDetails,
  name: string,
  cluster: EngineReader,
): Promise<void> {
  const generatedBy = { namespace: builder.policyNamespace, name, rule: undefined };
  const recorded = readRecorded(builder, request);
  for (const entry of request.ruleContext) {
    const triggerUid = entry.trigger.uid;
    await builder.attempt(() =>
      sweepDownstream(builder, {
        generatedBy,
        triggerUid,
        types: [],
        recorded,
        spare: sparingNamesakes(cluster, generatedBy),
      }),
    );
  }
}

/** A request of type `cel-generate`. `cluster` is the unconfined reader, of which the policy sees nothing. */
export async function planCelGeneration(
  builder: PlanBuilder,
  request: RequestDetails,
  policy: JsonRecord,
  cluster: EngineReader,
): Promise<void> {
  const { reader, policyNamespace } = builder;
  const generatedBy = { namespace: policyNamespace, name: identityOf(policy).name, rule: undefined };
  const recorded = readRecorded(builder, request);
  const sweep = (triggerUid: string, outputs: readonly Output[] = []): Promise<void> =>
    sweepDownstream(builder, {
      generatedBy,
      triggerUid,
      types: [...namedTypes(reader.catalog, asRecord(policy.spec)), ...outputs.map(({ type }) => type)],
      recorded,
      spare: sparingNamesakes(cluster, generatedBy),
    });

  for (const entry of request.ruleContext) {
    await builder.attempt(async () => {
      if (entry.deleteDownstream) return sweep(await deletedTriggerUid(builder, request, entry.trigger));
      const trigger = await resolveTrigger(reader, request, entry.trigger);
      const { namespace, name } = identityOf(trigger.object);
      const skip = (why: string): void =>
        builder.note(`The policy does not apply to ${describeObject(trigger.type, trigger.object)}: ${why}.`);
      if (reader.config().isFiltered(trigger.type, namespace, name))
        return void skip("Kyverno's resourceFilters leave it out");
      const generate = (event: Trigger): Promise<Generation> =>
        generateFor({ reader, policyNamespace, budget: builder.budget() }, policy, event);
      const generation = await generate(trigger);
      const outputs = generation.result === 'generated' ? generation.outputs : [];
      const readOnly = entry.cacheRestore;
      if (generation.result !== 'generated') skip(generation.reason);
      const serverSideApply = settingsOf(policy.spec).appliesOutput;
      await stageOutputs(builder, outputs, { generatedBy, trigger, updates: true, serverSideApply, readOnly });
      const { synchronizes } = settingsOf(policy.spec);
      if (!synchronizes || !entry.synchronize || readOnly || generation.result === 'excepted') return;
      // An edit of the policy replays each trigger as a creation. One that only an update sets off has not lapsed.
      const mayStand = generation.result === 'unmatched' && !trigger.admissionRequest && trigger.operation === 'CREATE';
      const asUpdate = { ...trigger, operation: 'UPDATE', oldObject: trigger.object };
      if (mayStand && (await generate(asUpdate)).result !== 'unmatched') return;
      await sweep(textAt(trigger.object, 'metadata', 'uid'), outputs);
    });
  }
}
