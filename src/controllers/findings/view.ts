import { compareText } from '../../kube/cache/sorted-set.js';
import type { ResourceReference } from '../update-request/update-request.js';
import { CODES, type FindingCode, SEVERITIES, type Severity } from './codes.js';
import type { Audience, Evidence, Wording } from './finding.js';
import type { TimedFault } from './onsets.js';
import { count, listOf, nameOf } from './wording.js';

export const MAX_SUBJECTS = 20;

export interface Finding {
  readonly id: string;
  readonly code: FindingCode;
  readonly severity: Severity;
  readonly summary: string;
  /** A paragraph and then, after an empty line, any commands or manifest. */
  readonly remedy: string;
  readonly manifest: string | undefined;
  readonly next: string | undefined;
  readonly since: number;
  /** False if `since` is only when this process first saw it. */
  readonly isSinceRecorded: boolean;
  readonly subjects: readonly ResourceReference[];
  readonly subjectCount: number;
}

interface Seen extends TimedFault {
  readonly evidence: readonly Evidence[];
  readonly wording: Wording;
  readonly effects: Seen[];
}

const MAX_EFFECTS = 2;

function findingOf({ fault, firstSeen, evidence, wording, effects }: Seen): Finding {
  const { code, severity = CODES[code][0], commands = [], manifest, next } = wording;
  const named = [evidence, ...effects.map((effect) => effect.evidence)].flatMap((items) =>
    items
      .flatMap(({ subject }) => (subject ? [[nameOf(subject), subject] as const] : []))
      .sort(([a], [b]) => compareText(a, b)),
  );
  const subjects = new Map([
    ...(wording.subjects ?? []).map((subject) => [nameOf(subject), subject] as const),
    ...named,
  ]);
  const earliest = (times: readonly number[]): number => times.reduce((a, b) => Math.min(a, b), Infinity);
  const recorded = earliest(evidence.flatMap(({ since }) => since ?? []));
  const since = Math.min(recorded, earliest(evidence.filter((item) => item.since === undefined).map(firstSeen)));
  const untold = effects.slice(MAX_EFFECTS).map((effect) => effect.wording.code);
  const summary = [
    wording.summary,
    ...effects.slice(0, MAX_EFFECTS).map((effect) => effect.wording.summary),
    ...(untold.length > 0 ? [`It has ${count(untold.length, 'more effect')} (${listOf(untold)}).`] : []),
  ];
  return {
    id: fault.id,
    code,
    severity,
    summary: summary.join(' '),
    remedy: [wording.remedy, commands.join('\n'), manifest].filter(Boolean).join('\n\n'),
    manifest,
    next,
    since,
    isSinceRecorded: since === recorded,
    subjects: [...subjects.values()].slice(0, MAX_SUBJECTS),
    subjectCount: subjects.size,
  };
}

const severityOf = ({ code, severity }: Wording): Severity => severity ?? CODES[code][0];

/** The findings of a caller who is in these audiences, gravest first. */
export function findingsFor(faults: readonly TimedFault[], isIn: (audience: Audience) => boolean): Finding[] {
  const isOperator = isIn('operators');
  const seen = new Map<string, Seen>();
  for (const timed of faults) {
    const [first, ...rest] = timed.fault.evidence.filter(({ audiences }) => audiences.some(isIn));
    if (!first) continue;
    const evidence = [first, ...rest] as const;
    seen.set(timed.fault.id, { ...timed, evidence, wording: timed.fault.describe(evidence, isOperator), effects: [] });
  }
  // A cause that is only worth knowing, such as a restart, must not hide what needs attention.
  const causeOf = ({ fault }: Seen): Seen | undefined => {
    const causes = (fault.causedBy ?? []).flatMap((id) => seen.get(id) ?? []);
    const cause = causes.find(({ wording }) => severityOf(wording) !== 'INFO');
    return cause && (causeOf(cause) ?? cause);
  };
  const causes = [...seen.values()].filter((one) => !causeOf(one)?.effects.push(one));
  const codes = Object.keys(CODES);
  return causes
    .map(findingOf)
    .sort(
      (a, b) =>
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
        codes.indexOf(a.code) - codes.indexOf(b.code) ||
        compareText(a.id, b.id),
    );
}
