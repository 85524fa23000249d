import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { AnyVariables } from 'urql';
import { writeJson } from '../../formats/json-text.js';
import type { TypedDocumentString } from '../operations.generated.js';
import type { Link } from './link.js';
import { Refresher } from './refresher.js';
import { ask, messageOf, type RequestOptions } from './request.js';
import { useFeed } from './use-feed.js';
import { useLink, useLinkState } from './use-link.js';

export interface Loaded<T> {
  /** The last good answer, which outlasts a failure. */
  readonly data?: T;
  readonly loadedAt?: number;
  /** Why the latest attempt failed. */
  readonly error?: string;
  readonly refresh: () => void;
}

export interface LoadOptions extends RequestOptions {
  /** `Infinity` loads once, and again only after a reconnection or an action. */
  readonly everyMs?: number;
  /** A subscription that carries no data, and only says that it is worth asking again. */
  readonly changes?: TypedDocumentString<unknown, Record<string, never>>;
  /** A new value loads again, and keeps the old answer on screen meanwhile. */
  readonly revision?: unknown;
}

const POLL_MS = 10_000;
const RETRY_MS = 5000;

/** Keeps an answer current. `key` says what is being asked: an answer for another key is never given. */
export function useLoaded<T>(
  key: unknown,
  load: (link: Link, previous: T | undefined) => Promise<T>,
  { everyMs = POLL_MS, changes, revision }: LoadOptions = {},
): Loaded<T> {
  const link = useLink();
  const { epoch } = useLinkState();
  const id = writeJson(key);
  const [state, setState] = useState<Omit<Loaded<T>, 'refresh'> & { id: string }>({ id });
  const refresher = useRef<Refresher>(undefined);
  const attempt = useEffectEvent((previous: T | undefined) => load(link, previous));
  const interval = useEffectEvent(() => everyMs);

  useEffect(() => {
    let good: { data?: T; loadedAt?: number } = {};
    const own: Refresher = new Refresher(async () => {
      let error: string | undefined;
      try {
        good = { data: await attempt(good.data), loadedAt: Date.now() };
      } catch (failure) {
        error = messageOf(failure);
      }
      if (!own.ended) setState({ id, ...good, error });
      return error === undefined || interval() === Infinity ? interval() : RETRY_MS;
    });
    refresher.current = own;
    setState({ id });
    return () => own.end();
  }, [link, id]);
  const refresh = (): void => refresher.current?.request(0);
  useEffect(refresh, [link, id, epoch, revision]);
  useFeed(changes, {}, () => refresher.current?.poke());
  return state.id === id ? { ...state, refresh } : { refresh };
}

export function useAnswer<D, V extends AnyVariables>(
  document: TypedDocumentString<D, V>,
  variables: NoInfer<V>,
  options: LoadOptions = {},
): Loaded<D> {
  return useLoaded(variables, (link) => ask(link, document, variables, { sameReplica: options.sameReplica }), options);
}
