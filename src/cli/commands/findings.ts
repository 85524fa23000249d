import { qualifiedName } from '../../kube/object.js';
import { isAiling } from '../api/loops.js';
import type * as ops from '../api/operations.generated.js';
import { describeStop } from '../lists/loops.js';
import { isFault } from '../lists/requests.js';
import { objectArguments, placedName } from '../output/names.js';
import { asToned, count, number, shellWord, word } from '../output/text.js';
import { relative } from '../output/time.js';
import { describeThreshold } from './explain-backlog.js';

/** Something that whoever is on call should look at. */
export interface Finding {
  readonly summary: string;
  /** The command that says more, or puts it right. */
  readonly next: string;
}

const MOST_OF_A_SORT = 5;
/** Kyverno creates a request and gives it a status in two calls, so on a busy cluster some always lack one. */
const FILING_MS = 10_000;

const isJustFiled = (createdAt: string | null): boolean => Date.now() - Date.parse(createdAt ?? '') < FILING_MS;

function atMost(findings: Finding[], total: number, what: string, next: string): Finding[] {
  const shown = findings.slice(0, MOST_OF_A_SORT);
  return total > shown.length ? [...shown, { summary: `More ${what}: ${number(total - shown.length)}.`, next }] : shown;
}

export function loopFindings(loops: readonly ops.CliLoopFragment[]): Finding[] {
  const findings = loops.flatMap((loop) => {
    const { id, cache, stop } = loop;
    if (stop?.loop.id === id) return { summary: `${id}: ${describeStop(loop) ?? ''}`, next: `resume ${shellWord(id)}` };
    // A controller whose cache is well can still carry a fault in its arrangements for writing.
    if (!isAiling(loop) && (cache.state === 'IDLE' || !cache.problem || cache.problem.code === 'TYPE_NOT_SERVED'))
      return [];
    const how = isAiling(loop) ? ` is ${word(cache.state)}.` : ':';
    return { summary: `${id}${how} ${cache.problem?.message ?? ''}`.trim(), next: `get loops ${shellWord(id)}` };
  });
  return atMost(findings, findings.length, 'loops in trouble', 'get loops');
}

export function backlogFindings({ total, threshold, writer, byCause }: ops.CliBacklogFragment): Finding[] {
  const next = 'explain backlog';
  const requests = (amount: number): string => count(amount, 'update request');
  const faults = byCause
    .filter(({ cause }) => isFault(cause.type))
    .filter(({ cause, oldestCreatedAt }) => cause.type !== 'NO_STATUS' || !isJustFiled(oldestCreatedAt))
    .map((group) => ({ summary: `${requests(group.count)}: ${group.cause.explanation}`, next }));
  const waiting = byCause.find(({ cause }) => cause.type === 'WAITING')?.count ?? 0;
  return [
    ...(threshold.level === 'OK'
      ? []
      : [{ summary: `${requests(total)}: the threshold of ${asToned(describeThreshold(threshold)).text}.`, next }]),
    ...(writer === 'NONE' && waiting > 0 ? [{ summary: `${requests(waiting)} waiting, with no writer.`, next }] : []),
    ...atMost(faults, faults.length, 'causes of stuck requests', next),
  ];
}

export function expiryFindings({ doubtful, overdue }: ops.StatusQuery): Finding[] {
  const findingOf = ({ resource, state, ttl, expiresAt, problem }: ops.CliExpiryFragment): Finding => {
    const isLate = (state === 'OVERDUE' || state === 'TERMINATING') && expiresAt;
    const what = isLate ? `expired ${relative(expiresAt)}` : `has the ${word(state)} TTL "${ttl}"`;
    const summary = `${placedName(resource)} ${what}. ${problem?.message ?? ''}`.trim();
    return { summary, next: `explain ${objectArguments(resource)}` };
  };
  const of = (list: typeof overdue, what: string, states: string): Finding[] =>
    list ? atMost(list.nodes.map(findingOf), list.totalCount, what, `get expiries -A --state ${states}`) : [];
  return [
    ...of(doubtful, 'doubtful TTL labels', 'ambiguous,invalid'),
    ...of(overdue, 'overdue objects', 'overdue,terminating'),
  ];
}

export function policyFindings(policies: readonly ops.CliPolicyFragment[]): Finding[] {
  const findings = policies.flatMap(({ kind, namespace, name, problems: [problem] }) => {
    // What kygraph's own engine lacks is no fault of the cluster's.
    if (!problem || problem.code === 'UNSUPPORTED') return [];
    const summary = `${kind} ${qualifiedName({ namespace: namespace ?? '', name })}: ${problem.message}`;
    return { summary, next: `get policies ${shellWord(name)}${namespace ? ` -n ${namespace}` : ''}` };
  });
  return atMost(findings, findings.length, 'policies with problems', 'get policies -A');
}
