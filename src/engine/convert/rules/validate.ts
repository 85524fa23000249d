import { writeJson } from '../../../formats/json-text.js';
import { asRecord, asRecords, asStrings, asText, at, isRecord, type JsonRecord } from '../../../runtime/json.js';
import { OPERATIONS } from '../../match/admission.js';
import { descriptionsOf } from '../../policy/classic-rule.js';
import { settingsOf } from '../../policy/settings.js';
import { ignoresErrors } from '../../validate/enforcement.js';
import { textAt } from '../../values/record.js';
import { textOf } from '../../values/text.js';
import { Declarations } from '../cel/declarations.js';
import { fitsAnyGlob } from '../cel/glob.js';
import { and, choose, not, or } from '../cel/logic.js';
import { type Cel, FALSE, identifier, isFalse, isLiteral, isTrue, literal, named, node, TRUE } from '../cel/node.js';
import { conditionsOf, surelyHolds } from '../expressions/conditions.js';
import { withEntries } from '../expressions/context.js';
import { getValue } from '../expressions/reads.js';
import { fitsNamespaceSelector, fitsRule } from '../match/filters.js';
import { isOperation, podOf, requestNames, requestNamespaceOf, type Requests } from '../match/request.js';
import { conditionOfCells, filteredAs, type RuleUnit, selectionOf } from '../match/selection.js';
import { targetsOfKind } from '../match/targets.js';
import { cannot, requireOnly } from '../refusal.js';
import type { Origin } from '../source.js';
import { UNKNOWN_TYPE } from '../values/field-type.js';
import { computed, constant, valueOr } from '../values/value.js';
import { matchFields, splitConditions, switched, type Twin, webhookFields, withoutBlanks } from './twin.js';
import { judgeValidation, type RuleJudgement } from './validation.js';

/* A validating rule as a ValidatingPolicy. */

interface Checks {
  /** By the names of the match conditions that they can become. */
  readonly conditions: Readonly<Record<string, Cel>>;
  /** `applies` is what is left of those. */
  readonly write: (applies: Cel) => JsonRecord;
}

const violation = ({ preconditions, violates }: RuleJudgement): Cel =>
  or(preconditions.error, and(preconditions.holds, violates));
const failure = ({ preconditions, violates, errs }: RuleJudgement): Cel =>
  and(surelyHolds(preconditions), not(errs), violates);

/** An enforcing classic rule lets in an update if the object failed before it too. */
function failedBefore(origin: Origin, unit: RuleUnit, requests: Requests): Cel {
  const before: Requests = { ...requests, operations: ['CREATE'], root: 'oldObject' };
  const cells = requests.targets.map((target) => {
    const cell = { target, operation: 'CREATE' as const };
    return { ...cell, condition: or(...unit.variants.map((variant) => fitsRule(variant, filteredAs(cell, before)))) };
  });
  const failed = and(
    isOperation(requests, 'UPDATE'),
    conditionOfCells(cells),
    failure(judgeValidation(origin, unit.rule, before)),
  );
  return named('failedBefore', failed);
}

function checksOfBody(origin: Origin, unit: RuleUnit, requests: Requests, sparesExisting: boolean): Checks {
  const { rule } = unit;
  const judgement = judgeValidation(origin, rule, requests);
  const { preconditions, errs, message } = judgement;
  const isLenient = ignoresErrors(origin.spec);
  const isSplit = isLenient || isFalse(preconditions.error);
  const rest = isSplit ? { ...judgement, preconditions: { holds: TRUE, error: FALSE } } : judgement;
  const denies = isLenient ? failure(rest) : violation(rest);
  if (isLenient && (violation(judgement).mayFail || (at(rule, 'validate', 'foreach') && !isFalse(errs))))
    cannot(
      'failurePolicy: Ignore',
      'The rule can end in an error, which a ValidatingPolicy denies whatever its failure policy.',
    );
  const isSpared = sparesExisting
    ? and(failedBefore(origin, unit, requests), not(rest.preconditions.error), not(errs))
    : FALSE;
  if (
    requests.operations.includes('DELETE') &&
    !descriptionsOf(rule.match).some(({ operations }) => operations) &&
    !writeJson(rule).includes('DELETE')
  )
    origin.notes.add(`The rule ${unit.name} names no operations, so it also judges deletions. Its twin does the same.`);
  return {
    conditions: { preconditions: isSplit ? surelyHolds(preconditions) : TRUE },
    write(applies) {
      const declarations = new Declarations();
      const expression = declarations.print(or(not(applies), not(denies), isSpared));
      const text = isLiteral(message)
        ? { message: asText(message.detail) ?? `rule ${unit.name} failed` }
        : { messageExpression: declarations.print(message) };
      return { variables: declarations.all, validations: [{ expression, ...text }] };
    },
  };
}

