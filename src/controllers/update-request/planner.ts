import { LRUCache } from 'lru-cache';
import { type Plan, PolicyError, UnsupportedError } from '../../engine/plan/plan.js';
import type { RequestDetails } from '../../engine/plan/request.js';
import { policyKindNamed, policyObject } from '../../engine/policy/policy.js';
import type { EngineReader } from '../../engine/reader.js';
import type { KubeReader } from '../../kube/client/client.js';
import { findLive, listObjects } from '../../kube/client/list.js';
import type { Catalog } from '../../kube/discovery/catalog.js';
import { hasStatus, ResponseTooLargeError } from '../../kube/errors.js';
import { attemptOn } from '../../kube/problem.js';
import { apiVersionOf, pathOf, type ResourceType } from '../../kube/resource-type.js';
import { type JsonRecord, jsonSize } from '../../runtime/json.js';
import type { EvaluationOptions } from '../evaluation/pool.js';
import type { ApiCaller } from '../global-context/api-caller.js';
import { apiCallFault, apiPathOf, readApiCall } from '../global-context/definition.js';
import { ContextEntry, contextEntryId } from '../global-context/entry.js';
import { PolicyExceptions } from '../installation/exceptions.js';
import type { ControllerContext } from '../manager/context.js';
import { NotCurrentError } from '../manager/not-current.js';
import type { PolicyCacheController } from '../policy-cache/controller.js';
import { trying } from './failure.js';
import { PolicyRoleReader } from './policy-role.js';
import { policyNamedBy, typeOf, type UpdateRequest } from './update-request.js';

/** Whose rights a plan is made with. */
export interface ReadAccess extends Pick<EngineReader, 'wasApplied' | 'isUnfinished'> {
  readonly reader: KubeReader;
  /** Throws if an entry's data may not be read. */
  readonly checkEntry?: (entry: ContextEntry) => Promise<void>;
  /** A service call or a POST could change something, and would be made in kygraph's name. */
  readonly mayCallServices: boolean;
  readonly signal?: AbortSignal;
  /** See `EngineReader`. */
  readonly presumesOutputIsNew?: boolean;
}

/** The call could be made, but not for a plan that is only looked at. */
export class CallWithheldError extends UnsupportedError {}

const MAX_LIST_BYTES = 64 * 2 ** 20;
const OPEN_API_MS = 60_000;

/** Gives the engine the cluster, the policy cache and the global context to read. It writes nothing. */
export class Planner {
  readonly exceptions: PolicyExceptions;
  readonly policyRole: PolicyRoleReader;
  readonly #openApi: LRUCache<string, JsonRecord>;

  constructor(
    private readonly context: ControllerContext,
    private readonly policyCache: PolicyCacheController,
    private readonly caller: ApiCaller,
    namespacedPolicyRole: string,
  ) {
    const { cluster, installation, lifetime } = context;
    this.exceptions = new PolicyExceptions(cluster, installation, lifetime);
    this.policyRole = new PolicyRoleReader(cluster, namespacedPolicyRole, lifetime);
    const fetchMethod = (path: string): Promise<JsonRecord> => cluster.reader.get(path);
    this.#openApi = new LRUCache({ max: 16, ttl: OPEN_API_MS, fetchMethod, ignoreFetchAbort: true });
  }

  /** Throws `UnsupportedError` if the request is to be left alone. */
  async plan(request: RequestDetails, access: ReadAccess, options?: EvaluationOptions): Promise<Plan> {
    const reader = await this.readerFor(access);
    const policy = await this.#policyOf(request, reader.catalog, access.signal);
    return this.context.evaluator.plan({ request, policy }, reader, options);
  }

  async readerFor(access: ReadAccess): Promise<EngineReader> {
    const { catalog } = this.context.cluster.discovery;
    if (!catalog) throw new NotCurrentError({ code: 'UNREACHABLE', message: 'Discovery has not finished.' });
    const reader = await this.reader(catalog, access);
    // Work that reads no filter must wait all the same: the request may be from another namespace than Kyverno's.
    reader.config();
    return {
      ...reader,
      policyRole: () => this.policyRole.current(),
      clusterRoleRules: (name) => Promise.resolve(this.policyRole.rulesOf(name)),
    };
  }

  /** What a plan would read through, for questions about policies that are no request. */
  async reader(catalog: Catalog, access: ReadAccess): Promise<EngineReader> {
    await this.context.installation.untilLoaded(this.context.lifetime);
    await this.exceptions.load();
    return this.loadedReader(catalog, access);
  }

  /** By a live read, for a decision that must not rest on a cache that may lag. */
  async policyExists(request: UpdateRequest): Promise<boolean> {
    const { reader, discovery } = this.context.cluster;
    const named = policyNamedBy(request);
    const kind = policyKindNamed(named?.kind);
    const type = kind && discovery.catalog?.find(kind);
    return Boolean(named && type && (await findLive(reader, { type, metadataOnly: true }, named)));
  }

