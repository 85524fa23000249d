import { NotCurrentError } from '../../controllers/manager/not-current.js';
import { compareResults, type PolicyResult, type Result } from '../../controllers/results/result-store.js';
import { LimitError } from '../../engine/limits.js';
import { settingsOf } from '../../engine/policy/settings.js';
import { bundle, isScanned, policyNameOf } from '../../engine/validate/bundle.js';
import { concerns } from '../../engine/validate/check.js';
import type { Outcome } from '../../engine/validate/outcome.js';
import { writeJson } from '../../formats/json-text.js';
import { identityOf } from '../../kube/object.js';
import { resourceName } from '../../kube/resource-type.js';
import type { Context } from '../common/context.js';
import type { TypedObject } from '../common/object-input.js';
import { readerWith, scopeOfPolicy } from './caller-policies.js';
import { CallerScan } from './caller-scan.js';

const GRAVEST_FIRST: readonly Outcome[] = ['FAIL', 'ERROR', 'WARN', 'UNKNOWN', 'SKIP', 'PASS'];

async function evaluate(
  context: Context,
  { type, object }: TypedObject,
): Promise<{ results: PolicyResult[]; gaps: string[] }> {
  const { viewer, service } = context;
  await service.controllers.policySets.load();
  const set = service.controllers.policySets.current('reports-controller');
  const reader = await readerWith(context, set);
  const { namespace } = identityOf(object);
  const relevant = set.policies.filter(
    (policy) =>
      settingsOf(policy.spec).background &&
      ['', namespace].includes(policyNameOf(policy).namespace) &&
      concerns(policy, type, reader.catalog),
  );
  const bundles = bundle(
    await viewer.visible(relevant, scopeOfPolicy),
    await viewer.visible(set.attached.filter(isScanned), scopeOfPolicy),
  );
  const gaps =
    set.health.state === 'SYNCED'
      ? []
      : ['The policies or their exceptions are not current, so its results may not be.'];
  try {
    const [judged] = await new CallerScan(context, reader, context.closed()).scan(type, [writeJson(object)], bundles);
    return {
      results: (judged?.results ?? []).map(([index, result]) => ({
        policy: policyNameOf(bundles[index]?.policy ?? {}),
        ...result,
      })),
      gaps,
    };
  } catch (error) {
    if (!(error instanceof LimitError || error instanceof NotCurrentError)) throw error;
    return { results: [], gaps: ['The policies could not be evaluated on it, so its results are not known.'] };
  }
}

/** The results that are kept for an object. Where none are kept, the policies that the caller may list judge it now. */
export async function resultsOfObject(
  context: Context,
  subject: TypedObject,
): Promise<{ results: Result[]; gaps: string[] }> {
  const { controllers } = context.service;
  const resource = { ...identityOf(subject.object), type: subject.type };
  const watchers =
    controllers.results?.watchers.filter(({ loop }) => resourceName(loop.type) === resourceName(subject.type)) ?? [];
  const areKept =
    controllers.results?.status.current.state === 'SYNCED' &&
    watchers.every(({ loop, stop }) => !stop && loop.isCurrent([resource.namespace])) &&
    (await context.viewer.sees(resource));
  const { results, gaps } = areKept
    ? { results: watchers.flatMap(({ loop }) => loop.store.get(resource.uid)?.results ?? []), gaps: [] }
    : await evaluate(context, subject);
  results.sort((a, b) => GRAVEST_FIRST.indexOf(a.outcome) - GRAVEST_FIRST.indexOf(b.outcome) || compareResults(a, b));
  return { results: results.map((decided) => ({ resource, decided })), gaps };
}
