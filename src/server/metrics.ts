import { getOperationAST } from 'graphql';
import type { Plugin } from 'graphql-yoga';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { controllerName } from '../controllers/loop.js';
import { resourceName, type ResourceType } from '../kube/resource-type.js';
import type { ServiceContext } from '../resolvers/context.js';

type Sample = readonly [labels: Record<string, string>, value: number];

/** Short-lived namespaces are what TTL labels are for, so only this many get series of their own. */
const MOST_NAMESPACES = 500;

function labelsOf({ group, version, resource }: ResourceType): Record<string, string> {
  return { resource_group: group, resource_version: version, resource_resource: resource };
}

/** Every label has a bounded set of values, and none comes from a caller. */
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
    gauge('kygraph_queue_depth', 'Keys waiting, backing off or being worked on.', ['queue'], () =>
      Object.entries(controllers.queueDepths()).map(([queue, depth]) => [{ queue }, depth]),
    );
    gauge('kygraph_subscribers', 'Open subscriptions.', [], () => [[{}, feeds.size]]);
    gauge('kygraph_sockets', 'Open WebSockets and SSE streams.', [], () => [[{}, sockets()]]);

    const typeLabels = ['resource_group', 'resource_version', 'resource_resource'];
    gauge('kyverno_ttl_controller_info', 'One for each resource that has a TTL loop.', typeLabels, () =>
      ttl.loops.map(({ loop: { type } }) => [labelsOf(type), 1]),
    );
    gauge('kygraph_leader', "1 while this replica holds kygraph's Lease.", [], () => [
      [{}, Number(controllers.writers.isLeader)],
    ]);
    const counter = (name: string, help: string): Counter =>
      new Counter({ name, help, labelNames: [...typeLabels, 'resource_namespace'], registers });
    const deleted = counter(
      'kyverno_ttl_controller_deletedobjects_total',
      'Expired objects that this replica deleted.',
    );
    const failed = counter('kyverno_ttl_controller_errors_total', 'Failed attempts to delete an expired object.');
    const namespaces = new Set<string>();
    controllers.deleter?.attempted.on(({ expiry: { type, namespace }, succeeded }) => {
      if (namespaces.size < MOST_NAMESPACES) namespaces.add(namespace);
      (succeeded ? deleted : failed).inc({
        ...labelsOf(type),
        resource_namespace: namespaces.has(namespace) ? namespace : '_other',
      });
    }, lifetime);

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
