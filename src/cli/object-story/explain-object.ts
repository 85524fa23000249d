import { notFound, type ObjectName, parseObjects } from '../api/objects.js';
import * as ops from '../api/operations.generated.js';
import { answerEach } from '../commands/answers.js';
import { driftState, whyDrift } from '../drift/list.js';
import { type Exit, UsageError } from '../exit.js';
import { describePast, pastOf } from '../history/gone.js';
import type { Past } from '../history/history.js';
import { inNamespace, referenceName } from '../output/names.js';
import type { Printer } from '../output/printer.js';
import { asToned, count, toned, word } from '../output/text.js';
import { age, relative } from '../output/time.js';
import type { Session } from '../session.js';
import { describeExpiry, describeReasons } from '../ttl/explain-expiry.js';
import { requestState } from '../update-request/list.js';

type Story = ops.CliStoryFragment;

interface Gone {
  readonly gone: ObjectName;
  readonly history: Past;
}

const REQUESTS_SHOWN = 5;

const placed = (reference: ops.CliReferenceFragment): string =>
  inNamespace(referenceName(reference), reference.namespace);
const ruleOf = (policy: string, rule: string | null): string => (rule ? `${policy}, rule ${rule}` : policy);

function section(out: Printer, title: string, lines: readonly string[], none: string): void {
  out.lines(['', toned('strong', title)]);
  for (const line of lines) out.paragraph(line, true);
  if (lines.length === 0) out.paragraph(toned('faint', none), true);
}

function originLines({ origin }: Story): string[] {
  if (!origin) return [];
  const { policy, policyName, rule, trigger, source, synchronized } = origin;
  const generatedBy = ruleOf(policy ? placed(policy) : `${policyName} (which is gone, or hidden)`, rule);
  return [
    `${generatedBy}${trigger ? `, for ${placed(trigger)}` : ''}.`,
    ...(source ? [`It is a clone of ${placed(source)}.`] : []),
    ...(synchronized === null
      ? []
      : [
          synchronized
            ? 'It is synchronised: edits are undone.'
            : 'It is not synchronised: it may be edited or deleted.',
        ]),
  ];
}

function effectLines({ outputs, requests, drift }: Story, wide: boolean): string[] {
  const shown = requests.slice(0, wide ? undefined : REQUESTS_SHOWN);
  const older = requests.length - shown.length;
  return [
    ...outputs.map(({ resource, policyName, rule }) => `${placed(resource)}, by ${ruleOf(policyName, rule)}`),
    ...drift.map(
      (one) =>
        `${placed(one.resource)} is ${asToned(driftState(one)).text}, by ${ruleOf(one.policyName, one.rule)}. ${whyDrift(one) ?? ''}`,
    ),
    ...shown.map(
      (request) =>
        `request ${request.name} of ${request.policyKey}: ${asToned(requestState(request)).text}, ${age(request.createdAt) ?? ''} old`,
    ),
    ...(older > 0 ? [`and ${count(older, 'older request')}, which -o wide lists`] : []),
  ];
}

function resultLines({ results }: Story, wide: boolean): string[] {
  const shown = results.filter(({ outcome }) => wide || outcome !== 'PASS');
  const passes = results.length - shown.length;
  return [
    ...shown.map(
      ({ outcome, policyName, policyNamespace, rule, enforced, message }) =>
        `${word(outcome)}: ${ruleOf(inNamespace(policyName, policyNamespace), rule)}${enforced ? ', enforced' : ''}${message ? `. ${message}` : ''}`,
    ),
    ...(passes > 0 ? [`${count(passes, 'rule passes', 'rules pass')}, which -o wide lists`] : []),
  ];
}

function describe(session: Session, story: Story): void {
  const { out } = session;
  const { matches, report, deletions, expiry, gaps } = story;
  const none = (text: string): string => (gaps.length > 0 ? `${text}, as far as can be seen.` : `${text}.`);
  describeExpiry(out, expiry);
  section(out, 'Made by', originLines(story), 'No rule generated it.');
  section(out, 'Set off', effectLines(story, out.wide), none('Nothing'));
  const rules = (matches?.rules ?? []).map(
    ({ policy, rule, actions, result, reason }) =>
      `${ruleOf(inNamespace(policy.name, policy.namespace), rule)}: ${actions.map(word).join(', ') || 'its action is not known'}${result === 'UNKNOWN' ? `, perhaps. ${reason ?? ''}` : ''}`,
  );
  section(out, 'Policies that apply', rules, none('None'));
  section(out, 'Results', resultLines(story, out.wide), none('No background policy validates it'));
  const results = (report?.results ?? []).map(
    ({ result, policy, rule, message, at }) =>
      `${result}: ${ruleOf(policy, rule)}${at ? `, ${relative(at)}` : ''}${message && (result !== 'pass' || out.wide) ? `. ${message}` : ''}`,
  );
  section(
    out,
    'Report',
    [...results, ...(report?.staleness ? [`Not to be relied on: ${report.staleness}`] : [])],
    none('It has none'),
  );
  section(
    out,
    'Will be deleted by',
    deletions.map(({ message }) => message),
    none('Nothing'),
  );
  // Those about other deletions, and about having no label, are told above.
  describeReasons(
    session,
    expiry.reasons.filter(
      ({ code, message }) => !['OTHER_DELETION', 'NO_LABEL'].includes(code) && !message.startsWith('Something else'),
    ),
  );
  for (const gap of gaps) session.note(gap);
}

export async function explainObject(session: Session, words: readonly string[]): Promise<Exit> {
  const [first = ''] = words;
  if (words.length === 1 && !first.includes('/'))
    throw new UsageError(
      `cannot explain "${first}". Give backlog, request, ttl, deletion, or an object such as deploy/web.`,
    );
  const objects = parseObjects(words);
  const api = await session.connect(['UPDATE_REQUEST', 'GLOBAL_CONTEXT']);
  const questions = objects.map((object) => ({
    ask: async (): Promise<Story | Gone> => {
      const { explainObject: story } = await api.ask(ops.ExplainObjectDocument, {
        object: { ...object, namespace: api.namespace },
      });
      if (story) return { ...story.expiry, ...story };
      const past = await pastOf(api, object);
      if (!past) throw notFound(object, api);
      return { gone: object, history: past };
    },
  }));
  return answerEach(
    session,
    questions,
    (story) => {
      if ('gone' in story) describePast(session, story.history);
      else describe(session, story);
    },
    (story) => 'gone' in story || (story.matches?.synced ?? true),
  );
}
