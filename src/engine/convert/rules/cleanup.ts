import { writeJson } from '../../../formats/json-text.js';
import { apiVersionOf } from '../../../kube/resource-type.js';
import { groupBy } from '../../../runtime/group-by.js';
import { isRecord, type JsonRecord } from '../../../runtime/json.js';
import { filterListsOf } from '../../deletion/cleanup-policy.js';
import { without } from '../../values/record.js';
import { Declarations } from '../cel/declarations.js';
import { fitsGlob } from '../cel/glob.js';
import { and, or } from '../cel/logic.js';
import { type Cel, includesNode, isTrue, TRUE } from '../cel/node.js';
import { equal, pathFrom } from '../cel/terms.js';
import { allConditions, anyCondition, type Condition, oneCondition, surelyHolds } from '../expressions/conditions.js';
import { withEntries } from '../expressions/context.js';
import { Names, recordValue } from '../expressions/names.js';
import { fitsRule } from '../match/filters.js';
import { imagesOfTargets, subjectOf } from '../match/request.js';
import { resourceRulesOfCells, targetsOfRules } from '../match/targets.js';
import { cannot, requireOnly } from '../refusal.js';
import type { Origin } from '../source.js';
import { NAME } from '../values/field-type.js';
import { computed, fieldAt, valueOr } from '../values/value.js';
import { requirePlainMacros, type Twin, withoutBlanks } from './twin.js';

/** A cleanup policy as a DeletingPolicy, by `deletion/cleanup-match.ts`. What cannot be evaluated is not deleted. */
export function deletingTwin(origin: Origin): Twin {
  const { spec } = origin;
  requireOnly(spec, ['match', 'exclude', 'conditions', 'context', 'schedule', 'deletionPropagationPolicy'], 'spec.');
  const [match, exclude] = [filterListsOf(spec.match), filterListsOf(spec.exclude)];
  if (isRecord(spec.exclude) && exclude.any.length + exclude.all.length === 0)
    cannot('an empty exclude', 'To Kyverno it excludes everything, so the policy deletes nothing.');
  if (/\btarget\b|\brequest\b|\bimages\b/.test(writeJson(spec.context ?? [])))
    cannot('a context entry that reads the object', "Kyverno keeps the first object's value for all the others.");
  const targets = targetsOfRules(origin, [{ match }]);
  if (targets.some(({ group, version, kind }) => kind === '*' || (group === '*' && version === '*')))
    cannot(
      'match.kinds',
      'Nothing is guessed for a policy that deletes. Give the CRD, or the kind with its group and version.',
    );
  const object = subjectOf({ targets, operations: ['CREATE'], isShifted: false });
  const namespace = valueOr(fieldAt(object, 'metadata', 'namespace'), '');
  const fits = targets.map((target) => ({
    target,
    condition: fitsRule({ match, exclude }, { target, operation: undefined, object, namespace }),
  }));
  const alike = [...groupBy(fits, ({ condition }) => condition.key).values()];
  const isOneOf = (some: typeof fits): Cel =>
    or(
      ...some.map(({ target }) =>
        and(
          equal(pathFrom('object', 'kind'), target.kind),
          fits.filter((each) => each.target.kind === target.kind).length > 1
            ? fitsGlob(pathFrom('object', 'apiVersion'), apiVersionOf(target))
            : TRUE,
        ),
      ),
    );
  const isMatched = or(...alike.map((same) => and(alike.length > 1 ? isOneOf(same) : TRUE, same[0].condition)));
  if (includesNode(isMatched, ({ name }) => name === 'request'))
    cannot('match.kinds', 'A version is converted only if all filters have the same.');

  const names = withEntries(new Names(origin, false), spec.context).with({
    target: object,
    request: recordValue('request', (key) => (key === 'namespace' ? computed(namespace, NAME) : undefined)),
    images: imagesOfTargets(origin, targets, object),
  });
  const { all, any } = filterListsOf(spec.conditions);
  const each = (list: readonly JsonRecord[]): Condition[] => list.map((condition) => oneCondition(names, condition));
  const holds = surelyHolds(allConditions([...each(all), ...(any.length > 0 ? [anyCondition(each(any))] : [])]));
  const declarations = new Declarations();
  const conditions = Object.entries({ match: isMatched, conditions: holds }).flatMap(([name, cel]) =>
    isTrue(cel) ? [] : { name, expression: declarations.print(requirePlainMacros(cel)) },
  );
  const cells = targets.map((target) => ({ target, operation: 'DELETE' as const }));
  const resourceRules = resourceRulesOfCells(cells, false).map((rule) => without(rule, 'operations'));
  const { schedule, deletionPropagationPolicy } = spec;
  return {
    kind: 'DeletingPolicy',
    units: [],
    cells,
    spec: withoutBlanks({
      schedule,
      deletionPropagationPolicy,
      matchConstraints: { resourceRules },
      variables: declarations.all,
      conditions,
    }),
  };
}
