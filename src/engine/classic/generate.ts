import type { Catalog } from '../../kube/discovery/catalog.js';
import { identityOf, labelsOf, qualifiedName } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asRecord, asRecords, asStrings, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import { findType, requireType, selectorText } from '../lookup.js';
import {
  deletedTriggerUid,
  readRecorded,
  type Recorded,
  releaseDownstream,
  sweepDownstream,
} from '../plan/downstream.js';
import { type Output, Outputs, stageOutputs } from '../plan/output.js';
import { CLONE_SOURCE, type GeneratedBy, generateLabel } from '../plan/ownership.js';
import type { PlanBuilder } from '../plan/plan-builder.js';
import { PolicyError } from '../plan/plan.js';
import { resolveTrigger } from '../plan/request-trigger.js';
import type { RequestDetails, RuleContext } from '../plan/request.js';
import { settingsOf } from '../policy/settings.js';
import { isAbout } from '../trigger.js';
import { textAt, without } from '../values/record.js';
import { enterRule, findRule } from './applicability.js';
import { elementScopes } from './foreach.js';
import type { Scope } from './scope.js';
import { substitute } from './variables.js';

/** `v1/Secret` or `apps/v1/Deployment`, as an apiVersion and a kind. */
export function splitKind(text: string): [apiVersion: string, kind: string] {
  const slash = text.lastIndexOf('/');
  return [text.slice(0, Math.max(slash, 0)), text.slice(slash + 1)];
}

async function addOutputs(outputs: Outputs, scope: Scope, written: JsonRecord): Promise<void> {
  const { reader, budget, policyNamespace } = scope.environment;
  const pattern = asRecord(await substitute(scope, without(written, 'foreach', 'list', 'context', 'preconditions')));
  const namespace = textAt(pattern, 'namespace') || policyNamespace;
  const clone = (type: ResourceType, name: string, source: JsonRecord): void => {
    const origin = identityOf(source);
    const isItself = origin.name === name && (!type.namespaced || origin.namespace === namespace);
    if (!isItself) outputs.add(type, { namespace, name }, source, { source });
  };

  const listed = asStrings(at(pattern, 'cloneList', 'kinds'));
  for (const text of listed) {
    budget.countRead();
    const type = requireType(reader.catalog, ...splitKind(text));
    const labelSelector = selectorText(asRecord(at(pattern, 'cloneList', 'selector')));
    for (const source of await reader.list(type, {
      namespace: textAt(pattern, 'cloneList', 'namespace'),
      labelSelector,
    })) {
      clone(type, identityOf(source).name, source);
    }
  }
  if (listed.length > 0) return;

  const type = requireType(reader.catalog, textAt(pattern, 'apiVersion'), textAt(pattern, 'kind'));
  const name = textAt(pattern, 'name');
  const origin = {
    namespace: textAt(pattern, 'clone', 'namespace') || policyNamespace,
    name: textAt(pattern, 'clone', 'name'),
  };
  if (origin.name) {
    budget.countRead();
    const source = await reader.get(type, origin.namespace, origin.name);
    if (!source) throw new PolicyError(`the clone source ${type.kind} ${qualifiedName(origin)} was not found`);
    clone(type, name, source);
    return;
  }
  const data = pattern.data ?? {};
  if (!isRecord(data)) throw new PolicyError(`the data of the ${type.kind} to generate is not an object`);
  outputs.add(type, { namespace, name }, data, { isBare: data !== pattern.data });
}

/** The objects that a rule's `generate` block asks for. */
export async function generateOutputs(scope: Scope, generate: JsonRecord): Promise<Output[]> {
  const outputs = new Outputs();
  const entries = asRecords(generate.foreach);
  if (entries.length === 0) await addOutputs(outputs, scope, generate);
  for (const entry of entries) {
    for await (const inner of elementScopes(scope, entry)) await addOutputs(outputs, inner, entry);
  }
  return outputs.all;
}

export function outputTypes(catalog: Catalog, generate: JsonRecord): ResourceType[] {
  return [generate, ...asRecords(generate.foreach)].flatMap((pattern) =>
    [
      findType(catalog, textAt(pattern, 'apiVersion'), textAt(pattern, 'kind')) ?? [],
      ...asStrings(at(pattern, 'cloneList', 'kinds')).map((text) => findType(catalog, ...splitKind(text)) ?? []),
    ].flat(),
  );
}

async function deleteOutputs(
  builder: PlanBuilder,
  request: RequestDetails,
  entry: RuleContext,
  generatedBy: GeneratedBy,
  generate: JsonRecord,
  recorded: Recorded,
): Promise<void> {
  const { admission, generatedResources: named } = request;
  // A request that only deletes, and says what, means just those objects.
  const isExplicit = named.length > 0 && request.ruleContext.every((other) => other.deleteDownstream);
  const types = isExplicit ? [] : outputTypes(builder.reader.catalog, generate);
  if (named.length + types.length === 0)
    return void builder.note(`Nothing tells what rule ${generatedBy.rule ?? ''} made, so nothing is deleted.`);
  const deleted = asRecord(
    admission.operation === 'DELETE' && !isAbout(admission, entry.trigger) && admission.oldObject,
  );
  const sourceUid = at(labelsOf(deleted), CLONE_SOURCE) === undefined ? undefined : identityOf(deleted).uid;
  await sweepDownstream(builder, {
    generatedBy,
    triggerUid: await deletedTriggerUid(builder, request, entry.trigger),
    types,
    recorded,
    spare: (object) =>
      sourceUid && generateLabel(object, 'source-uid') !== sourceUid
        ? 'it is not a clone of the deleted source'
        : undefined,
  });
}

/** A request of type `generate`. If the policy is gone, what the request recorded as its output goes too. */
export async function planGeneration(
  builder: PlanBuilder,
  request: RequestDetails,
  name: string,
  policy: JsonRecord | undefined,
): Promise<void> {
  // Requests from before Kyverno 1.13 name their one trigger at the top.
  const entries = request.ruleContext.length > 0 ? request.ruleContext : [request.top];
  const recorded = readRecorded(builder, request);
  for (const entry of entries) {
    await builder.attempt(async () => {
      const generatedBy = { namespace: builder.policyNamespace, name, rule: entry.rule };
      const rule = policy && findRule(policy, generatedBy.rule);
      const generate = asRecord(rule?.generate);
      if (!policy || entry.deleteDownstream)
        return deleteOutputs(builder, request, entry, generatedBy, generate, recorded);
      if (!rule?.generate) return void builder.note(`The policy has no rule ${generatedBy.rule} that generates.`);
      const trigger = await resolveTrigger(builder.reader, request, entry.trigger);
      const scope = await enterRule(builder, policy, rule, trigger);
      if (!scope) return;
      await stageOutputs(builder, await generateOutputs(scope, generate), {
        generatedBy,
        trigger,
        updates: generate.synchronize === true,
        serverSideApply: settingsOf(policy.spec).appliesOutput,
        readOnly: entry.cacheRestore,
      });
      await releaseDownstream(builder, generatedBy, textAt(trigger.object, 'metadata', 'uid'));
    });
  }
}
