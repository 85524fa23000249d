import { annotationsOf, identityOf, labelsOf } from '../../../kube/object.js';
import { asStrings, at, hasFields, type JsonRecord } from '../../../runtime/json.js';
import { generateResourceRules } from '../../policy/cel-autogen.js';
import { AUTOGEN_ANNOTATION } from '../../policy/classic-autogen.js';
import { CONVERTED_FROM } from '../../policy/read-policy.js';
import { settingsOf } from '../../policy/settings.js';
import { ignoresErrors } from '../../validate/enforcement.js';
import { textAt, without } from '../../values/record.js';
import { hexDigest } from '../../values/text.js';
import { and } from '../cel/logic.js';
import { type Cel, includesNode, isTrue } from '../cel/node.js';
import { printCel } from '../cel/print.js';
import type { RuleUnit, Selection } from '../match/selection.js';
import { type Cell, resourceRulesOfCells } from '../match/targets.js';
import { cannot } from '../refusal.js';
import type { Origin } from '../source.js';

/* The parts that all the CEL kinds share. */

export const CEL_API_VERSION = 'policies.kyverno.io/v1';
const LONGEST_NAME = 63;

/** A CEL policy, before it has a name. */
export interface Twin {
  /** Without `Namespaced`. */
  readonly kind: string;
  /** The rules that it stands for. */
  readonly units: readonly RuleUnit[];
  readonly cells: readonly Cell[];
  /** Tells it from another twin of the same rule. */
  readonly suffix?: string;
  readonly spec: JsonRecord;
}

/** A tool that finds these on an object that is not in its source would delete it. */
const OWNERSHIP =
  /^(meta\.helm\.sh\/|helm\.sh\/chart$|argocd\.argoproj\.io\/(tracking-id|instance)$|(kustomize|helm)\.toolkit\.fluxcd\.io\/|app\.kubernetes\.io\/(instance|managed-by)$)/;

export function twinName(...parts: string[]): string {
  const name = parts
    .filter(Boolean)
    .join('-')
    .toLowerCase()
    .replace(/[^a-z0-9.]+/g, '-')
    .replace(/^[-.]+|[-.]+$/g, '');
  return name.length <= LONGEST_NAME
    ? name
    : `${name.slice(0, LONGEST_NAME - 7).replace(/[-.]+$/, '')}-${hexDigest('sha256', name).slice(0, 6)}`;
}

export function twinMetadata(original: JsonRecord, name: string): JsonRecord {
  const { namespace, uid, name: own } = identityOf(original);
  const kept = (map: JsonRecord): JsonRecord =>
    without(map, ...(uid ? Object.keys(map).filter((key) => OWNERSHIP.test(key)) : []));
  const labels = kept(labelsOf(original));
  const annotations = without(
    kept(annotationsOf(original)),
    AUTOGEN_ANNOTATION,
    'kubectl.kubernetes.io/last-applied-configuration',
  );
  return {
    name,
    ...(namespace ? { namespace } : {}),
    ...(hasFields(labels) ? { labels } : {}),
    annotations: { ...annotations, [CONVERTED_FROM]: `${textAt(original, 'kind')}/${own}` },
  };
}

/** Leaves out what is undefined or empty. */
export const withoutBlanks = (record: JsonRecord): JsonRecord =>
  Object.fromEntries(
    Object.entries(record).filter(([, value]) =>
      typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : value !== undefined,
    ),
  );

/** Match conditions see no variables, and the API server may evaluate them, with no Namespace and no library of Kyverno's. */
export const isMatchCondition = (cel: Cel): boolean =>
  !includesNode(
    cel,
    ({ op, name }) =>
      (op === 'variable' && name !== 'subject') ||
      (op === 'call' && /^(resource|globalContext|time|random)\b/.test(name)),
  );

/** Sorts conditions into those that can be `matchConditions`, and what is left of them. */
export function splitConditions(
  { spec }: Origin,
  conditions: Readonly<Record<string, Cel>>,
): { matchConditions: JsonRecord[]; rest: Cel } {
  const entries = Object.entries(conditions).filter(([, cel]) => !isTrue(cel));
  const own = entries
    .filter(([, cel]) => isMatchCondition(cel))
    .map(([name, cel]) => ({ name, expression: printCel(cel) }));
  return {
    matchConditions: [...settingsOf(spec).webhookConditions, ...own],
    rest: and(...entries.flatMap(([, cel]) => (isMatchCondition(cel) ? [] : cel))),
  };
}

export function matchFields(
  { cells, namespaceSelector }: Pick<Selection, 'cells' | 'namespaceSelector'>,
  isAtAdmission: boolean,
): JsonRecord {
  const resourceRules = resourceRulesOfCells(cells, isAtAdmission);
  const matchConstraints = withoutBlanks({ resourceRules, namespaceSelector });
  // The resource rules name all that is meant. CEL's own autogen leaves out ReplicationControllers, and JSON patches.
  const wouldGenerate = generateResourceRules({ matchConstraints }).length > 0;
  return { matchConstraints, ...(wouldGenerate ? { autogen: { podControllers: { controllers: [] } } } : {}) };
}

export function webhookFields({ spec }: Origin): JsonRecord {
  const timeoutSeconds = at(spec, 'webhookConfiguration', 'timeoutSeconds') ?? spec.webhookTimeoutSeconds;
  return {
    failurePolicy: ignoresErrors(spec) ? 'Ignore' : undefined,
    webhookConfiguration: withoutBlanks({ timeoutSeconds }),
  };
}

/** An `evaluation` switch, if it is not as Kyverno has it by default. */
export const switched = (isOn: boolean, byDefault: boolean): JsonRecord | undefined =>
  isOn === byDefault ? undefined : { enabled: isOn };

/** The environments of generating and deleting policies have fewer macros. */
export function requirePlainMacros(cel: Cel): Cel {
  const isRefused = includesNode(cel, ({ op, detail }) => op === 'loop' && asStrings(detail).length > 1);
  return isRefused ? cannot('merge()', 'CEL has no way to merge maps in this kind of policy.') : cel;
}
