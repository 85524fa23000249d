import { writeJson } from '../../../formats/json-text.js';
import { groupBy } from '../../../runtime/group-by.js';
import { asRecord, asRecords, at, isSameData, type JsonRecord } from '../../../runtime/json.js';
import { hasVariables } from '../../classic/variables.js';
import type { Operation } from '../../match/admission.js';
import { settingsOf } from '../../policy/settings.js';
import { ignoresErrors } from '../../validate/enforcement.js';
import { isGlob } from '../../values/glob.js';
import { textAt, without } from '../../values/record.js';
import { textOf } from '../../values/text.js';
import { Declarations } from '../cel/declarations.js';
import { fitsGlob } from '../cel/glob.js';
import { and, choose, not, or } from '../cel/logic.js';
import { type Cel, EMPTY_LIST, FALSE, isFalse, isLiteral, isTrue, literal, named, node, TRUE } from '../cel/node.js';
import { equal, invoke, pathFrom } from '../cel/terms.js';
import { type Condition, conditionsOf, surelyHolds } from '../expressions/conditions.js';
import { withEntries } from '../expressions/context.js';
import type { Names } from '../expressions/names.js';
import { substituted } from '../expressions/variables.js';
import { fitsNamespaceSelector, fitsSelector } from '../match/filters.js';
import { byTemplatePath, patternSubjectOf, requestNames, type Requests, subjectOf } from '../match/request.js';
import { isAmongCells, type RuleUnit, type Selection, selectionOf } from '../match/selection.js';
import { type Cell, resourceRulesOfCells, type RuleTarget, targetsOfKind } from '../match/targets.js';
import { applyConfigurationCel } from '../patches/apply-configuration.js';
import { type Mutation, mutationsOf } from '../patches/mutation.js';
import { patchesIf, patchOperation } from '../patches/place.js';
import { cannot, requireOnly } from '../refusal.js';
import type { Origin } from '../source.js';
import { constantOf, fieldAt, isConstant, testOf, textCel, type Value } from '../values/value.js';
import {
  isMatchCondition,
  matchFields,
  splitConditions,
  switched,
  type Twin,
  webhookFields,
  withoutBlanks,
} from './twin.js';

/* Mutating rules as MutatingPolicies. */

const BODIES = ['patchStrategicMerge', 'patchesJson6902', 'foreach'];
const WRITES: readonly Operation[] = ['CREATE', 'UPDATE'];

/** CEL cannot raise an error, but this patch cannot be applied, and its path ends up in the message. */
const FAILING_PATCH = patchOperation('remove', literal('/a field that the rule needs is missing'));

const jsonPatchMutation = (expression: string): JsonRecord => ({ patchType: 'JSONPatch', jsonPatch: { expression } });

const mayApply =
  (origin: Origin, rule: JsonRecord) =>
  (requests: Requests): boolean => {
    const { holds, error } = conditionsOf(
      withEntries(requestNames(origin, requests), rule.context),
      rule.preconditions,
    );
    return !isFalse(or(holds, error));
  };

