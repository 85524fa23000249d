import { isPolicyObject } from '../../engine/validate/drafts.js';
import * as ops from '../api/operations.generated.js';
import { UsageError } from '../exit.js';
import { manifestVariable, readManifestInputs } from '../input.js';
import { inNamespace } from '../output/names.js';
import type { Session } from '../session.js';

export interface SelectionFlags {
  readonly filename?: string[];
  readonly withCluster?: boolean;
}

export interface NamedObject {
  readonly kind: string;
  readonly namespace: string | null;
  readonly name: string;
}

export const labelOfNamed = ({ kind, namespace, name }: NamedObject): string =>
  inNamespace(`${kind.toLowerCase()}/${name}`, namespace);

export const refusalLine = ({ rule, construct, reason }: ops.CliRefusalFragment): string =>
  `${rule ? `rule ${rule}: ` : ''}${construct}: ${reason}`;

/** Whether the files alone are to answer. */
export function isOffline(
  session: Session,
  words: readonly string[],
  { filename = [], withCluster }: SelectionFlags,
): boolean {
  if (words.length > 0 && filename.length > 0)
    throw new UsageError('name policies in the cluster, or give -f, and not both');
  if (filename.length === 0 || withCluster) return false;
  session.readsNoCluster();
  return true;
}

/** What the API is asked about: the files, or the named objects, or everything. */
export async function selectionInput(
  session: Session,
  words: readonly string[],
  { filename = [] }: SelectionFlags,
): Promise<ops.MigrationInput> {
  if (filename.length > 0) {
    const manifests = await readManifestInputs(filename, session.interrupted);
    return {
      manifests: manifests
        .filter(({ object }) => isPolicyObject(object))
        .map((each) => manifestVariable(each, session.flags.namespace)),
    };
  }
  const stored = words.map((text) => {
    const [, type, name] = /^([\w.]+)\/([^/]+)$/.exec(text) ?? [];
    if (!type || !name || /\.(ya?ml|json)$/i.test(name))
      throw new UsageError(`${text} is no TYPE/NAME, such as cpol/require-team. A file or a folder follows -f`);
    return { type, name };
  });
  return stored.length > 0 ? { stored } : {};
}
