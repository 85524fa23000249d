import { execute, type ExecutionArgs, type ExecutionResult, parse, subscribe, validate } from 'graphql';
import { readJson, writeJson } from '../../formats/json-text.js';
import type { Action } from '../../kube/access/subject-review.js';
import type { Confinement } from '../../kube/cache/confinement.js';
import type { KubeClient } from '../../kube/client/client.js';
import type { Context } from '../../resolvers/common/context.js';
import { type Caller, KYGRAPH_GROUP, Viewer } from '../../resolvers/common/viewer.js';
import { listFindings } from '../../resolvers/findings/findings.js';
import { type ClusterView, UNNAMED_CLUSTER } from '../../resolvers/fleet/clusters.js';
import { childController, untilAborted } from '../../runtime/abort.js';
import { sleep, systemClock } from '../../runtime/clock.js';
import { schema } from '../../schema/schema.js';
import { trustEveryone } from '../../server/auth/authenticator.js';
import { maskError } from '../../server/transport/error-masking.js';
import { createLogs, logsOf } from '../logging.js';
import { type ContextOptions, type RunningContext, startContext } from '../service-context.js';
import type { Request, Result, Transport } from './api.js';

export interface LocalOptions extends Omit<ContextOptions, 'reconcile' | 'deleteRate' | 'workers' | 'logs'> {
  /** After this long, answers come from whatever has loaded, and say that they are not synced. */
  readonly timeoutMs: number;
}

/** Answers then say what its rights hide, as a server's would. Rights that only kygraph checks keep nothing from it. */
function confinedCaller(client: KubeClient, confinement: Confinement): Caller {
  const decide = (action: Action): boolean =>
    action.group === KYGRAPH_GROUP ? !['list', 'watch'].includes(action.verb) : confinement.allows(action);
  return { name: "the kubeconfig's user", client, decide, confirm: () => Promise.resolve() };
}

/** The same schema and caches as a server's, in this process, acting as the kubeconfig's user. It opens no port. */
export class LocalTransport implements Transport {
  private constructor(private readonly running: RunningContext) {}

  static async start(options: LocalOptions, interrupted: AbortSignal): Promise<LocalTransport> {
    const logs = createLogs('error');
    const { log } = options.clusterName === undefined ? logs : logsOf(logs, options.clusterName);
    const observing = { reconcile: [], deleteRate: 1, workers: 1, logs: { log, audit: log } };
    const running = await startContext({ ...options, ...observing, patienceMs: options.timeoutMs }, interrupted);
    const waiting = childController(interrupted);
    await Promise.race([running.context.controllers.ready, sleep(systemClock, options.timeoutMs, waiting.signal)]);
    waiting.abort();
    return new LocalTransport(running);
  }

  async execute(request: Request, signal = this.running.lifetime.signal): Promise<Result> {
    const open = childController(signal);
    try {
      const args = await this.#prepare(request, open.signal);
      if (!('schema' in args)) return this.#format(args);
      const result = await Promise.race([execute(args), untilAborted(open.signal)]);
      signal.throwIfAborted();
      return this.#format(result ?? {});
    } finally {
      open.abort();
    }
  }

  async *subscribe(request: Request, signal: AbortSignal): AsyncIterable<Result> {
    const args = await this.#prepare(request, signal);
    const results = 'schema' in args ? await subscribe(args) : args;
    for await (const result of Symbol.asyncIterator in results ? results : [results]) yield this.#format(result);
  }

  close(): void {
    this.running.lifetime.abort();
  }

  async #prepare(request: Request, signal: AbortSignal): Promise<ExecutionArgs | ExecutionResult> {
    const document = parse(request.query);
    const errors = validate(schema, document);
    if (errors.length > 0) return { errors };
    const { context: service, client } = this.running;
    const { confinement } = service.controllers.cluster;
    const viewer = new Viewer(
      confinement ? confinedCaller(client, confinement) : await trustEveryone(client)(undefined, ''),
    );
    const own: ClusterView = {
      name: service.clusterName ?? UNNAMED_CLUSTER,
      isCurrent: true,
      unreachable: () => Promise.resolve(service.controllers.cluster.discovery.status.current.problem),
      findings: () => listFindings(contextValue),
    };
    const contextValue: Context = { service, viewer, closed: () => signal, clusters: () => [own] };
    return { schema, document, contextValue, variableValues: request.variables, operationName: request.operationName };
  }

  /** By way of JSON, so that a command gets just what a server would have sent. */
  #format({ data, errors }: ExecutionResult): Result {
    const { log } = this.running.context.controllers.cluster;
    return readJson(writeJson({ errors: errors?.map((error) => maskError(error, log)), data })) as Result;
  }
}
