import { writeJson } from '../../formats/json-text.js';
import type { ResourceType } from '../../kube/resource-type.js';
import type { JsonRecord } from '../../runtime/json.js';
import { placeOf } from '../lookup.js';
import type { EngineReader } from '../reader.js';

/** The key of the time, for policies that ask for it. */
export const CLOCK_READ = 'clock';

type Reading = Pick<EngineReader, 'get' | 'list' | 'call' | 'globalContext'>;

/** What a read is of. A call's is known only if its path is that of a resource. */
export type ReadTarget =
  | {
      readonly of: 'objects';
      readonly type: ResourceType;
      readonly namespace: string;
      readonly name?: string;
      readonly labelSelector?: string | undefined;
    }
  | { readonly of: 'call'; readonly apiCall: JsonRecord }
  | { readonly of: 'entry'; readonly name: string };

/** Sends each read through `answer`, with a key that is the same in every thread. */
export function keyedReads(
  source: Reading,
  answer: <T>(key: string, target: ReadTarget, read: () => Promise<T>) => Promise<T>,
): Reading {
  return {
    get: (type, namespace, name, subresource) =>
      answer(
        `get ${placeOf(type, namespace, name)}/${subresource ?? ''}`,
        { of: 'objects', type, namespace, name },
        () => source.get(type, namespace, name, subresource),
      ),
    list: (type, { namespace, labelSelector } = {}) =>
      answer(
        `list ${placeOf(type, namespace ?? '', labelSelector ?? '')}`,
        { of: 'objects', type, namespace: namespace ?? '', labelSelector },
        () => source.list(type, { namespace, labelSelector }),
      ),
    call: (apiCall) => answer(`call ${writeJson(apiCall)}`, { of: 'call', apiCall }, () => source.call(apiCall)),
    globalContext: (name, projection) =>
      answer(`entry ${name} ${projection ?? ''}`, { of: 'entry', name }, () => source.globalContext(name, projection)),
  };
}

/** Makes each read once. `onRead` is told of its key every time that it is asked for. */
export function remembering(source: EngineReader, onRead?: (key: string) => void): EngineReader {
  const answers = new Map<string, Promise<unknown>>();
  const once = <T>(key: string, _: ReadTarget, read: () => Promise<T>): Promise<T> => {
    const answer = answers.get(key) ?? read();
    answers.set(key, answer);
    onRead?.(key);
    return answer as Promise<T>;
  };
  return { ...source, ...keyedReads(source, once) };
}
