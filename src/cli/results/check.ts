import pMap from 'p-map';
import { isViolation } from '../../engine/validate/outcome.js';
import { identityOf } from '../../kube/object.js';
import { SetupError } from '../../runtime/errors.js';
import { asRecord } from '../../runtime/json.js';
import { describeFault, type Manifest, type ManifestFault } from '../../sandbox/manifests.js';
import { ApiFailure, given } from '../api/api.js';
import * as ops from '../api/operations.generated.js';
import { type Exit, EXIT, UsageError } from '../exit.js';
import { manifestVariable, readManifestInputs } from '../input.js';
import { Grid } from '../output/table.js';
import { count, number, toned, word } from '../output/text.js';
import { requesterOf } from '../policy-cache/match.js';
import type { Session } from '../session.js';
import { type Checked, type Checker, type CheckFlags, type CheckRun, titleOf } from './check-run.js';
import { outcomeOf, ruleOf } from './list.js';

const AT_ONCE = 4;

function describe(session: Session, { checked, faults }: CheckRun): void {
  const { out } = session;
  for (const each of checked) {
    const { manifest, check } = each;
    const verdict =
      check.accepted === null
        ? toned('warn', 'cannot tell')
        : check.accepted
          ? toned('good', 'accepted')
          : toned('bad', 'denied');
    const how = check.operation === 'CREATE' ? '' : ` (${word(check.operation)})`;
    out.line([toned('faint', `${manifest.origin}: `), toned('strong', `${titleOf(each)}${how}: `), verdict]);
    const shown = check.results.filter(({ outcome }) => out.wide || (outcome !== 'PASS' && outcome !== 'SKIP'));
    const rows = shown.map((result) => [
      '',
      outcomeOf(result),
      result.enforced ? 'enforce' : 'audit',
      ruleOf(result),
      `${result.message ?? ''}${result.path && !result.message?.includes(result.path) ? ` (at ${result.path})` : ''}`,
    ]);
    out.lines(new Grid(out.width).lines(rows));
    if (check.denial && (out.wide || !check.results.some((result) => result.enforced && isViolation(result))))
      out.paragraph(`The API server says: ${check.denial}`, true);
  }
  const having = (accepted: boolean | null): number =>
    checked.filter(({ check }) => check.accepted === accepted).length;
  const audited = checked
    .flatMap(({ check }) => check.results)
    .filter((result) => isViolation(result) && !result.enforced).length;
  const parts = [
    `${count(having(true), 'object')} accepted`,
    `${number(having(false))} denied`,
    having(null) > 0 && `${number(having(null))} not known`,
    audited > 0 && `${count(audited, 'failure')} only audited`,
    faults.length > 0 && `${count(faults.length, 'document')} not judged`,
  ];
  out.lines(['', `${parts.filter(Boolean).join(', ')}.`]);
}

function exitOf({ checked, faults, isStrict }: CheckRun): Exit {
  const results = checked.flatMap(({ check }) => check.results);
  if (
    checked.some(({ check }) => check.accepted === false) ||
    results.some((result) => isViolation(result) && (isStrict || result.enforced))
  )
    return EXIT.trouble;
  if (faults.length > 0) return EXIT.failed;
  const isUnsure =
    checked.some(({ check }) => check.accepted === null || !check.synced) ||
    (isStrict && results.some(({ outcome }) => outcome === 'UNKNOWN'));
  return isUnsure ? EXIT.incomplete : EXIT.ok;
}

async function clusterChecker(session: Session, flags: CheckFlags): Promise<Checker> {
  const api = await session.connect(['POLICY_CACHE', 'GLOBAL_CONTEXT']);
  const input = { namespace: api.namespace, operation: flags.operation, user: requesterOf(flags) };
  return async (manifest) => given((await api.ask(ops.CheckDocument, { input: { ...input, manifest } })).check);
}

export async function check(session: Session, flags: CheckFlags): Promise<Exit> {
  if (!flags.filename) throw new UsageError('give the manifests with -f: a file, a folder, or - for stdin');
  if (flags.policy?.includes('-') && flags.filename.includes('-'))
    throw new UsageError('stdin can hold the manifests or the policies, not both');
  if (flags.policy) session.readsNoCluster();
  const faults: ManifestFault[] = [];
  const manifests = await readManifestInputs(flags.filename, session.interrupted, (fault) => faults.push(fault));
  const checker = flags.policy
    ? await (await import('./offline.js')).offlineChecker(session, flags, manifests)
    : await clusterChecker(session, flags);
  const judge = async (manifest: Manifest): Promise<Checked[]> => {
    try {
      return [{ manifest, check: await checker(asRecord(manifestVariable(manifest, session.flags.namespace))) }];
    } catch (error) {
      if (
        !(error instanceof SetupError) ||
        (error instanceof ApiFailure && !['BAD_USER_INPUT', 'TOO_LARGE'].includes(error.code ?? ''))
      )
        throw error;
      faults.push({ file: manifest.file, line: manifest.lineOf(), message: error.message });
      return [];
    }
  };
  const checked = (await pMap(manifests, judge, { concurrency: AT_ONCE })).flat();
  const run = { checked, faults, isStrict: flags.strict ?? false };

  const { output } = session.flags;
  if (output === 'junit' || output === 'sarif')
    await session.combine(run, (await import('./ci-reports.js')).reportIn(output));
  else {
    const items = checked.map(({ manifest, check: answer }) => ({
      file: manifest.file,
      line: manifest.lineOf(),
      kind: manifest.kind,
      name: identityOf(manifest.object).name,
      ...answer,
      results: answer.results.map((result) => ({ ...result, line: manifest.lineOf(result.path) })),
    }));
    await session.answer({ items, errors: faults }, () => describe(session, run));
  }
  for (const fault of faults) session.fail(new SetupError(describeFault(fault)));
  for (const note of new Set(checked.flatMap(({ check: answer }) => answer.notes))) session.note(note);
  return exitOf(run);
}
