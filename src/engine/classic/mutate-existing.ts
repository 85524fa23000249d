import { writeJson } from '../../formats/json-text.js';
import { identityOf, labelsOf } from '../../kube/object.js';
import { resourceName } from '../../kube/resource-type.js';
import { asRecord, asRecords, at, hasFields, type JsonRecord } from '../../runtime/json.js';
import { matchesWildcard } from '../limits.js';
import { selectorText } from '../lookup.js';
import type { PlanBuilder } from '../plan/plan-builder.js';
import { PolicyError } from '../plan/plan.js';
import { resolveTrigger } from '../plan/request-trigger.js';
import type { RequestDetails } from '../plan/request.js';
import { readTarget, stageMutation } from '../plan/target.js';
import { parseKindSelector, resolveKindSelector, type Target } from '../policy/kind-selector.js';
import type { TargetObject } from '../reader.js';
import { isGlob } from '../values/glob.js';
import { textAt, without } from '../values/record.js';
import { enterRule, findRule } from './applicability.js';
import { conditionsHold } from './conditions.js';
import { withContext } from './context.js';
import { selects } from './match.js';
import { mutateObject } from './mutate.js';
import type { Scope } from './scope.js';
import { substitute } from './variables.js';

function typesOf({ reader, policyNamespace }: PlanBuilder, wanted: JsonRecord): Target[] {
  const text = [textAt(wanted, 'apiVersion'), textAt(wanted, 'kind')].filter(Boolean).join('/');
  const selector = parseKindSelector(text);
  const all = selector ? resolveKindSelector(selector, reader.catalog) : [];
  if (all.length === 0) throw new PolicyError(`the cluster does not serve the target kind "${text.slice(0, 200)}"`);
  // Every version of a resource shows the same objects, and a wildcard does not take a policy out of its namespace.
  const unique = new Map(
    all.toReversed().map((target) => [`${resourceName(target.type)}/${target.subresource}`, target]),
  );
  return [...unique.values()].filter(({ type }) => type.namespaced || !policyNamespace || !isGlob(text));
}

async function findTargets(builder: PlanBuilder, scope: Scope, entry: JsonRecord): Promise<TargetObject[]> {
  const { targetReader: reader, policyNamespace } = builder;
  const { budget } = scope.environment;
  const wanted = asRecord(await substitute(scope, without(entry, 'context', 'preconditions')));
  const name = textAt(wanted, 'name');
  const namespace = policyNamespace || textAt(wanted, 'namespace');
  const selector = asRecord(wanted.selector);
  const isExact = (text: string): boolean => text !== '' && !isGlob(text);
  const found: TargetObject[] = [];
  for (const { type, subresource } of typesOf(builder, wanted)) {
    budget.countRead();
    let objects: JsonRecord[];
    if (isExact(name) && (!type.namespaced || isExact(namespace))) {
      const object = await reader.get(type, namespace, name);
      if (!object) builder.note(`The target ${type.kind} ${name} does not exist.`);
      objects = object ? [object] : [];
    } else {
      const labelSelector = hasFields(selector) && !isGlob(writeJson(selector)) ? selectorText(selector) : undefined;
      objects = await reader.list(type, { namespace: isExact(namespace) ? namespace : undefined, labelSelector });
    }
    const fits = (object: JsonRecord): boolean =>
      matchesWildcard(name || '*', identityOf(object).name) &&
      (!type.namespaced || matchesWildcard(namespace || '*', identityOf(object).namespace)) &&
      selects(selector, labelsOf(object));
    for (const object of budget.run(() => objects.filter(fits))) {
      const target = await readTarget(reader, { type, subresource, object });
      if (target) found.push(target);
    }
  }
  return found;
}

/** A request of type `mutate`. */
export async function planMutation(builder: PlanBuilder, request: RequestDetails, policy: JsonRecord): Promise<void> {
  const { rule: name, trigger } = request.top;
  const rule = findRule(policy, name);
  const entries = asRecords(at(rule, 'mutate', 'targets'));
  if (!rule || entries.length === 0)
    return void builder.note(`The policy has no rule ${name} that mutates existing objects.`);
  const scope = await enterRule(builder, policy, rule, await resolveTrigger(builder.reader, request, trigger));
  if (!scope) return;

  // An object that several entries select is mutated once, through the first whose preconditions hold.
  const selected = new Map<string, { target: TargetObject; through: JsonRecord[] }>();
  for (const entry of entries) {
    await builder.attempt(async () => {
      for (const target of await findTargets(builder, scope, entry)) {
        const key = `${identityOf(target.object).uid}/${target.type.kind}/${target.subresource}`;
        selected.set(key, { target, through: [...(selected.get(key)?.through ?? []), entry] });
      }
    });
  }
  for (const { target, through } of selected.values()) {
    await builder.attempt(() =>
      stageMutation(builder, request, target, async (object, reader) => {
        const outer = scope
          .within({ reader, policyNamespace: builder.policyNamespace, budget: builder.budget() })
          .with({ target: object });
        for (const entry of through) {
          const inner = withContext(outer, entry.context);
          if (await conditionsHold(inner, entry.preconditions))
            return mutateObject(inner, asRecord(rule.mutate), target.type, object);
        }
        return object;
      }),
    );
  }
}
