import { Gauge, type Registry } from 'prom-client';
import type { Controllers } from '../controllers/manager/controllers.js';
import { noCounts } from '../controllers/results/result-store.js';
import type { PolicyName } from '../engine/validate/bundle.js';
import { OUTCOMES } from '../engine/validate/outcome.js';
import { standingOf } from '../resolvers/results/standing.js';

/** Those with more failures get series of their own. The rest count as `_other`. */
const MAX_NAMED = 500;
const OTHER = '_other';

/** Counts of results. Only an authorised scraper is told the names of policies and namespaces. */
export function addResultMetrics(controllers: Controllers, registry: Registry, isAuthorised: boolean): void {
  const { results } = controllers;
  if (!results) return;
  const gauge = (
    name: string,
    help: string,
    labelNames: string[],
    labelsOf: (namespace: string, policy: PolicyName) => string[],
  ): Gauge =>
    new Gauge({
      name,
      help,
      labelNames: [...labelNames, 'outcome'],
      registers: [registry],
      collect() {
        const sums = new Map<string, { readonly labels: string[]; readonly counts: number[] }>();
        if (labelNames.length === 0) sums.set('', { labels: [], counts: noCounts() });
        for (const { loop } of results.watchers) {
          for (const namespace of loop.store.index.namespaces()) {
            for (const { policy, counts } of loop.store.countsIn(namespace)) {
              const labels = labelsOf(namespace, policy);
              const sum = sums.get(labels.join()) ?? { labels, counts: noCounts() };
              for (const [place, count] of counts.entries()) sum.counts[place] = (sum.counts[place] ?? 0) + count;
              sums.set(labels.join(), sum);
            }
          }
        }
        const failures = ({ counts }: { counts: number[] }): number => counts[OUTCOMES.indexOf('FAIL')] ?? 0;
        this.reset();
        for (const [rank, { labels, counts }] of [...sums.values()]
          .sort((a, b) => failures(b) - failures(a))
          .entries()) {
          const shown = rank < MAX_NAMED ? labels : labels.map(() => OTHER);
          for (const [place, outcome] of OUTCOMES.entries())
            this.labels(...shown, outcome.toLowerCase()).inc(counts[place]);
        }
      },
    });

  gauge('kygraph_results', 'Results by outcome.', [], () => []);
  new Gauge({
    name: 'kygraph_results_synced',
    help: '1 once every resource has been judged by the present policies.',
    registers: [registry],
    collect() {
      this.set(Number(standingOf(controllers, undefined).synced));
    },
  });
  if (!isAuthorised) return;
  gauge(
    'kygraph_policy_results',
    'Results by policy and outcome.',
    ['policy_kind', 'policy_namespace', 'policy_name'],
    (_, { kind, namespace, name }) => [kind, namespace, name],
  );
  gauge(
    'kygraph_namespace_results',
    "Results by the resource's namespace and outcome.",
    ['resource_namespace'],
    (namespace) => [namespace],
  );
}
