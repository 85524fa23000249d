import { useEffect, useEffectEvent, useState } from 'react';
import type { AnyVariables } from 'urql';
import type { TypedDocumentString } from '../operations.generated.js';
import { describeFailure } from './request.js';
import { useLink } from './use-link.js';

const RETRY_MS = 5000;

/** Keeps a subscription open, through refusals as well as lost connections. Gives the present refusal, if any. */
export function useFeed<D, V extends AnyVariables>(
  document: TypedDocumentString<D, V> | undefined,
  variables: NoInfer<V>,
  onData: (data: D) => void,
): string | undefined {
  const { client } = useLink();
  const [error, setError] = useState<string>();
  const [attempt, setAttempt] = useState(0);
  const deliver = useEffectEvent(onData);
  useEffect(() => {
    if (!document) return undefined;
    let retry: number | undefined;
    const subscription = client.subscription<D, V>(String(document), variables).subscribe((result) => {
      setError(result.error && describeFailure(result.error));
      if (result.data) deliver(result.data);
      if (result.error || !result.hasNext) retry ??= setTimeout(() => setAttempt(attempt + 1), RETRY_MS);
    });
    return () => {
      clearTimeout(retry);
      subscription.unsubscribe();
    };
  }, [client, document, JSON.stringify(variables), attempt]);
  return error;
}
