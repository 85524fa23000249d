import type { Catalog } from '../../kube/catalog.js';
import { asRecord, asRecords, asStrings, at, isRecord, type JsonRecord } from '../../kube/json.js';
import { identityOf, labelsOf, qualifiedName } from '../../kube/object.js';
import type { ResourceType } from '../../kube/resource-type.js';
import {
  departedTriggerUid,
  readRecorded,
  type Recorded,
  recordedOutputs,
  releaseDownstream,
  sweepDownstream,
} from '../downstream.js';
import type { Draft } from '../draft.js';
import { findType, requireType, selectorText } from '../lookup.js';
import { type Output, Outputs, stageOutputs } from '../output.js';
import { CLONE_SOURCE, generateLabel, type Maker } from '../ownership.js';
import { PolicyError } from '../plan.js';
import { admissionRequestOf, isAbout, resolveTrigger } from '../trigger.js';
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
  const { reader, budget, home } = scope.environment;
  const pattern = asRecord(await substitute(scope, without(written, 'foreach', 'list', 'context', 'preconditions')));
  const namespace = textAt(pattern, 'namespace') || home;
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
  const origin = { namespace: textAt(pattern, 'clone', 'namespace') || home, name: textAt(pattern, 'clone', 'name') };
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
  draft: Draft,
  request: JsonRecord,
  entry: JsonRecord,
  maker: Maker,
  generate: JsonRecord,
  recorded: Recorded,
): Promise<void> {
  const spec = asRecord(request.spec);
  const named = recordedOutputs(request);
  // A request that only deletes, and says what, means just those objects.
  const isExplicit = named.length > 0 && asRecords(spec.ruleContext).every((other) => other.deleteDownstream === true);
  const types = isExplicit ? [] : outputTypes(draft.reader.catalog, generate);
  if (named.length + types.length === 0)
    return void draft.note(`Nothing tells what rule ${maker.rule ?? ''} made, so nothing is deleted.`);
  const admission = admissionRequestOf(spec);
  const deleted = asRecord(
    admission.operation === 'DELETE' && !isAbout(admission, asRecord(entry.trigger)) && admission.oldObject,
  );
  const sourceUid = at(labelsOf(deleted), CLONE_SOURCE) === undefined ? undefined : identityOf(deleted).uid;
  await sweepDownstream(draft, {
    maker,
    triggerUid: await departedTriggerUid(draft, spec, entry),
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
  draft: Draft,
  request: JsonRecord,
  name: string,
  policy: JsonRecord | undefined,
): Promise<void> {
  const spec = asRecord(request.spec);
  const listed = asRecords(spec.ruleContext);
  // Requests from before Kyverno 1.13 name their one trigger at the top.
  const entries = listed.length > 0 ? listed : [{ ...spec, trigger: spec.resource } as JsonRecord];
  const recorded = readRecorded(draft, request);
  for (const entry of entries) {
    await draft.attempt(async () => {
      const maker = { namespace: draft.home, name, rule: textAt(entry, 'rule') };
      const rule = policy && findRule(policy, maker.rule);
      const generate = asRecord(rule?.generate);
      if (!policy || entry.deleteDownstream === true)
        return deleteOutputs(draft, request, entry, maker, generate, recorded);
      if (!rule?.generate) return void draft.note(`The policy has no rule ${maker.rule} that generates.`);
      const trigger = await resolveTrigger(draft.reader, spec, entry.trigger);
      const scope = await enterRule(draft, policy, rule, trigger);
      if (!scope) return;
      await stageOutputs(draft, await generateOutputs(scope, generate), {
        maker,
        trigger,
        updates: generate.synchronize === true,
        serverSideApply: at(policy, 'spec', 'useServerSideApply') === true,
        readOnly: entry.cacheRestore === true,
      });
      await releaseDownstream(draft, maker, textAt(trigger.object, 'metadata', 'uid'));
    });
  }
}
