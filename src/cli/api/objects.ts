import { SetupError } from '../../runtime/errors.js';
import { UsageError } from '../exit.js';
import type { Api } from './api.js';
import * as ops from './operations.generated.js';

export interface ObjectName {
  readonly type: string;
  readonly name: string;
}

/** As kubectl reads them: `deploy/web cm/notes`, or `cm notes drafts`. */
export function parseObjects(words: readonly string[]): ObjectName[] {
  const [first = '', ...rest] = words;
  if (rest.length > 0 && !words.some((text) => text.includes('/'))) return rest.map((name) => ({ type: first, name }));
  return words.map((text) => {
    const [, type, name] = /^([^/]+)\/([^/]+)$/.exec(text) ?? [];
    if (!type || !name) throw new UsageError(`"${text}" names no object. Write TYPE/NAME, such as deploy/web.`);
    return { type, name };
  });
}

export function notFound({ type, name }: ObjectName, { namespace }: Api): SetupError {
  return new SetupError(`${type}/${name} is not found (the namespace is ${namespace}), or you may not see it`);
}

/** The API knows the cluster's short names, and which types have namespaces. */
export async function findObject(api: Api, object: ObjectName): Promise<ops.CliResourceFragment | undefined> {
  const { explainExpiry } = await api.ask(ops.FindObjectDocument, { object: { ...object, namespace: api.namespace } });
  return explainExpiry?.resource;
}
