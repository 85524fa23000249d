import { annotationsOf, identityOf, labelsOf } from '../../kube/object.js';
import { asRecord, asRecords, asText, asTime, at, type JsonRecord } from '../../runtime/json.js';
import { readCleanupPolicy } from '../deletion/cleanup-policy.js';
import { Revision } from './authorship.js';
import { readCelPolicy } from './cel-policy.js';
import { AUTOGEN_ANNOTATION } from './classic-autogen.js';
import { readClassicPolicy } from './classic-policy.js';
import { type PolicyContent, type PolicyDefinition, type PolicyKind, SCORED_ANNOTATION } from './policy.js';

/** On a CEL policy or exception: the `Kind/name` of the classic one that it stands for. */
export const CONVERTED_FROM = 'kygraph.dev/converted-from';
const REPORTS_DISABLED_LABEL = 'reports.kyverno.io/disabled';

function readContent({ family }: PolicyKind, spec: JsonRecord, object: JsonRecord): PolicyContent {
  if (family === 'classic') return readClassicPolicy(spec, annotationsOf(object));
  return family === 'Cleanup' ? readCleanupPolicy(spec) : readCelPolicy(family, spec);
}

/** Never throws: whatever is wrong with the object is among the result's problems. */
export function readPolicy(policyKind: PolicyKind, object: JsonRecord): PolicyDefinition {
  const spec = asRecord(object.spec);
  const content = readContent(policyKind, spec, object);
  const reportsDisabled = Object.hasOwn(labelsOf(object), REPORTS_DISABLED_LABEL);
  return {
    ...identityOf(object),
    ...content,
    apiVersion: asText(object.apiVersion) ?? '',
    policyKind,
    spec,
    revision: new Revision(object),
    isReady: hasReady(object.status, 'True'),
    unmetConditions: conditionsOf(object.status)
      .filter(({ status }) => status === 'False')
      .map(({ type, message, lastTransitionTime }) => ({
        type: asText(type) ?? '',
        message: asText(message) ?? '',
        since: asTime(lastTransitionTime),
      })),
    hasAdmissionPolicy:
      (at(object.status, 'generated') ?? at(object.status, 'validatingadmissionpolicy', 'generated')) === true,
    lastRunAt: asTime(at(object, 'status', 'lastExecutionTime')),
    annotations: heededAnnotationsOf(object),
    rules: reportsDisabled ? content.rules.map((rule) => ({ ...rule, reported: false })) : content.rules,
    // Only a running Kyverno writes the condition, so its absence is not held against a policy.
    exclusion: content.exclusion ?? (hasReady(object.status, 'False') ? 'NOT_READY' : undefined),
  };
}

function conditionsOf(status: unknown): JsonRecord[] {
  return [at(status, 'conditions'), at(status, 'conditionStatus', 'conditions')].flatMap(asRecords);
}

function hasReady(status: unknown, value: 'True' | 'False'): boolean {
  return conditionsOf(status).some((condition) => condition.type === 'Ready' && condition.status === value);
}

/** Only those that steer autogen and scoring, or say whose twin it is. */
export const heededAnnotationsOf = (object: JsonRecord): JsonRecord =>
  Object.fromEntries(
    Object.entries(annotationsOf(object)).filter(([key]) =>
      [AUTOGEN_ANNOTATION, SCORED_ANNOTATION, CONVERTED_FROM].includes(key),
    ),
  );