/** The author's expressions stay as they are, but for where they find the Pod and the parameters. */
function checksOfCel(origin: Origin, { rule }: RuleUnit, requests: Requests): Checks {
  const cel = asRecord(at(rule, 'validate', 'cel'));
  requireOnly(
    cel,
    ['expressions', 'variables', 'auditAnnotations', 'paramKind', 'paramRef', 'generate'],
    'validate.cel.',
  );
  if (/\bauthorizer\b/.test(writeJson([cel, rule.celPreconditions])))
    cannot('authorizer', 'A ValidatingPolicy does not have it.');
  const own = asRecords(cel.variables);
  const declarations = new Declarations(
    {},
    own.map((variable) => textAt(variable, 'name')),
  );
  const pod = (root: string): Cel => podOf(requests.targets, computed(identifier(root), UNKNOWN_TYPE)).cel;
  const params = (): Cel => {
    const [kind, name, namespace] = [
      textAt(cel.paramKind, 'kind'),
      textAt(cel.paramRef, 'name'),
      textAt(cel.paramRef, 'namespace'),
    ];
    const apiVersion = textAt(cel.paramKind, 'apiVersion');
    const [target] = targetsOfKind(origin, `${apiVersion}/${kind}`);
    if (!name || !target || at(cel.paramRef, 'parameterNotFoundAction') === 'Allow')
      return cannot('paramRef', 'Only one parameter object that must exist is converted.');
    const within =
      namespace || target.namespaced === false ? literal(namespace) : valueOr(requestNamespaceOf(requests.targets), '');
    return getValue(origin, { apiVersion, resource: constant(target.resource), namespace: within }, literal(name)).cel;
  };
  const moved = (source: string, print: (part: Cel) => string): string =>
    source
      .replace(/(?<![\w.])(?:request\.)?(object|oldObject)\.(?=spec|metadata)/g, (all, root: string) =>
        requests.isShifted ? `${print(pod(root))}.` : all,
      )
      .replace(/(?<![\w.'"])params\b(?=\s*[.[!=])/g, (all) => (cel.paramKind ? print(params()) : all));
  const rewrite = (entries: unknown, ...fields: string[]): JsonRecord[] =>
    asRecords(entries).map((entry) => ({
      ...entry,
      ...Object.fromEntries(
        fields.flatMap((field) =>
          entry[field] ? [[field, moved(textAt(entry, field), (part) => declarations.print(part))]] : [],
        ),
      ),
    }));
  const names = withEntries(requestNames(origin, requests), rule.context);
  const preconditions = conditionsOf(names, rule.preconditions);
  const written = asRecords(rule.celPreconditions).map((condition) =>
    node('source', moved(textAt(condition, 'expression'), (part) => declarations.print(part)).trim()),
  );
  const message = asText(textAt(rule, 'validate', 'message').trim());
  return {
    conditions: { preconditions: isFalse(preconditions.error) ? preconditions.holds : TRUE },
    write(rest) {
      // The API server would deny a request on which a match condition fails, even for a policy in Audit.
      const applies = named(
        'applies',
        and(rest, isFalse(preconditions.error) ? TRUE : preconditions.holds, ...written),
      );
      const guard = isTrue(applies)
        ? ''
        : declarations.print(applies.op === 'variable' ? applies : node('variable', 'applies', [applies]));
      const validations = rewrite(cel.expressions, 'expression', 'messageExpression').map((validation) => ({
        ...validation,
        ...(guard
          ? {
              expression: `${guard} ? (\n  ${textAt(validation, 'expression').trim().replaceAll('\n', '\n  ')}\n) : true`,
            }
          : {}),
        ...(message && !validation.message ? { message } : {}),
      }));
      const isSound = isFalse(preconditions.error)
        ? []
        : [
            {
              expression: declarations.print(not(and(rest, preconditions.error))),
              message: 'The preconditions cannot be evaluated.',
            },
          ];
      const [variables, auditAnnotations] = [
        rewrite(own, 'expression'),
        rewrite(cel.auditAnnotations, 'valueExpression'),
      ];
      return {
        variables: [...declarations.all, ...variables],
        validations: [...isSound, ...validations],
        auditAnnotations,
      };
    },
  };
}

/** Where a failure is denied. The first override that fits decides. */
function enforcesCel({ spec }: Origin, rule: JsonRecord, requests: Requests): Cel {
  const validate = asRecord(rule.validate);
  const isEnforce = (action: unknown): Cel => literal(/^enforce$/i.test(textOf(action)));
  const namespace = valueOr(requestNamespaceOf(requests.targets), '');
  const overridden = (overrides: unknown, otherwise: Cel): Cel =>
    asRecords(overrides).reduceRight((rest, { action, namespaces, namespaceSelector }) => {
      if (namespaces && namespaceSelector)
        cannot('an override with both namespaces and a selector', 'Parts of Kyverno read it differently.');
      const fits = isRecord(namespaceSelector)
        ? fitsNamespaceSelector(namespaceSelector)
        : namespaces
          ? fitsAnyGlob(namespace, asStrings(namespaces))
          : TRUE;
      return choose(fits, isEnforce(action), rest);
    }, otherwise);
  const ofPolicy = overridden(spec.validationFailureActionOverrides, isEnforce(spec.validationFailureAction));
  return overridden(
    validate.failureActionOverrides,
    validate.failureAction ? isEnforce(validate.failureAction) : ofPolicy,
  );
}

const BODIES = ['pattern', 'anyPattern', 'deny', 'foreach', 'cel'];

/** One, or two if the rule enforces in some namespaces and audits in others. */
export function validatingTwins(origin: Origin, unit: RuleUnit, isInAudit: boolean): Twin[] {
  const { rule } = unit;
  const validate = asRecord(rule.validate);
  if (validate.podSecurity)
    cannot(
      'validate.podSecurity',
      "CEL has no Pod Security library. Use Kubernetes' Pod Security admission, or a policy for each control.",
    );
  if (validate.manifests) cannot('validate.manifests', 'No CEL kind verifies the signature of a manifest.');
  requireOnly(
    validate,
    [...BODIES, 'message', 'failureAction', 'failureActionOverrides', 'allowExistingViolations'],
    'validate.',
  );
  if (!validate.cel) requireOnly({ celPreconditions: rule.celPreconditions }, []);
  const selection = selectionOf(origin, unit, {
    usual: OPERATIONS,
    acts: (requests) => validate.cel !== undefined || !isFalse(violation(judgeValidation(origin, rule, requests))),
  });
  const { requests, cells } = selection;
  const enforces = enforcesCel(origin, rule, requests);
  const sparesExisting =
    validate.allowExistingViolations !== false &&
    /^enforce$/i.test(textOf(validate.failureAction ?? origin.spec.validationFailureAction));
  const { admission, background, emitsWarnings } = settingsOf(origin.spec);
  const audit = emitsWarnings ? ['Audit', 'Warn'] : ['Audit'];
  const parts = [
    { where: enforces, validationActions: isInAudit ? audit : ['Deny'], suffix: '' },
    { where: not(enforces), validationActions: audit, suffix: isFalse(enforces) ? '' : 'audit' },
  ];
  return parts
    .filter(({ where }) => !isFalse(where))
    .map(({ where, validationActions, suffix }) => {
      const checks = validate.cel
        ? checksOfCel(origin, unit, requests)
        : checksOfBody(origin, unit, requests, sparesExisting);
      const { matchConditions, rest } = splitConditions(origin, {
        match: selection.condition,
        'failure-action': where,
        ...checks.conditions,
      });
      const evaluation = withoutBlanks({
        admission: switched(admission, true),
        background: switched(background, true),
      });
      const spec = withoutBlanks({
        validationActions,
        ...webhookFields(origin),
        evaluation,
        ...matchFields(selection, true),
        matchConditions,
        ...checks.write(rest),
      });
      return { kind: 'ValidatingPolicy', units: [unit], cells, suffix, spec };
    });
}