function noteRepeats(origin: Origin, { name, rule }: RuleUnit): void {
  if (/\{\{[^}]*(@|element\b(?!\.name)|images\.|request\.object\.spec)/.test(writeJson(rule.mutate)))
    origin.notes.add(
      `The rule ${name} writes values that it reads from the object, so while both policies are there, it may be applied twice.`,
    );
}

/** An error denies the request, unless the policy ignores errors. */
function printMutations(
  origin: Origin,
  declarations: Declarations,
  applies: Cel,
  preconditions: Condition,
  parts: readonly Mutation[],
  kept: readonly Cel[],
): JsonRecord[] {
  const isLenient = ignoresErrors(origin.spec);
  // What decides whether the rule applies is worked out once, before its first patch.
  const once = (name: string, cel: Cel): Cel =>
    parts.length > 1 && !isLiteral(cel) ? node('variable', name, [cel]) : cel;
  const [isMeant, isBroken] = [
    once('applies', and(applies, surelyHolds(preconditions))),
    and(applies, preconditions.error),
  ];
  const mutations = parts.map(({ patches, error }, index) => {
    const fails = or(index === 0 ? isBroken : FALSE, and(isMeant, error));
    const cel = choose(not(fails), patchesIf(isMeant, patches), isLenient ? EMPTY_LIST : FAILING_PATCH);
    const mutation = jsonPatchMutation(declarations.print(cel));
    declarations.forget([isMeant, ...kept]);
    return mutation;
  });
  declarations.forget();
  return mutations;
}

/** The values of the context entries that a rule names. */
const contextCels = (names: Names, rule: JsonRecord): Cel[] =>
  asRecords(rule.context).flatMap((entry) =>
    writeJson(rule.mutate).includes(textAt(entry, 'name')) ? (names.get(textAt(entry, 'name'))?.value.cel ?? []) : [],
  );

interface Selected {
  readonly unit: RuleUnit;
  readonly selection: Selection;
}

export function selectMutation(origin: Origin, unit: RuleUnit): Selected {
  requireOnly(
    { ...asRecord(unit.rule.mutate), celPreconditions: unit.rule.celPreconditions },
    [...BODIES, 'mutateExistingOnPolicyUpdate'],
    'mutate.',
  );
  const acts = (requests: Requests): boolean =>
    requests.operations.some((each) => WRITES.includes(each)) && mayApply(origin, unit.rule)(requests);
  return { unit, selection: selectionOf(origin, unit, { usual: WRITES, isMutating: true, acts }) };
}

const overlap = (a: RuleTarget, b: RuleTarget): boolean => a.kind === b.kind || a.kind === '*' || b.kind === '*';

/** Kyverno keeps the order of mutations only within a policy, so rules that can meet in one object stay together. */
export function groupMutations(rules: readonly Selected[]): Selected[][] {
  const meet = (a: Selected, b: Selected): boolean =>
    a.selection.requests.targets.some((one) => b.selection.requests.targets.some((other) => overlap(one, other)));
  return rules.reduce<Selected[][]>((groups, rule) => {
    const met = groups.filter((group) => group.some((other) => meet(rule, other)));
    return [
      ...groups.filter((group) => !met.includes(group)),
      rules.filter((each) => each === rule || met.flat().includes(each)),
    ];
  }, []);
}

/** `within` runs its work on behalf of one rule. */
export function mutatingTwin(
  origin: Origin,
  group: readonly Selected[],
  within: (unit: RuleUnit, work: () => JsonRecord[]) => JsonRecord[] | undefined,
): Twin {
  const [only] = group.length === 1 ? group : [];
  const targets = group.flatMap(({ selection }) => selection.requests.targets);
  const shared = ({ target, operation }: Cell): Cell => ({
    operation,
    target:
      targets.find((other) => isSameData(without({ ...other }, 'schema'), without({ ...target }, 'schema'))) ?? target,
  });
  const byName = groupBy(
    group.flatMap(({ selection }) => selection.cells.map(shared)),
    ({ target, operation }) => `${targets.indexOf(target)} ${operation}`,
  );
  const cells = Array.from(byName.values(), ([first]) => first);
  const declarations = new Declarations();
  let { matchConditions } = splitConditions(origin, {});
  const mutations = group.flatMap(
    ({ unit, selection }) =>
      within(unit, () => {
        const { rule } = unit;
        const { requests, condition, namespaceSelector } = selection;
        const names = withEntries(requestNames(origin, requests), rule.context);
        const path = requests.isShifted
          ? named(
              'podPath',
              byTemplatePath(requests.targets, pathFrom('object', 'kind'), (steps) =>
                literal(steps.map((step) => `/${step}`).join('')),
              ),
            )
          : literal('');
        const parts = mutationsOf(names, asRecord(rule.mutate), { path, value: patternSubjectOf(requests) });
        let preconditions = conditionsOf(names, rule.preconditions);
        let applies = and(
          selection.cells.length === cells.length ? TRUE : isAmongCells(selection.cells.map(shared), cells),
          namespaceSelector ? fitsNamespaceSelector(namespaceSelector) : TRUE,
          condition,
        );
        if (only) {
          const isSplit = isFalse(preconditions.error);
          ({ matchConditions, rest: applies } = splitConditions(origin, {
            match: condition,
            preconditions: isSplit ? preconditions.holds : TRUE,
          }));
          if (isSplit) preconditions = { holds: TRUE, error: FALSE };
        }
        noteRepeats(origin, unit);
        const isUnconditional = isTrue(and(applies, surelyHolds(preconditions))) && !requests.isShifted;
        const applied =
          isUnconditional &&
          applyConfigurationCel(names, at(rule, 'mutate', 'patchStrategicMerge'), subjectOf(requests));
        if (applied) {
          const expression = declarations.print(applied);
          declarations.forget();
          return [{ patchType: 'ApplyConfiguration', applyConfiguration: { expression } }];
        }
        return printMutations(origin, declarations, applies, preconditions, parts, contextCels(names, rule));
      }) ?? [],
  );
  const evaluation = withoutBlanks({ admission: switched(settingsOf(origin.spec).admission, true) });
  const match = matchFields({ cells, namespaceSelector: only?.selection.namespaceSelector }, true);
  const spec = withoutBlanks({
    ...webhookFields(origin),
    evaluation,
    ...match,
    matchConditions,
    variables: declarations.all,
    mutations,
  });
  return { kind: 'MutatingPolicy', units: group.map(({ unit }) => unit), cells, spec };
}

/** A rule with `targets`. Its twin computes them, so that it runs only when a trigger is admitted. */
export function mutateExistingTwin(origin: Origin, unit: RuleUnit): Twin {
  const { rule } = unit;
  const mutate = asRecord(rule.mutate);
  requireOnly(
    { ...mutate, celPreconditions: rule.celPreconditions },
    [...BODIES, 'targets', 'mutateExistingOnPolicyUpdate'],
    'mutate.',
  );
  if ((mutate.mutateExistingOnPolicyUpdate ?? origin.spec.mutateExistingOnPolicyUpdate) === true)
    cannot(
      'mutateExistingOnPolicyUpdate',
      'A MutatingPolicy that runs when it is applied has no trigger then, and runs again every hour.',
    );
  const [entry = {}, ...more] = asRecords(mutate.targets);
  if (more.length > 0 || unit.variants.length > 1)
    cannot('mutate.targets', 'One entry is converted, in a rule without autogen.');
  requireOnly(entry, ['apiVersion', 'kind', 'name', 'namespace', 'selector', 'context', 'preconditions'], 'targets.');
  const apiVersion = textAt(entry, 'apiVersion');
  const [target] = hasVariables([apiVersion, entry.kind, entry.selector])
    ? []
    : targetsOfKind(origin, `${apiVersion}/${textAt(entry, 'kind')}`);
  if (!target || !apiVersion || isGlob(apiVersion + target.kind) || target.subresource)
    return cannot('mutate.targets', 'Only a target of one kind, with a plain selector, is converted.');

  const selection = selectionOf(origin, unit, { usual: WRITES, isMutating: true, acts: mayApply(origin, rule) });
  // In a mutation of an existing object, `object` is the target.
  const names = withEntries(requestNames(origin, { ...selection.requests, root: 'request.object' }), rule.context);
  const object = subjectOf({ targets: [target], operations: ['UPDATE'], isShifted: false });
  const inner = withEntries(names.with({ target: object }), entry.context);
  const [name, namespace] = [entry.name, origin.namespace || entry.namespace].map((written) =>
    substituted(names, written ?? ''),
  ) as [Value, Value];
  const isExact = (value: Value): boolean => (isConstant(value) ? !/^$|[*?]/.test(textOf(constantOf(value))) : true);
  const place = origin.namespace ? [] : [isExact(namespace) && target.namespaced !== false ? textCel(namespace) : ''];
  const isOne = isExact(name) && (isExact(namespace) || target.namespaced === false);
  const fits = (field: string, wanted: Value): Cel =>
    wanted.cel.detail === '' || isOne
      ? TRUE
      : testOf(
          fieldAt(object, 'metadata', field),
          ({ cel }) => (isConstant(wanted) ? fitsGlob(cel, wanted.cel) : equal(cel, textCel(wanted))),
          true,
        );
  const isTarget = and(
    fits('name', name),
    isExact(namespace) ? TRUE : fits('namespace', namespace),
    fitsSelector(fieldAt(object, 'metadata', 'labels'), asRecord(entry.selector)),
    surelyHolds(conditionsOf(inner, entry.preconditions)),
  );

  const declarations = new Declarations();
  const isTriggered = and(surelyHolds(conditionsOf(names, rule.preconditions)), not(name.error), not(namespace.error));
  const conditions = (entries: Readonly<Record<string, Cel>>): JsonRecord[] =>
    Object.entries(entries).flatMap(([key, cel]) =>
      isTrue(cel) ? [] : { name: key, expression: declarations.print(cel) },
    );
  if (!isMatchCondition(selection.condition))
    cannot('namespaceSelector', 'A mutation of existing objects is not given the Namespace.');
  const matchConditions = [
    ...splitConditions(origin, {}).matchConditions,
    ...conditions({ match: selection.condition, preconditions: isTriggered }),
  ];
  const found = invoke(
    isOne ? 'resource.get' : 'resource.list',
    apiVersion,
    target.resource,
    ...place,
    ...(isOne ? [textCel(name)] : []),
  );
  const resourceRules = resourceRulesOfCells(
    WRITES.map((operation) => ({ target, operation })),
    false,
  );
  const targetMatchConstraints = { expression: declarations.print(found), resourceRules };
  const targetMatchConditions = conditions({ target: isTarget });
  const parts = mutationsOf(inner, mutate, { path: literal(''), value: object });
  noteRepeats(origin, unit);
  const mutations = printMutations(origin, declarations, TRUE, { holds: TRUE, error: FALSE }, parts, []);
  const evaluation = withoutBlanks({
    mutateExisting: { enabled: true },
    skipBackgroundRequests: rule.skipBackgroundRequests === false ? false : undefined,
  });
  const spec = withoutBlanks({
    ...webhookFields(origin),
    evaluation,
    ...matchFields(selection, false),
    matchConditions,
    targetMatchConstraints,
    targetMatchConditions,
    variables: declarations.all,
    mutations,
  });
  return { kind: 'MutatingPolicy', units: [unit], cells: selection.cells, spec };
}
