import { getOperationAST } from 'graphql';
import type { Plugin } from 'graphql-yoga';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { controllerName } from '../controllers/loop.js';
import { resourceName } from '../kube/resource-type.js';
import type { ServiceContext } from '../resolvers/context.js';

type Sample = readonly [labels: Record<string, string>, value: number];

/** Label values are drawn from fixed sets or from the cluster's types, never from callers or objects' names. */
export class Metrics {
  readonly registry = new Registry();
  readonly #latency: Histogram;

  constructor({ controllers, feeds }: ServiceContext, sockets: () => number, lifetime: AbortSignal) {
    const { supervisor, cluster, ttl, resourceHash, policyCache, updateRequest, globalContext } = controllers;
    const registers = [this.registry];
    collectDefaultMetrics({ register: this.registry });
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
    gauge('kygraph_queue_depth', 'Keys waiting, backing off or being worked on.', ['queue'], () => [
      [{ queue: 'ttl-departures' }, ttl.registry.departuresQueued],
    ]);
    gauge('kygraph_subscribers', 'Open subscriptions.', [], () => [[{}, feeds.size]]);
    gauge('kygraph_sockets', 'Open WebSockets and SSE streams.', [], () => [[{}, sockets()]]);

    const typeLabels = ['resource_group', 'resource_version', 'resource_resource'];
    gauge('kyverno_ttl_controller_info', 'One for each resource that has a TTL loop.', typeLabels, () =>
      ttl.loops.map(({ loop: { type } }) => [
        { resource_group: type.group, resource_version: type.version, resource_resource: type.resource },
        1,
      ]),
    );
    const labelNames = [...typeLabels, 'resource_namespace'];
    new Counter({
      name: 'kyverno_ttl_controller_deletedobjects_total',
      help: 'Expired objects that kygraph deleted.',
      labelNames,
      registers,
    });
    new Counter({
      name: 'kyverno_ttl_controller_errors_total',
      help: 'Failed attempts to delete an expired object.',
      labelNames,
      registers,
    });

    const relists = new Counter({
      name: 'kygraph_relists_total',
      help: 'Lists made because a watch could not resume.',
      labelNames: ['resource'],
      registers,
    });
    cluster.relisted.on((type) => {
      relists.inc({ resource: resourceName(type) });
    }, lifetime);
    this.#latency = new Histogram({
      name: 'kygraph_request_duration_seconds',
      help: 'Time to execute a query or a mutation.',
      labelNames: ['operation'],
      buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10],
      registers,
    });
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
