import { getOperationAST } from 'graphql';
import type { Plugin } from 'graphql-yoga';
import { Gauge, Histogram, Registry } from 'prom-client';
import { CODES } from '../controllers/findings/codes.js';
import { findingsFor } from '../controllers/findings/view.js';
import { controllerName } from '../controllers/manager/loop.js';
import type { ServiceContext } from '../resolvers/common/context.js';
import { typeMetrics } from './type-metrics.js';

type Sample = readonly [labels: Record<string, string>, value: number];

/** Every label has a bounded set of values, and none comes from a caller. */
export class Metrics {
  /** For a scraper without the right to see the names of namespaces and custom types, and for one with it. */
  readonly forAnyone: Registry;
  readonly full: Registry;
  readonly #latency: Histogram;

  constructor({ controllers, feeds }: ServiceContext, sockets: () => number, lifetime: AbortSignal) {
    const { supervisor, ttl, resourceHash, policyCache, updateRequest, globalContext, findings } = controllers;
    const common = new Registry();
    const registers = [common];
    const gauge = (name: string, help: string, labelNames: string[], samples: () => Iterable<Sample>): Gauge =>
      new Gauge({
        name,
        help,
        labelNames,
        registers,
        collect() {
          this.reset();
          for (const [labels, value] of samples()) this.inc(labels, value);
        },
      });

    gauge('kygraph_cache_objects', "Objects in each controller's cache.", ['controller'], () => [
      [{ controller: 'global-context' }, globalContext.entries.length],
      [{ controller: 'policy-cache' }, policyCache.policies.size],
      [{ controller: 'resource-hash' }, resourceHash.watchers.reduce((sum, { loop }) => sum + loop.hashes.size, 0)],
      [
        { controller: 'result' },
        controllers.results?.watchers.reduce((sum, { loop }) => sum + loop.store.size, 0) ?? 0,
      ],
      [{ controller: 'ttl' }, ttl.registry.ordered.size],
      [{ controller: 'update-request' }, updateRequest.liveCount],
    ]);
    gauge('kygraph_loops', "Control loops by their cache's state.", ['controller', 'state'], function* () {
      for (const { loop, cache } of supervisor.states.values()) {
        const controller = controllerName(loop.controller);
        for (const state of ['LOADING', 'SYNCED', 'STALE', 'FAILED', 'IDLE'])
          yield [{ controller, state }, state === cache.state ? 1 : 0];
      }
    });
    gauge('kygraph_findings', 'Findings by code and severity.', ['code', 'severity'], function* () {
      for (const [code, severities] of Object.entries(CODES))
        for (const severity of severities) yield [{ code, severity: severity.toLowerCase() }, 0];
      for (const { code, severity } of findingsFor(findings.latest.faults, () => true))
        yield [{ code, severity: severity.toLowerCase() }, 1];
    });
    gauge('kygraph_findings_unchecked', 'Checks that could not be made.', [], () => [
      [{}, findings.latest.unchecked.length],
    ]);
    gauge('kygraph_queue_depth', 'Keys waiting, backing off or being worked on.', ['queue'], () =>
      Object.entries(controllers.queueDepths()).map(([queue, depth]) => [{ queue }, depth]),
    );
    gauge('kygraph_subscribers', 'Open subscriptions.', [], () => [[{}, feeds.size]]);
    gauge('kygraph_sockets', 'Open WebSockets and SSE streams.', [], () => [[{}, sockets()]]);

    gauge('kygraph_leader', "1 while this replica holds kygraph's Lease.", [], () => [
      [{}, Number(controllers.writers.isLeader)],
    ]);
    this.#latency = new Histogram({
      name: 'kygraph_request_duration_seconds',
      help: 'Time to execute a query or a mutation.',
      labelNames: ['operation'],
      buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10],
      registers,
    });
    this.forAnyone = Registry.merge([common, typeMetrics(controllers, 'anyone', lifetime)]);
    this.full = Registry.merge([common, typeMetrics(controllers, 'authorised', lifetime)]);
  }

  plugin(): Plugin {
    return {
      onExecute: ({ args }) => {
        const operation =
          getOperationAST(args.document as never, args.operationName as string | undefined)?.operation ?? 'query';
        const stop = this.#latency.startTimer({ operation });
        return { onExecuteDone: () => void stop() };
      },
    };
  }
}
