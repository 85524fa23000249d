import { childController, untilAborted } from '../../runtime/abort.js';
import type { JsonRecord } from '../../runtime/json.js';
import type { Cluster } from '../cluster.js';
import { forbidden, notServed } from '../problem.js';
import { type GroupResource, resourceName, type ResourceType, supports, versionedName } from '../resource-type.js';
import { watchNamespaces } from './watch-namespaces.js';
import { watch, type WatchOptions } from './watch.js';

export interface FollowOptions<T> extends Omit<WatchOptions<T>, 'type' | 'decode'> {
  readonly resource: GroupResource;
  /** Exactly this version. By default, whichever the server prefers. */
  readonly version?: string | undefined;
  /** Tried before the server's preference, where the shape of the object differs between versions. */
  readonly favouredVersion?: string;
  readonly decode: (object: JsonRecord, type: ResourceType) => T;
  /**
   * What it means that the type is not served: that there are no such objects (an optional CRD),
   * or that the collection cannot be loaded (someone asked for it by name).
   */
  readonly whenMissing: 'empty' | 'failed';
}

/** Watches a resource that may come, go or change version, until `signal` fires. */
export async function follow<T>(cluster: Cluster, options: FollowOptions<T>, signal: AbortSignal): Promise<void> {
  const { discovery } = cluster;
  const { resource, version, favouredVersion, writer, decode } = options;
  const name = version ? versionedName({ ...resource, version }) : resourceName(resource);
  let running: { readonly type: ResourceType; readonly abort: AbortController } | undefined;

  const converge = (): void => {
    const { catalog } = discovery;
    const type = catalog?.find(resource, version ?? favouredVersion) ?? catalog?.find(resource, version);
    if (type && type === running?.type) return;
    running?.abort.abort();
    running = undefined;
    if (!catalog) writer.interrupt(discovery.status.current.problem);
    else if (type && options.namespace && !type.namespaced) {
      writer.drop('STOPPED');
      writer.interrupt({ code: 'INVALID_SPEC', message: `${name} are cluster-scoped, so no namespace can be named.` });
    } else if (type && supports(type, 'list', 'watch')) {
      running = { type, abort: childController(signal) };
      const watching = { ...options, type, decode: (object: JsonRecord) => decode(object, type) };
      const places = options.namespace ? undefined : cluster.confinement?.placesOf(type);
      if (!places) void watch(cluster, watching, running.abort.signal);
      else if (places.length > 0) void watchNamespaces(cluster, watching, places, running.abort.signal);
      else writer.report({ state: 'IDLE', problem: forbidden({ verb: 'list', target: name }) });
    } else if (type) {
      writer.drop('STOPPED');
      writer.interrupt({ code: 'UNSUPPORTED', message: `The cluster cannot list and watch ${name}.` });
    } else if (catalog.isUnavailable(resource.group)) {
      writer.interrupt({ code: 'UNREACHABLE', message: `Cannot find ${name}: its API group is not answering.` });
    } else if (options.whenMissing === 'empty') {
      writer.replace(new Map());
      // "There are none" is only as fresh as the discovery that says so.
      const { state, problem } = discovery.status.current;
      writer.report(state === 'STALE' ? { state, problem } : { state: 'SYNCED', problem: notServed(name) });
    } else {
      writer.drop('DELETED');
      writer.interrupt(notServed(name));
    }
  };

  if (signal.aborted) return;
  discovery.changed.on(converge, signal);
  discovery.status.changed.on(converge, signal);
  converge();
  if (!running && options.whenMissing === 'failed') discovery.hurry();
  await untilAborted(signal);
}