  /** A policy that is gone means deleting, so its absence is never taken from the cache. */
  async #policyOf(
    request: RequestDetails,
    catalog: Catalog,
    signal: AbortSignal | undefined,
  ): Promise<JsonRecord | undefined> {
    const named = policyNamedBy({ type: typeOf(request), policyKey: request.policyKey });
    const kind = policyKindNamed(named?.kind);
    if (!named || !kind) return undefined;
    const cached =
      this.policyCache.isSynced([kind.kind]) && this.policyCache.named(kind.kind, named.namespace, named.name);
    if (cached) return policyObject(cached.definition);
    const type = catalog.find(kind, 'v1') ?? catalog.find(kind);
    if (!type)
      throw new UnsupportedError(`the cluster does not serve ${kind.kind}, so the policy cannot be looked for`);
    if (!named.name) throw new UnsupportedError('the request names no policy');
    return trying(
      attemptOn('list', type, named.namespace),
      findLive(this.context.cluster.reader, { type }, named, signal),
    );
  }

  /** As `reader`, once the installation and the exceptions have loaded. */
  loadedReader(catalog: Catalog, access: ReadAccess): EngineReader {
    const { reader, signal, presumesOutputIsNew, wasApplied, isUnfinished } = access;
    return {
      catalog,
      ...(presumesOutputIsNew && { presumesOutputIsNew }),
      wasApplied,
      isUnfinished,
      get: (type, namespace, name, subresource) =>
        trying(
          attemptOn('get', type, namespace),
          reader.get(pathOf(type, { namespace, name, subresource }), { signal }),
        ).catch((error: unknown) => {
          if (hasStatus(error, 404)) return undefined;
          throw error;
        }),
      list: (type, selection = {}) =>
        trying(attemptOn('list', type, selection.namespace), listWithin(access, type, selection)),
      call: (apiCall) => this.#call(apiCall, access),
      globalContext: (name, projection) => this.#readEntry(name, projection, access),
      openApi: (type) => this.#openApi.forceFetch(`/openapi/v3/${type.group ? 'apis' : 'api'}/${apiVersionOf(type)}`),
      exceptions: (component = 'background-controller') =>
        Promise.resolve(component).then((which) => this.exceptions.heededBy(which)),
      config: () => this.context.installation.config(),
      now: () => this.context.cluster.clock.now(),
    };
  }

  /** For a policy that may be a tenant's, where the rights would be kygraph's: whatever it reads is not known. */
  blindReader(catalog: Catalog): EngineReader {
    const { cluster, lifetime } = this.context;
    const source = this.loadedReader(catalog, { reader: cluster.reader, mayCallServices: false, signal: lifetime });
    const unread = (): Promise<never> => Promise.reject(new UnsupportedError('it reads the cluster'));
    return { ...source, get: unread, list: unread, call: unread, globalContext: unread };
  }

  async #call(
    apiCall: JsonRecord,
    { reader, mayCallServices, signal = this.context.lifetime }: ReadAccess,
  ): Promise<unknown> {
    const source = readApiCall(apiCall);
    const fault = apiCallFault(source, apiCall);
    if (fault) throw new PolicyError(fault);
    if (source.urlPath !== undefined && source.method === 'GET') {
      return trying(
        { verb: 'get', target: apiPathOf(source.urlPath).pathname.slice(0, 300) },
        this.caller.call(source, signal, reader),
      );
    }
    if (!mayCallServices) throw new CallWithheldError('a plan makes no service call and no POST');
    const refusal = this.caller.refusal(source);
    if (refusal) throw new UnsupportedError(refusal.message);
    return this.caller.call(source, signal).catch((error: unknown) => {
      throw signal.aborted ? error : new PolicyError(this.caller.describe(error, source).message);
    });
  }

  async #readEntry(name: string, projection: string | undefined, { checkEntry }: ReadAccess): Promise<unknown> {
    const { loop: entry, cache } = this.context.supervisor.states.get(contextEntryId(name)) ?? {};
    if (!(entry instanceof ContextEntry) || !cache)
      throw new PolicyError(`the global context entry ${name} was not found`);
    await checkEntry?.(entry);
    if (cache.state !== 'SYNCED' || !entry.loader) {
      const message = `the global context entry ${name} is ${cache.state.toLowerCase()}`;
      // One that is loading or stopped is expected back, and the request should still be there.
      throw cache.problem ? new PolicyError(message) : new NotCurrentError({ code: 'UNREACHABLE', message });
    }
    if (projection === undefined) return entry.loader.value();
    const result = await entry.projections.evaluate(this.context.evaluator, projection, entry.loader.value());
    if (!result) throw new PolicyError(`the global context entry ${name} has no projection ${projection}`);
    if ('value' in result) return result.value;
    throw result.problem.code === 'UNSUPPORTED'
      ? new UnsupportedError(result.problem.message)
      : new PolicyError(result.problem.message);
  }
}

async function listWithin(
  { reader, signal }: ReadAccess,
  type: ResourceType,
  selection: { namespace?: string; labelSelector?: string },
): Promise<JsonRecord[]> {
  const objects: JsonRecord[] = [];
  let size = 0;
  const keep = (object: JsonRecord): void => {
    if ((size += jsonSize(object, MAX_LIST_BYTES)) > MAX_LIST_BYTES) throw new ResponseTooLargeError(MAX_LIST_BYTES);
    objects.push(object);
  };
  await listObjects(reader, { ...selection, type }, keep, signal);
  return objects;
}
