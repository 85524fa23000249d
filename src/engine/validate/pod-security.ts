import { asArray, asRecord, asRecords, asStrings, at, type JsonRecord } from '../../runtime/json.js';
import { matchesWildcard, spend } from '../limits.js';
import type { MatchRequest } from '../match/match-request.js';
import { POD_TEMPLATE_PATHS } from '../policy/pod-template.js';
import { goText } from '../values/go-format.js';
import { textAt } from '../values/record.js';
import type { Decision } from './outcome.js';
import { type Control, CONTROLS, type FieldFault, type PodUnderTest, podUnderTest } from './pod-security-controls.js';
import { namesOfExceptions } from './validating-policy.js';

interface Breach {
  readonly control: Control;
  readonly reason: string;
  readonly faults: readonly FieldFault[];
}

const TEMPLATE_KINDS = ['DaemonSet', 'Deployment', 'Job', 'ReplicaSet', 'ReplicationController', 'StatefulSet'];

const anyIndex = (field: string): string => field.replace(/\d+/g, '*');

/**
 * An exclusion with `images` lifts a control for the containers that have them, and one without lifts it for the Pod's own
 * fields. Either is tried on that part alone, so a container's fault is lifted only if it would have one in a bare Pod.
 */
function lifted(breaches: readonly Breach[], exclusion: JsonRecord, pod: PodUnderTest): Breach[] {
  const [images, values, field] = [
    asStrings(exclusion.images),
    asStrings(exclusion.values),
    textAt(exclusion, 'restrictedField'),
  ];
  const fitsAny = (patterns: readonly string[], text: string): boolean =>
    patterns.some((pattern) => matchesWildcard(pattern, text));
  const part: PodUnderTest =
    images.length === 0
      ? { ...pod, containers: [{ path: 'spec.containers[0]', fields: {} }] }
      : {
          ...pod,
          annotations: {},
          spec: { path: 'spec', fields: {} },
          containers: pod.containers.filter(({ fields }) => fitsAny(images, textAt(fields, 'image'))),
        };
  const isExcluded = ({ field: own, value = '' }: FieldFault): boolean =>
    (field === '' || field === anyIndex(own)) &&
    (values.length === 0 || [value].flat().every((item) => item === '' || fitsAny(values, String(item))));
  return breaches.flatMap((breach) => {
    if (!breach.control.name || breach.control.name !== exclusion.controlName) return [breach];
    const faults = [...breach.faults];
    for (const excluded of breach.control.faults(part).filter(isExcluded)) {
      const isAlike = (other: FieldFault): boolean =>
        anyIndex(other.field) === anyIndex(excluded.field) &&
        (images.length === 0 || other.container === excluded.container);
      const exact = faults.findIndex((other) => other.field === excluded.field && isAlike(other));
      const index = exact === -1 ? faults.findIndex(isAlike) : exact;
      if (index !== -1) faults.splice(index, 1);
    }
    return faults.length > 0 ? [{ ...breach, faults }] : [];
  });
}

function describeFault(field: string, { value = '', isRequired }: FieldFault): string {
  if (value !== '') return `${field} is forbidden, forbidden values found: ${goText(value)}`;
  return `${field}: ${isRequired ? 'Required value' : 'Forbidden'}`;
}

/** A rule's `validate.podSecurity`. `exceptions` are those that cover the object. */
export function judgePodSecurity(
  rule: JsonRecord,
  { object, operation }: MatchRequest,
  exceptions: readonly JsonRecord[],
): Decision | undefined {
  if (operation === 'DELETE') return undefined;
  const whole = exceptions.find((exception) => asArray(at(exception, 'spec', 'podSecurity')).length === 0);
  if (whole)
    return { outcome: 'SKIP', message: `rule is skipped due to policy exception ${namesOfExceptions([whole])}` };
  const settings = asRecord(at(rule, 'validate', 'podSecurity'));
  const [name, level, version, kind] = [
    textAt(rule, 'name'),
    textAt(settings, 'level'),
    textAt(settings, 'version'),
    textAt(object, 'kind'),
  ];
  const template =
    kind === 'Pod'
      ? []
      : kind === 'CronJob'
        ? POD_TEMPLATE_PATHS.jobTemplate
        : TEMPLATE_KINDS.includes(kind) && POD_TEMPLATE_PATHS.template;
  if (!template)
    return { outcome: 'ERROR', message: 'Error while getting new resource: could not find correct resource type' };
  const minor = version === '' || version === 'latest' ? Infinity : Number(/^v1\.(\d+)$/.exec(version)?.[1]);
  if (Number.isNaN(minor))
    return { outcome: 'ERROR', message: 'failed to parse pod security api version: must be "latest" or "v1.x"' };

  // Of a CronJob, Kyverno reads the annotations of the Job and not of the Pod.
  const metadata = at(object, ...template.slice(0, 2), 'metadata');
  const pod = podUnderTest(metadata, asRecord(at(object, ...template, 'spec')), minor);
  spend(CONTROLS.length * pod.containers.length);
  const found = CONTROLS.filter((control) => level !== 'baseline' || control.level === level).flatMap(
    (control): Breach[] => {
      const faults = control.faults(pod);
      return faults.length > 0
        ? [{ control, faults, reason: typeof control.reason === 'string' ? control.reason : control.reason(faults) }]
        : [];
    },
  );
  const less = (breaches: Breach[], exclusions: unknown): Breach[] =>
    asRecords(exclusions).reduce((left, each) => lifted(left, each, pod), breaches);
  const own = less(found, settings.exclude);
  if (own.length === 0) return { outcome: 'PASS', message: `Validation rule '${name}' passed.` };
  const left = less(
    own,
    exceptions.flatMap((exception) => at(exception, 'spec', 'podSecurity')),
  );
  if (left.length === 0)
    return { outcome: 'SKIP', message: `rule is skipped due to policy exceptions ${namesOfExceptions(exceptions)}` };

  // Kyverno's message has a Pod's annotations under a template too.
  const shown = (field: string): string =>
    [...(field.startsWith('metadata') ? POD_TEMPLATE_PATHS.template : template), field].join('.');
  const lists = left.map(({ reason, faults }) => {
    const listed = faults
      .filter(({ isUnlisted }) => !isUnlisted)
      .map((fault) => describeFault(shown(fault.field), fault));
    return `(Forbidden reason: ${reason}, field error list: [${listed.join(', ')}])`;
  });
  const first = left[0]?.faults[0]?.field ?? '';
  const steps = first.startsWith('metadata')
    ? [...template.slice(0, 2), 'metadata', 'annotations']
    : [...template, ...first.split(/[.[\]]+/).filter(Boolean)];
  return {
    outcome: 'FAIL',
    message: `Validation rule '${name}' failed. It violates PodSecurity "${level}:${version}": ${lists.join('')}`,
    path: `/${steps.join('/')}/`,
  };
}
